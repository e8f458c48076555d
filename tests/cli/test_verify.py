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


def test_the_manuals_tuned_comparison_compiles_and_verifies_until_it_is_edited(tmp_path, capsys):
    manual = (app_root() / "docs/how-to/fair-comparison.md").read_text("utf-8")
    study, out = re.search(r"```toml\n(.*?)```", manual, re.S)[1], tmp_path / "out"
    assert len(study.splitlines()) <= 15
    (tmp_path / "study.toml").write_text(study)
    assert main(["run", str(tmp_path / "study.toml"), "--out", str(out)]) == 0
    chosen = pd.read_csv(out / "tables/chosen_settings.csv")
    assert (chosen["dataset"].nunique(), chosen["method"].nunique()) == (3, 6)
    intervals = pd.read_csv(out / "tables/intervals_micro_f1.csv")
    assert (intervals["low"] <= intervals["high"]).sum() == 3 * 15
    assert (out / "figures/micro_f1.pdf").read_bytes().startswith(b"%PDF")
    cited = re.findall(r"\\cite{(.*?)}", (out / "methods.tex").read_text("utf-8"))
    listed = re.findall(r"@\w+{(\w+),", (out / "references.bib").read_text("utf-8"))
    assert {"jin2016", "zhang2007", "nadeau2003"} <= set(",".join(cited).split(",")) == set(listed)
    if shutil.which("pdflatex"):
        parts = [
            f"\\input{{out/tables/{path.name}}}\\clearpage" for path in out.glob("tables/*.tex")
        ]
        (tmp_path / "paper.tex").write_text(
            r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{out/methods}"
            + "".join(parts)
            + r"\includegraphics{out/figures/micro_f1.pdf}\end{document}"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1000:]

    before = contents(out)
    assert main(["verify", str(out)]) == 0
    assert contents(out) == before
    was = raise_a_number(out / "results.csv", r"micro_f1,(0\.\d+)")
    capsys.readouterr()
    assert main(["verify", str(out)]) == 1
    printed = capsys.readouterr().out
    assert re.search(rf"results.csv, photos.* / 0 / micro_f1, value: .* gives {was}\n", printed)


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


def test_every_edited_number_is_named(sent, capsys):
    names = ["tables/micro_f1.tex", "tables/micro_f1.md", "tables/intervals_micro_f1.csv"]
    names += ["figures/micro_f1.csv", "scores-1.csv", "report.html"]
    patterns = {"report.html": r"<td>(?:<b>)?(0\.\d{3})"}
    numbers = [raise_a_number(sent / n, patterns.get(n, r"(0\.\d{2,})")) for n in names]
    assert main(["verify", str(sent)]) == 1
    printed = capsys.readouterr().out
    for name, was in zip(names, numbers, strict=True):
        assert re.search(rf"{name}, line \d+.* gives -?{was}\n", printed)
    assert "Not verified: 6 differences." in printed


def test_a_folder_of_the_first_release_verifies_and_no_folder_is_bad_input(tmp_path):
    assert main(["verify", str(Path(__file__).parents[1] / "formats" / "run-1")]) == 0
    assert main(["verify", str(tmp_path)]) == 2
