import re

import pytest

from docs import write_methods
from mlcore.cli import COMMANDS, main
from tests.real_data import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md")), ROOT / "sample_data/README.md"]


def text(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_methods_page_is_what_the_registry_says():
    assert text(write_methods.PAGE) == write_methods.page(), "run python docs/write_methods.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", text(page))
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = text(ROOT / "README.md")
    assert [page.name for page in PAGES[1:-1] if f"/{page.name})" not in readme] == []
    [command] = re.findall(r"^python3 .+pytest$", readme, re.MULTILINE)
    assert command in text(ROOT / ".ci/run")


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "app"])
def test_every_option_of_the_command_line_is_described(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE))
    words = set(re.findall(r"--[\w-]+|mlcore \w+", text(ROOT / "docs/reference/interface.md")))
    assert {f"mlcore {command}", *options} <= words


def test_the_python_example_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    [code] = re.findall(
        r"```python\n(.+?)```", text(ROOT / "docs/reference/interface.md"), re.DOTALL
    )
    names = {}
    exec(code, names)
    assert names["scores"].shape == names["labels"].shape == (100, 12)
