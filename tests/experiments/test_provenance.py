import re
import sys
import tomllib
from dataclasses import replace

from mlcore import load_dataset
from mlcore.experiments.experiment_file import experiment_of
from mlcore.experiments.provenance import changes, stamped
from tests.real_data import ROOT


def test_a_replay_under_other_versions_says_so():
    asked = experiment_of({"datasets": ["photos"], "methods": ["mll-bct"]})
    now = stamped(asked, [load_dataset("photos")])
    assert changes(now, now) == []
    (said,) = changes(replace(now, versions=now.versions | {"xgboost": "0.1"}), now)
    assert re.match(r"xgboost is now .*, but this file recorded 0\.1", said)


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["distributed"]
    declared = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in wanted}
    code = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "mlcore").rglob("*.py"))
    found = re.findall(r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w. ]*$)", code, re.MULTILINE)
    imported = {"".join(name) for name in found} - sys.stdlib_module_names - {"mlcore"}
    named_otherwise = {"sklearn", "arff", "iterstrat", "vl_convert", "markdown_it"}
    assert "starlette" in imported
    assert imported - declared - named_otherwise == set()
