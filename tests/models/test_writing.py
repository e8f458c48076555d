"""A model or a table of predictions replaces an earlier file whole, or not at all."""

import os
from contextlib import contextmanager

import pandas as pd
import pytest

from mlcore.cli import main
from mlcore.files import WriteError, write_file, write_files
from tests.models.walks import LABELS


@contextmanager
def full_disk():
    """As under ``ulimit -f 2``."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_destroys_no_model_and_no_predictions(training_file, tmp_path, capsys):
    folder = tmp_path / "out"
    folder.mkdir()
    model, table = str(folder / "only.mlcore"), str(folder / "labels.csv")
    commands = [
        ["train", str(training_file), "--labels", ",".join(LABELS), "--method=br", "--out", model],
        ["predict", model, str(training_file), "--out", table],
        ["predict", model, str(training_file), "--out", f"{table}.xlsx"],
    ]
    assert list(map(main, commands)) == [0, 0, 0]
    before = {file: file.read_bytes() for file in folder.iterdir()}
    for command in commands:
        with full_disk():
            status = main(command)
        assert status == 2
        assert f"Could not write {command[-1]}: File too large" in capsys.readouterr().err
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_no_file_is_replaced_if_another_cannot_be(tmp_path):
    (tmp_path / "first").write_bytes(b"old")
    (tmp_path / "second").mkdir()
    with pytest.raises(WriteError, match="second: it is a folder"):
        write_files({tmp_path / "first": b"new", tmp_path / "second": b"new"})
    assert (tmp_path / "first").read_bytes() == b"old"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["first", "second"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_file(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o600,
    )


@pytest.mark.parametrize(
    ("name", "read"), [("a.parquet", pd.read_parquet), ("a.XLSX", pd.read_excel)]
)
def test_the_suffix_chooses_the_format(name, read, model, new_file, tmp_path):
    model.save(tmp_path / "model")
    out = tmp_path / name
    assert main(["predict", str(tmp_path / "model"), str(new_file), "--out", str(out)]) == 0
    expected, written = model.predict(new_file), read(out)
    assert list(written) == list(expected)
    pd.testing.assert_frame_equal(written.filter(like="score:"), expected.filter(like="score:"))
