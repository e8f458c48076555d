"""docs/tutorial/figures.ipynb, on a few rows and short sweeps."""

import json
import re

from tests.real_data import ROOT


def test_the_notebook_draws_every_figure_from_public_calls(tmp_path, monkeypatch):
    cells = json.loads((ROOT / "docs/tutorial/figures.ipynb").read_text("utf-8"))["cells"]
    choices, *rest = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    assert re.findall(r".*import.*", "\n".join([choices, *rest])) == ["import mlcore"]
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(choices, names)
    sweeps = {"sizes": [2, 3], "ratios": [0.1, 0.3], "tree_counts": [5, 10]}
    names |= sweeps | {"data": names["data"].sample(40), "folds": 2}
    exec("\n".join(rest), names)

    for result, values in zip(("by_k", "by_ratio", "by_trees"), sweeps.values(), strict=True):
        assert names[result].summary().loc[names["data"].name].columns.tolist() == values
    for name in ("label-clusters.pdf", "leaves.pdf"):
        assert (tmp_path / name).read_bytes().startswith(b"%PDF")
