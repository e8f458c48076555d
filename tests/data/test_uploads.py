import io
import json
import os
import random
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data import limits
from mlcore.data.columns import guessing
from mlcore.data.labels import reading
from mlcore.data.labels.choice import LabelsNeeded
from mlcore.data.options import ReadingOptions
from mlcore.data.sources import uploads
from mlcore.data.sources.uploads import UploadStore
from mlcore.upgrades.upload import VERSION

TABLE = ("walks.csv", b"km,hours,a,b\n1,5,0,1\n2,7,1,0")
XML = ("walks.xml", b'<labels><label name="a"/><label name="b"/></labels>')
LABELS = ReadingOptions(["a", "b"])
FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture
def store(tmp_path):
    return UploadStore(tmp_path / "uploads")


def usable(store, owner="ann", file=TABLE):
    upload = store.save(owner, [file])
    store.choose(owner, upload.id, LABELS)
    return store.get(owner, upload.id)


def test_an_upload_is_listed_once_it_loads_and_outlives_the_store(store):
    upload = store.save("ann", [TABLE])
    with pytest.raises(LabelsNeeded):
        store.choose("ann", upload.id, ReadingOptions())
    assert (store.list("ann"), store.list("ann", unfinished=True)) == ([], [upload])
    store.choose("ann", upload.id, ReadingOptions(["a", "b"], ["hours"]))
    later = UploadStore(store.root)
    assert [item.name for item in later.list("ann")] == ["walks"]
    assert later.load("ann", upload.id).feature_names == ["km"]


def test_a_choice_that_fails_leaves_the_one_that_worked(store):
    upload = usable(store)
    with pytest.raises(DatasetError, match="neither yes nor no"):
        store.choose("ann", upload.id, ReadingOptions(["km", "hours"]))
    assert store.load("ann", upload.id).label_names == ["a", "b"]


def test_a_label_list_can_join_later(store):
    joined = store.save("ann", [XML], joining=usable(store))
    assert (joined.name, joined.files) == ("walks", ["walks.csv", "walks.xml"])
    assert store.choose("ann", joined.id, ReadingOptions()).label_names == ["a", "b"]


def test_only_the_owner_can_list_load_or_delete(store):
    upload = usable(store)
    assert store.list("bob") == []
    with pytest.raises(DatasetError, match="gone"):
        store.load("bob", upload.id)
    store.delete("bob", upload.id)
    assert store.list("ann") == [upload]
    store.delete("ann", upload.id)
    assert not [path for path in store.root.rglob("*") if path.is_file()]


def test_the_same_file_twice_gets_another_id_and_name(store):
    first, second = usable(store), usable(store)
    assert first.id != second.id
    assert [upload.name for upload in store.list("ann")] == ["walks", "walks (2)"]


def test_no_name_becomes_a_path(store, tmp_path):
    upload = usable(store, "../ann", ("../../**x**.csv", TABLE[1]))
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {(path.parents[2], path.name) for path in files} == {
        (store.root, "0"),
        (store.root, "manifest.json"),
    }
    assert store.load("../ann", upload.id).name == "../../**x**"
    with pytest.raises(DatasetError, match="no such upload"):
        store.delete("../ann", "..")


@pytest.mark.parametrize(
    ("cap", "value", "message"),
    [
        ("OWNER_UPLOADS", 1, "A visitor may keep"),
        ("OWNER_MEGABYTES", 0.0001, "A visitor may keep"),
        ("STORE_MEGABYTES", 0.0001, "are used up"),
    ],
)
def test_past_a_cap_the_new_upload_is_refused_and_none_is_lost(
    store, monkeypatch, cap, value, message
):
    upload = usable(store)
    monkeypatch.setattr(uploads, cap, value)
    with pytest.raises(DatasetError, match=message):
        store.save("ann", [TABLE])
    assert store.list("ann", unfinished=True) == [upload]


