import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcore.experiments.run_folder import (
    FILES,
    folder_files,
    read_files,
    read_folder,
    run_files,
)
from mlcore.files import zipped
from tests.reports.made_up import AWKWARD, made_up

SAMPLE = Path(__file__).parents[1] / "formats" / "run-1"


def read_uploaded(uploads):
    return read_files(run_files(uploads))


def sample(**changes):
    files = {name: (SAMPLE / name).read_bytes() for name in FILES}
    return {name: changes.get(Path(name).stem, bytes)(content) for name, content in files.items()}


def test_the_sample_of_version_1_opens():
    results = read_folder(SAMPLE)
    assert results.datasets[["dataset", "labels"]].to_numpy().tolist()[0] == ["photos", 12]
    standings = results.standings(results.parts["methods"])["micro_f1"]
    assert standings.average_ranks.to_dict() == {"BR": 1, "Majority": 2}
    assert list(results.parts["sweep-1"].titles.values()) == ["k = 2", "k = 3"]


def test_names_and_numbers_come_back_exactly():
    names = [*AWKWARD, "NA", "007"]
    written = made_up(names, names)
    read = read_uploaded(list(folder_files(written).items()))
    pd.testing.assert_frame_equal(read.values, written.values, check_exact=True)


def test_a_folder_opens_by_its_files_or_as_a_zip():
    files = {f"runs/a/{name}": content for name, content in sample().items()}
    files["runs/a/tables/datasets.csv"] = b"another file of that name"
    for uploads in (list(files.items()), [("a.zip", zipped(files))]):
        assert read_uploaded(uploads).values.equals(read_folder(SAMPLE).values)


def test_nothing_that_the_folder_names_is_imported_or_resolved(tmp_path):
    (tmp_path / "planted.py").touch()
    own = f'estimator = "planted:Model"\nfolder = "{tmp_path.as_posix()}"'.encode()
    files = sample(experiment=lambda text: text.replace(b'method = "br"', own))
    assert own in files["experiment.toml"]
    results = read_uploaded(list(files.items()))
    assert "Model" in results.parts["methods"].titles
    assert folder_files(results)["experiment.toml"] == files["experiment.toml"]
    assert "planted" not in sys.modules


def test_the_sample_with_a_record_opens_with_its_notes_also_with_other_line_ends():
    files = {path.name: path.read_bytes() for path in SAMPLE.with_name("run-1-record").iterdir()}
    for end in (b"\n", b"\r\n"):
        results = read_files({name: end.join(text.splitlines()) for name, text in files.items()})
        assert results.finished.to_numpy().tolist() == [[2, 2]]
        assert "pooled" in results.notes["pooled"][0]


def test_damaged_bytes_give_the_right_result_or_a_message_that_names_the_file():
    files, random = folder_files(made_up(["A", "B"], ["x", "y"])), np.random.default_rng(0)
    whole, outcomes = read_files(files), []
    for name, content in [*files.items()] * 50:
        at, length = random.integers(len(content)), random.integers(1, 40)
        flipped = bytes([content[at] ^ 1 << random.integers(8)])
        damages = [flipped + content[at + 1 :], bytes(length) + content[at + length :], b""]
        for rest in (*damages, content[at + length :]):
            try:
                found = read_files(files | {name: content[:at] + rest})
                outcomes.append(
                    found.values.equals(whole.values) and found.context == whole.context
                )
            except ValueError as error:
                outcomes.append(name in str(error))
    assert outcomes == [True] * 800


def test_a_mixed_folder_or_a_lost_record_is_noticed(tmp_path):
    files, other = (folder_files(made_up(["A", "B"], ["x"], lead)) for lead in (0.1, 0.2))
    for name, content in (files | {"results.csv": other["results.csv"]}).items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=r"results\.csv.*not of the same run"):
        read_folder(tmp_path)
    (tmp_path / "record.json").unlink()
    with pytest.raises(ValueError, match=r"lacks “record\.json”"):
        read_folder(tmp_path)


def test_a_cut_in_a_folder_without_a_record_is_noticed(tmp_path):
    file = shutil.copytree(SAMPLE, tmp_path / "run") / "results.csv"
    lines = file.read_bytes().splitlines(keepends=True)
    assert "was cut" not in read_folder(SAMPLE).context.brief
    for kept in (len(lines) // 2, len(lines) - 1):
        file.write_bytes(b"".join(lines[:kept]))
        assert "results.csv was cut" in read_folder(file.parent).context.brief
        file.write_bytes(b"".join(lines[:kept]).rstrip()[:-1])
        with pytest.raises(ValueError, match=r"results\.csv ends within a line"):
            read_folder(file.parent)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.csv": b"a,b"}, "lacks “experiment.toml”"),
        ({"experiment.toml": b""}, "lacks “results.csv”, “datasets.csv”"),
        ({"a/experiment.toml": b"", "b/experiment.toml": b""}, "several runs"),
        ({"a.zip": b"PK\x03\x04 cut short"}, "cannot be read"),
        (sample(experiment=lambda t: t.replace(b"version = 1", b"version = 99")), "Upgrade"),
        (sample(results=lambda text: text.replace(b",", b";")), "not as mlcore run wrote it"),
        (sample(results=lambda text: text + text.splitlines(True)[1]), "a repeated row"),
        (sample(datasets=lambda text: text.replace(b"photos", b"x")), "not of the same run"),
        (sample(results=lambda text: text.ljust(21 * 2**20)), "past the limit of 20 MB"),
    ],
)
def test_a_folder_that_cannot_be_opened_says_why(files, message):
    with pytest.raises(ValueError, match=message):
        read_uploaded(list(files.items()))
