import io
import zipfile

import numpy as np
import pytest

from mlcore import load_dataset
from mlcore.arrays import dense
from mlcore.data.assembly import labelled_tables, load_bundle
from mlcore.data.corrections import corrected_file
from mlcore.data.formats.bundle import bundle_at
from mlcore.data.options import ReadingOptions
from tests.data.test_other_tools import CASES, INPUTS


def corrected(path, flips, **options):
    bundle, options = bundle_at(path, None, find_list=True), ReadingOptions(**options)
    data = load_bundle(bundle, options)
    Y = data.Y.copy()
    for pair in flips:
        Y[pair] ^= 1
    return data, Y, corrected_file(labelled_tables(bundle, options, data.schema), data.schema, Y)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["b; a", "b", "?", "a"], ["b", "b; a", "?", ""]),
        (["<b><a>", "<b>", "?", "<a>"], ["<b>", "<b><a>", "?", ""]),
        (["\"['b', 'a']\"", "['b']", "?", "['a']"], ["['b']", "\"['b', 'a']\"", "?", "[]"]),
        (["[1 1]", "[0 1]", "?", "[1 0]"], ["[0 1]", "[1 1]", "?", "[0 0]"]),
        (["Yes,Yes", "No,Yes", "?,No", "Yes,No"], ["No,Yes", "Yes,Yes", "?,No", "No,No"]),
        (["1,1", "-1,1", "?,1", "1,-1"], ["-1,1", "1,1", "?,1", "-1,-1"]),
    ],
)
def test_only_the_decided_cells_change_and_in_their_own_spelling(before, after, tmp_path):
    labels = ["a", "b"] if before[2] != "?" else "tags"
    starts = ["007,-1.50", "008,2", "009,NA", "010,4.25"]

    def text(cells):
        head = "id,kg," + ("tags" if labels == "tags" else "a,b")
        return "\r\n".join([head, *map(",".join, zip(starts, cells, strict=True)), ""]).encode()

    (path := tmp_path / "own.csv").write_bytes(text(before))
    assert corrected(path, [(0, 0), (1, 0), (2, 0)], labels=labels)[2] == text(after)
    assert path.read_bytes() == text(before)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_another_tools_file_loads_again_with_the_changes(case, tmp_path, monkeypatch):
    monkeypatch.chdir(INPUTS)
    flips, options = [(0, 0), (1, 1), (2, 0), (2, 1)], case.get("options", {})
    data, Y, content = corrected(INPUTS / case["file"], flips, labels=case["labels"], **options)
    (path := tmp_path / "corrected.csv").write_bytes(content)
    schema = data.schema
    names = list(schema.labels) if schema.notation.tag_codes and schema.tags_column else None
    again = load_dataset(path, schema.label_columns, label_names=names, **options)
    at = [again.label_names.index(label) for label in data.label_names]
    np.testing.assert_array_equal(again.Y[:, at], Y)
    np.testing.assert_array_equal(dense(again.X), dense(data.X))


def test_a_pair_comes_back_as_a_pair_whose_text_stays_text(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "pair.zip", "w") as archive:
        archive.writestr("train.csv", "kind,tags\n=1+1,a;b\nbox,a\nbox,b\n")
        archive.writestr("test.csv", "kind,tags\nbox,a\n")
    _, Y, content = corrected(path, [(3, 1)], labels="tags")
    assert b"'=1+1" in zipfile.ZipFile(io.BytesIO(content)).read("corrected-train.csv")
    path.write_bytes(content)
    again = load_dataset(path, "tags")
    assert (again.n_train, again.Y.tolist()) == (3, Y.tolist())
