"""The manual builds, its links lead somewhere, and its examples run."""

import json
import re
import shutil
import subprocess
import sys

import pytest

import mlcore
from mlcore.cli import COMMANDS, main
from mlcore.methods.registry import METHODS
from tests.real_data import ROOT, material

DOCS = ROOT / "docs"
MANUAL = sorted(DOCS.glob("*/*.md"))
# Its example registers a class, so tests/methods/test_registry.py runs it in another process.
# The comparison for a paper is run, and compiled, by tests/cli/test_verify.py.
RUN_ELSEWHERE = (DOCS / "contributing/add-a-method.md", DOCS / "how-to/fair-comparison.md")


def text(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def python_blocks(page):
    return re.findall(r"```python\n(.+?)```", text(page), re.DOTALL)


def notebook_lines():
    cells = json.loads(text(DOCS / "tutorial/comparison.ipynb"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return [line for line in code.splitlines() if line]


def test_the_site_builds_strictly_with_every_name_and_nothing_from_outside(tmp_path, monkeypatch):
    monkeypatch.setenv("MLCORE_SITE_LESSONS", "labels")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    documented = re.findall(
        r'<h2 id="mlcore[\w.]*\.(\w+)"', text(tmp_path / "reference/python.html")
    )
    assert sorted(documented) == sorted(mlcore.__all__)
    listed = re.findall(r"<h2 [^>]*><code>(.+?)<", text(tmp_path / "reference/methods.html"))
    assert listed == list(METHODS)
    assert "Labels that come together" in text(tmp_path / "class.html")
    for page in tmp_path.rglob("*.html"):
        assert re.findall(r'<(?:script|link|img)\b[^>]*="(?:https?:)?//[^>]*', text(page)) == []


def test_the_readmes_links_lead_somewhere():
    for page in (ROOT / "README.md", ROOT / "sample_data/README.md"):
        for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text(page)):
            target = page.parent / file if file else page
            assert target.exists()
            assert not anchor or anchor in anchors(target)


def test_pages_that_the_code_names_exist():
    code = "".join(map(text, ROOT.glob("mlcore/**/*.py")))
    named = set(re.findall(r"docs/[\w/-]+\.md", code))
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_first_page_lists_every_other():
    index = text(DOCS / "index.md")
    assert [page for page in MANUAL if f"({page.parent.name}/{page.name})" not in index] == []


def test_ci_runs_the_readmes_test_command():
    [command] = re.findall(r"^python3 .+pytest.*$", text(ROOT / "README.md"), re.MULTILINE)
    assert set(command.split(" && ")) <= set(text(ROOT / ".ci/run").splitlines())


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "app"])
def test_every_option_of_the_command_line_is_described(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE))
    words = set(re.findall(r"--[\w-]+|mlcore \w+", text(DOCS / "reference/interface.md")))
    assert {f"mlcore {command}", *options} <= words


@pytest.mark.parametrize(
    "page",
    [p for p in (ROOT / "README.md", *MANUAL) if python_blocks(p) and p not in RUN_ELSEWHERE],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_a_pages_python_blocks_run_in_order(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(python_blocks(page)), page.name, "exec"), {})


def test_the_notebook_is_the_tutorials_eight_lines():
    first = python_blocks(DOCS / "tutorial/python.md")[0]
    assert notebook_lines() == [line for line in first.splitlines() if line]
    assert len(notebook_lines()) <= 8


@pytest.mark.parametrize("name", ["photos", "emotions"])
def test_the_notebook_gives_the_numbers_of_the_command_line(name, tmp_path, monkeypatch, capsys):
    if name == "emotions":
        shutil.copytree(material("data/emotions"), tmp_path / "sets/emotions")
        monkeypatch.setenv("MLCORE_DATA", str(tmp_path / "sets"))
    names = {}
    exec("\n".join(notebook_lines()).replace('"photos"', repr(name)), names)
    compared, swept = (names[result].summary().loc[name] for result in ("result", "sweep"))
    assert compared.shape == (12, 4)
    assert all(isinstance(names[result].plot(), mlcore.Picture) for result in ("result", "sweep"))

    # With a store of its own, the command must fit for itself.
    monkeypatch.setenv("MLCORE_HOME", str(tmp_path / "other home"))
    for means, options in ((compared["br"], ["br"]), (swept[4], ["lc-rakel", "--set", "k=4"])):
        assert main(["evaluate", name, "--json", "--folds", "5", "--method", *options]) == 0
        assert json.loads(capsys.readouterr().out) == pytest.approx(means.to_dict(), abs=1e-12)
