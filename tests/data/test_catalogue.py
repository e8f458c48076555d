import hashlib
import socket
from contextlib import ExitStack
from dataclasses import replace

import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data import saving
from mlcore.data.sources import catalogue
from mlcore.data.sources.library import listed_sets, load_named
from tests.data.mirror import mirror
from tests.real_data import material

PHOTOS = load_named("photos")
FILES = {"/tiny/tiny.arff": saving.mulan_arff(PHOTOS), "/tiny/tiny.xml": saving.mulan_xml(PHOTOS)}


@pytest.fixture
def tiny(monkeypatch):
    sums = {path.split("/")[-1]: hashlib.sha256(b).hexdigest() for path, b in FILES.items()}
    entry = replace(catalogue.entries()["flags"], name="tiny", files=sums)
    monkeypatch.setattr(catalogue, "entries", lambda: {"tiny": entry})
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return entry


@pytest.fixture
def serve(monkeypatch):
    with ExitStack() as stack:
        yield lambda *how, **more: monkeypatch.setenv(
            "MLCORE_MIRROR", stack.enter_context(mirror(*how, **more))
        )


def test_a_set_is_downloaded_once_and_then_listed(tiny, serve):
    serve(FILES)
    assert "tiny" not in [listed.name for listed in listed_sets()]
    assert load_named("tiny").fingerprint == PHOTOS.fingerprint
    serve({})
    assert load_named("tiny").fingerprint == PHOTOS.fingerprint
    assert (listed_sets()[-1].name, listed_sets()[-1].origin) == ("tiny", "catalogue")


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ((FILES | {"/tiny/tiny.arff": b"something else"},), "wrong SHA-256"),
        ((FILES, ["/tiny/tiny.arff"]), "transfer broke off"),
        (({},), "answered 404"),
    ],
)
def test_a_failed_download_leaves_nothing_and_can_be_tried_again(tiny, serve, how, cause):
    serve(*how)
    with pytest.raises(DatasetError, match=cause):
        load_named("tiny")
    assert list(tiny.folder.iterdir()) == []
    serve(FILES)
    assert load_named("tiny").n_rows == PHOTOS.n_rows


@pytest.mark.parametrize("trouble", ["cut_short", "stalled", "silent"])
def test_trouble_after_a_redirect_leaves_no_part_and_a_retry_works(
    tiny, serve, monkeypatch, trouble
):
    files = {f"/new{path}": content for path, content in FILES.items()}
    moved = {path: f"/new{path}" for path in FILES}
    serve(files, moved=moved, **{trouble: ["/new/tiny/tiny.arff"]})
    with monkeypatch.context() as hurried:
        hurried.setattr(catalogue, "_TIMEOUT_SECONDS", 0.2)
        with pytest.raises(DatasetError, match=r"tiny.arff: .*broke off or stalled. Try again"):
            load_dataset("tiny")
    assert list(tiny.folder.iterdir()) == []
    serve(files, moved=moved)
    assert load_dataset("tiny").fingerprint == PHOTOS.fingerprint


def test_with_no_network_files_put_where_the_message_says_are_used(tiny, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MLCORE_MIRROR", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(DatasetError, match=r"no network.*tiny.arff, tiny.xml") as raised:
            load_named("tiny")
        assert str(tiny.folder) in str(raised.value)
        for path, content in FILES.items():
            (tiny.folder / path.split("/")[-1]).write_bytes(content)
        assert load_named("tiny").n_rows == PHOTOS.n_rows


@pytest.mark.parametrize("entry", catalogue.entries().values(), ids=catalogue.entries())
def test_the_checksums_are_those_of_the_real_files(entry):
    for name, checksum in entry.files.items():
        content = material(f"data/{entry.name}/{name}").read_bytes()
        assert hashlib.sha256(content).hexdigest() == checksum
