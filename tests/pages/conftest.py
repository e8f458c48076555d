import pytest

from mlcore.api.plans import Recipe
from tests.data.mirror import mirror
from tests.pages.driver import Visitor
from tests.real_data import material


@pytest.fixture
def visitor(shared_home):
    return Visitor()


@pytest.fixture
def offer(monkeypatch):
    """``offer("flags")`` puts a benchmark set on the mirror that the app downloads from."""
    files = {}

    def add(name):
        paths = material(f"data/{name}").iterdir()
        files.update({f"/{name}/{path.name}": path.read_bytes() for path in paths})

    with mirror(files) as address:
        monkeypatch.setenv("MLCORE_MIRROR", address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield add


@pytest.fixture
def quick_race(monkeypatch):
    """Only the usual answer and a linear SVM enter, and neither is tuned."""
    listed = [[Recipe(name)] for name in ("majority", "br")]
    monkeypatch.setattr("mlcore.models.best.race.short_list", lambda data, metric: listed)
    monkeypatch.setattr("mlcore.models.best.race.neighbours", lambda trial: [])
