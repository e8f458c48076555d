"""A run folder as a bundle for a reviewer."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from mlcore.cli import main
from mlcore.locations import app_root


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def raise_a_number(path, pattern):
    """Its first decimal becomes another. Gives the number as it was."""
    text = path.read_bytes().decode()
    start, end = re.search(pattern, text).span(1)
    digit = str((int(text[start + 2]) + 1) % 10)
    path.write_bytes((text[: start + 2] + digit + text[start + 3 :]).encode())
    return text[start:end]


def test_the_manuals_own_tuned_estimator_compiles_and_verifies(tmp_path, monkeypatch):
    manual = (app_root() / "docs/how-to/fair-comparison.md").read_text("utf-8")
    example, *further = re.findall(r"```python\n(.*?)```", manual, re.S)
    assert len(example.splitlines()) <= 10
    monkeypatch.chdir(tmp_path)
    # Small samples are quicker, and their long names make the table as wide as it gets.
    few_rows = '[{"name": name, "rows": 40} for name in sets], methods'
    example = example.replace("sets, methods", few_rows).replace("folds=3", "folds=2")
    names, out = {}, tmp_path / "results"
    exec("\n".join([example, *further]), names)
    chosen = names["result"].choices()
    assert (chosen["dataset"].nunique(), chosen["method"].nunique()) == (3, 6)
    assert set(chosen["settings tried"]) == {3}
    mine = set(chosen.query("method == 'Mine'")["alpha"])
    assert mine <= {1, 10, 1000} and mine != {1}
    paragraph = (out / "methods.txt").read_text("utf-8")
    assert "alpha (10, 1000) for Mine" in paragraph and "Not tuned" not in paragraph
    assert len(contents(out)) <= 30 and len(list(out.glob("tables/*"))) == 12
    intervals = pd.read_csv(out / "tests.csv").query("metric == 'micro_f1'")
    assert (intervals["low"] <= intervals["high"]).sum() == 3 * 15
    assert (tmp_path / "ranks.pdf").read_bytes().startswith(b"%PDF")
    cited = re.findall(r"\\cite{(.*?)}", (out / "methods.tex").read_text("utf-8"))
    listed = re.findall(r"@\w+{(\w+),", (out / "references.bib").read_text("utf-8"))
    assert {"jin2016", "zhang2007", "nadeau2003"} <= set(",".join(cited).split(",")) == set(listed)
    if shutil.which("pdflatex"):
        (tmp_path / "paper.tex").write_text(
            r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
            + names["result"].to_latex("micro_f1")
            + r"\noindent\includegraphics[width=\linewidth]{ranks.pdf}\par"
            + r"{\sloppy\input{results/methods}\par}\end{document}"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1000:]
        assert b"Overfull" not in done.stdout

    before = contents(out)
    assert main(["verify", str(out)]) == 0
    assert contents(out) == before


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """A run on the user's own file, which is then lost."""
    folder = tmp_path_factory.mktemp("bundle")
    shutil.copy(app_root() / "sample_data/tickets.csv", folder / "own.csv")
    (folder / "study.toml").write_text(
        'methods = ["br", "majority"]\nrepeats = 1\nmetrics = ["micro_f1"]\n[[datasets]]\n'
        'path = "own.csv"\nlabels = "tags"\nrows = 80\ncolumns = { customer = "group" }'
    )
    arguments = [str(folder / "study.toml"), "--out", str(folder / "out"), "--scores", "--times"]
    assert main(["run", *arguments]) == 0
    (folder / "own.csv").unlink()
    return folder / "out"


@pytest.fixture
def sent(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "sent")


def test_a_folder_holds_its_data_and_a_changed_version_alone_does_not_fail_it(sent, capsys):
    file = sent / "experiment.toml"
    file.write_text(re.sub(r'numpy = ".*"', 'numpy = "1.0"', file.read_text()))
    assert main(["verify", str(sent)]) == 0
    assert re.search("numpy is now .*recorded 1.0", capsys.readouterr().out)
    values = (sent / "results.csv").read_bytes()
    assert main(["run", str(file), "--out", str(sent)]) == 0
    assert (sent / "results.csv").read_bytes() == values
    assert [path.name for path in sent.glob("*.csv") if "scores" in path.name] == []
    assert main(["verify", str(sent)]) == 0


def test_every_edited_number_is_named_and_other_words_do_no_harm(sent, capsys):
    for name in ("tables/micro_f1.tex", "tests.csv", "methods.txt"):
        text = (sent / name).read_text("utf-8")
        (sent / name).write_text(re.sub("better|We compared", "reworded", text), "utf-8")
    assert main(["verify", str(sent)]) == 0
    raise_a_number(sent / "tables/micro_f1.tex", r"(0\.\d{3})")
    names = ["results.csv", "tests.csv", "summary.csv", "scores-1.csv"]
    numbers = [raise_a_number(sent / name, r"(0\.\d{2,})") for name in names]
    assert main(["verify", str(sent)]) == 1
    printed = capsys.readouterr().out
    for name, was in zip(names, numbers, strict=True):
        assert re.search(rf"{name}, .* gives -?{was}\n", printed)
    assert "tables/micro_f1.tex, the folder has 0." in printed
    # The checksum of results.csv is the sixth.
    assert "Not verified: 6 differences." in printed


def test_a_folder_of_the_first_release_verifies_and_no_folder_is_bad_input(tmp_path):
    assert main(["verify", str(Path(__file__).parents[1] / "formats" / "run-1")]) == 0
    assert main(["verify", str(tmp_path)]) == 2
