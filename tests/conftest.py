import gc
import os

import pytest
from hypothesis import settings

# Idle OpenMP threads would spin, and take the core of the other worker.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Folders run in parallel. Named files run in this process, which starts sooner."""
    if all(".py" in argument for argument in config.args):
        return 0
    # Each worker may start a server and a browser of its own.
    return min(os.cpu_count() or 1, 4)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test sees the developer's own uploads, results or data folder."""
    monkeypatch.setenv("MLCORE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("MLCORE_DATA", raising=False)


@pytest.fixture
def shared_home(private_home, tmp_path_factory, monkeypatch):
    """One result store for a worker's page tests, so that no model is scored twice."""
    monkeypatch.setenv("MLCORE_HOME", str(tmp_path_factory.getbasetemp() / "shared-home"))


def pytest_itemcollected(item):
    """An expected failure's traceback is never shown, and takes far longer than its test."""
    if item.get_closest_marker("xfail"):
        item.repr_failure = lambda error: repr(error.value)


def pytest_collection_finish():
    """The libraries and the tests live for the whole run, so the collector need not visit them."""
    gc.freeze()