def test_an_uploads_files_count_together(store, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD", replace(limits.UPLOAD, most=1))
    with pytest.raises(DatasetError, match="limit of 1 MB an upload"):
        store.save("ann", [("a-train.csv", b"0" * 500_000), ("a-test.csv", b"0" * 500_001)])


def test_what_a_killed_upload_left_takes_no_room_and_is_cleared_away(store, monkeypatch):
    folder = store.folder("ann", "a" * 32)
    folder.mkdir(parents=True)
    (folder / "0").write_bytes(b"0")
    (folder / ".1234.draft").write_bytes(b"0" * 100_000)
    monkeypatch.setattr(uploads, "OWNER_MEGABYTES", 0.05)
    usable(store)
    assert folder.exists(), "Another server may still be writing it."
    os.utime(folder / ".1234.draft", (0, 0))
    usable(store)
    assert not folder.exists()


def test_a_folder_that_cannot_be_written_gets_a_message(write):
    with pytest.raises(DatasetError, match=r"could not be stored.*a place that can be written"):
        UploadStore(write("a-file", "") / "uploads").save("ann", [TABLE])


@pytest.fixture(params=["upload-1", "upload-2", "upload-3", "upload-4"])
def stored_sample(store, request):
    """The id and folder of an upload whose content is a format's sample."""
    upload = store.save("ann", [TABLE])
    folder = next(store.root.glob(f"*/{upload.id}"))
    shutil.copytree(FORMATS / request.param, folder, dirs_exist_ok=True)
    return upload.id, folder


def test_every_format_opens_and_takes_new_choices(store, stored_sample):
    store.load("ann", stored_sample[0])
    store.choose("ann", stored_sample[0], store.get("ann", stored_sample[0]).choices)
    data = store.load("ann", stored_sample[0])
    assert (data.name, data.feature_names, data.label_names) == ("walks", ["km"], ["hill", "lake"])
    assert (data.Y.tolist(), data.n_train) == ([[1, 1], [0, 1], [1, 0]], 2)


@pytest.mark.parametrize(
    ("sample", "name"), [("upload-3-defaults", "desk"), ("upload-2-unknown", "train + test")]
)
def test_an_upload_that_leans_on_earlier_defaults_gives_what_it_gave(store, sample, name):
    """The files are generated. gave.json has what the release that stored them read."""
    folder = shutil.copytree(FORMATS / sample, store.folder("ann", "a" * 32))
    for _ in ("upgraded", "from the new manifest"):
        data = store.load("ann", folder.name)
        assert data.name == name
        assert json.loads((folder / "gave.json").read_text()) == {
            "labels": data.label_names,
            "rows": ["".join(map(str, row)) for row in data.Y.tolist()],
            "n_train": data.n_train,
            "roles": {column: role for column, role in data.roles.items() if role != "label"},
            "features": data.feature_names,
            "ids": list(data.identifiers["id"]),
        }
        assert json.loads((folder / "manifest.json").read_text())["version"] == VERSION


def test_an_upload_is_read_as_by_python_and_no_later_guess_changes_it(store, monkeypatch, write):
    lines = (FORMATS / "upload-3-defaults" / "0").read_text().splitlines()[:30]
    path = write("desk.csv", "\n".join(lines))
    upload = store.save("ann", [(path.name, path.read_bytes())])
    store.choose("ann", upload.id, ReadingOptions(["tags"]))
    first, direct = store.load("ann", upload.id), load_dataset(path, "tags")
    assert (first.columns, first.notes) == (direct.columns, direct.notes)

    def assert_unchanged():
        later = store.load("ann", upload.id)
        assert (later.roles, later.fingerprint) == (first.roles, first.fingerprint)

    monkeypatch.setattr(guessing, "_FEWEST_BLOCKS", 1000)
    assert load_dataset(path, "tags").roles != first.roles
    assert_unchanged()
    monkeypatch.setattr(reading, "_SHORTEST_BLOCK", 1)
    with pytest.raises(DatasetError, match="not tagged yet"):
        load_dataset(path, "tags")
    assert_unchanged()


def test_a_newer_format_gets_a_message(store, stored_sample):
    upload_id, folder = stored_sample
    (folder / "manifest.json").write_text(json.dumps({"version": VERSION + 1}))
    assert store.list("ann") == []
    with pytest.raises(DatasetError, match="newer Multi-Label Lab"):
        store.load("ann", upload_id)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for file in files:
            archive.writestr(*file)
    return [("all.zip", content.getvalue())]


@pytest.mark.parametrize("pack", [list, zipped])
@pytest.mark.parametrize("broken", [("walks-train.csv", b"a,b\n1"), ("Walks-train.xlsx", b"PK")])
def test_a_mended_file_replaces_its_namesake_and_the_others_stay(store, pack, broken):
    waiting = store.save("ann", pack([broken, ("walks-test.csv", TABLE[1]), XML]))
    with pytest.raises(DatasetError, match=broken[0]):
        store.choose("ann", waiting.id, ReadingOptions())
    assert store.mends("ann", waiting, ["walks-train.csv"])
    assert not store.mends("ann", waiting, ["other.csv", "other.xml"])
    mended = store.save("ann", [("walks-train.csv", TABLE[1])], joining=waiting)
    data = store.choose("ann", mended.id, ReadingOptions())
    assert (data.label_names, data.n_train, data.n_rows) == (["a", "b"], 2, 4)


def test_the_companions_of_a_file_that_cannot_be_unpacked_wait_too(store):
    waiting = store.save("ann", [("walks.csv.gz", b"\x1f\x8b cut"), XML])
    assert store.save("ann", [TABLE], joining=waiting).files == ["walks.xml", "walks.csv"]


def test_damage_gives_the_right_data_or_names_the_file(store):
    upload = store.save("ann", [TABLE, XML])
    right = store.choose("ann", upload.id, ReadingOptions(None, ["hours"]))
    folder, chance, n_refused = next(store.root.glob("*/*")), random.Random(0), 0
    for stored, name in (("0", "walks.csv"), ("1", "walks.xml"), ("manifest.json",) * 2):
        whole = (folder / stored).read_bytes()
        for _ in range(100):
            at = chance.randrange(len(whole))
            new = chance.choice([bytes([whole[at] ^ 1]), b"\0" * 4, b" ", b""])
            (folder / stored).write_bytes(whole[:at] + new + whole[at + len(new) :] * bool(new))
            try:
                data = store.load("ann", upload.id)
            except DatasetError as error:
                assert name in str(error)
                n_refused += 1
            else:
                assert (data.name, data.schema) == (right.name, right.schema)
                assert data.fingerprint == right.fingerprint
        (folder / stored).write_bytes(whole)
    assert n_refused > 250
