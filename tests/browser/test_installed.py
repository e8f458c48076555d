"""The package as installed outside the checkout. It borrows this environment's dependencies."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.browser.driver import Server
from tests.real_data import ROOT

# A PYTHONPATH could put the checkout before what is installed.
OUTSIDE = {"PYTHONPATH": ""}


def run(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, env=os.environ | OUTSIDE, text=True)


def wheel(source):
    """Built from the source archive, which must therefore be complete too."""
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test", cwd=source)
    return f"git+{source.as_uri()}"


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in found}


def test_the_app_and_the_command_line_work_anywhere(tmp_path, new_visitor):
    source, target = tmp_path / "source", tmp_path / "environment"
    ignored = shutil.ignore_patterns(".git", ".venv*", ".*_cache", "__pycache__", "dist")
    shutil.copytree(ROOT, source, ignore=ignored)
    venv.create(target)
    paths = sysconfig.get_paths("venv", {"base": target, "platbase": target})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, mlcore = (Path(paths["scripts"], name) for name in ("python", "mlcore"))
    offline = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    install = [python, "-m", "pip", "install", *offline]
    run(*install, "--target", tmp_path / "from-git", git_url(source), cwd=tmp_path)
    run(*install, wheel(source), cwd=tmp_path)
    assert files(tmp_path / "from-git" / "mlcore") == files(Path(paths["purelib"], "mlcore"))
    shutil.rmtree(source)

    assert str(target) in run(python, "-c", "import mlcore; print(mlcore)", cwd=tmp_path)
    metrics = json.loads(
        run(mlcore, "evaluate", "photos", "--method", "br", "--json", cwd=tmp_path)
    )
    assert metrics["micro_f1"] > 0.5
    with Server(tmp_path / "home", OUTSIDE, command=[mlcore, "app"], cwd=tmp_path) as server:
        visitor = new_visitor(server).open("/label-clusters?data=digits")
        assert visitor.drawing("shelves").locator("[data-shelf='3']").count() > 0
        assert visitor.open("/cf-tree?view=phases").drawing("four-phases").inner_html()
        assert len(visitor.open("/compare?study=lc-rakel").rows("board")) > 3
        visitor.page.close()
    assert "URL: http://127.0.0.1:" in server.log.read_text()
