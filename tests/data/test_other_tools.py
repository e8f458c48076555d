"""Files as annotation tools, MATLAB, LIBSVM, Clus, fastText and others write them."""

import gzip
import io
import json
import random
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from scipy.io import savemat

from mlcore import DatasetError, load_dataset, load_model
from mlcore.arrays import dense
from mlcore.cli import main
from mlcore.data import limits, saving
from mlcore.data.columns.schema import Schema
from mlcore.data.formats.reading import read_sheet
from mlcore.data.formats.sheet import Hints
from mlcore.data.formats.source import Source
from mlcore.data.loading import load_rows
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.library import listed_sets
from mlcore.data.sources.uploads import UploadStore
from tests.real_data import material

INPUTS = Path(__file__).parent / "inputs" / "other-tools"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
X = np.array([[1.5, 0], [0, 2], [3, 4], [5, 6.5]])
Y = np.array([[1, 0, 1], [0, 1, 0], [0, 0, 0], [1, 1, 0]])
TAGS = [["a", "c"], ["b"], [], ["a", "b"]]
ROWS = [{"u": u, "v": v} for u, v in X.tolist()]


def stored(schema):
    return Schema.from_dict(json.loads(json.dumps(schema.to_dict())))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_file_gives_its_known_figures_also_as_test_rows_and_new_rows(case):
    path = INPUTS / case["file"]
    pair = load_dataset(path, case["labels"], test=path, **case.get("options", {}))
    # The figures count the rows whose labels are all known.
    pair = pair.take(~np.isnan(pair.Y).any(axis=1))
    data = pair.take(np.arange(pair.n_train))
    assert (data.n_rows, pair.n_rows) == (case["rows"], 2 * case["rows"])
    assert case["label_names"] in (None, data.label_names)
    assert data.Y.sum(axis=0).tolist() == case["positives"]
    assert (pair.Y[data.n_rows :] == data.Y).all()
    if case["feature_sum"] is not None:
        assert np.nansum(dense(data.X)) == pytest.approx(case["feature_sum"])
    assert stored(data.schema) == data.schema
    assert load_rows(path, stored(data.schema), data.columns).X.shape[1] == data.X.shape[1]


def written(save, *arguments, **keywords):
    content = io.BytesIO()
    save(content, *arguments, **keywords)
    return content.getvalue()


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def tagged(name="tags", form=list):
    return [row | {name: form(tags)} for row, tags in zip(ROWS, TAGS, strict=True)]


def task(row, *votes):
    results = ([{"from_name": "tags", "type": "choices", "value": {"choices": v}}] for v in votes)
    annotations = [{"result": result, "was_cancelled": False} for result in results]
    return {"annotations": annotations, "data": row, "predictions": [], "project": 3}


def parquet(rows, names=None):
    table = pa.Table.from_pylist(rows)
    features = {"tags": {"feature": {"names": names, "_type": "ClassLabel"}, "_type": "List"}}
    about = {"huggingface": json.dumps({"info": {"features": features}})} if names else {}
    return written(lambda file: pq.write_table(table.replace_schema_metadata(about), file))


def csv(form):
    return pd.DataFrame(tagged(form=form)).to_csv(index=False)


def vector(tags):
    return [int(tag in tags) for tag in "abc"]


FRAME = pd.DataFrame(tagged())
SAME = {
    "doccano.jsonl.gz": (
        gzip.compress(lines(r | {"Comments": []} for r in tagged()).encode()),
        "tags",
    ),
    "indented.json": ("\n".join(json.dumps(row, indent=1) for row in tagged()), "tags"),
    "wrapped.json": (json.dumps({"version": 2, "rows": tagged()}).encode("utf-16"), "tags"),
    "by-column.json": (FRAME.to_json(), "tags"),
    "split.json": (FRAME.to_json(orient="split"), "tags"),
    "lists.json": (json.dumps(FRAME.to_dict("list")), "tags"),
    "nested.jsonl": (lines({"in": r, "tags": t} for r, t in zip(ROWS, TAGS, strict=True)), "tags"),
    "spacy.jsonl": (lines(tagged("cats", lambda t: {n: float(n in t) for n in "abc"})), None),
    "objects.json": (json.dumps(tagged(form=lambda t: [{"id": 1, "name": n} for n in t])), "tags"),
    "spans.jsonl": (lines(tagged(form=lambda t: [[0, 4, n] for n in t])), "tags"),
    "prodigy.jsonl": (
        lines(
            [r | {"_task_hash": 7, "answer": "accept"} for r in tagged("accept")]
            + [{"u": 9, "v": 9, "accept": [], "_task_hash": 8, "answer": "ignore"}]
        ),
        "accept",
    ),
    "studio.json": (
        json.dumps(
            [*(task(r, t, t, ["c"]) for r, t in zip(ROWS, TAGS, strict=True)), task(ROWS[0])]
        ),
        None,
    ),
    "studio-min.json": (
        json.dumps(
            [
                row | {"annotation_id": 4, "annotator": 1, "lead_time": 2.5}
                for row in tagged(form=lambda t: {"choices": t} if t[1:] else "".join(t) or None)
            ]
        ),
        "tags",
    ),
    "lists.parquet": (parquet(tagged()), "tags"),
    "vectors.parquet": (parquet(tagged(form=vector)), "tags"),
    "structs.parquet": (parquet(tagged(form=lambda t: {n: n in t for n in "abc"})), "tags"),
    "hub.parquet": (parquet(tagged(form=lambda t: list(map("abc".index, t))), [*"abc"]), "tags"),
    "numpy.csv": (csv(lambda t: np.array(vector(t), float)), "tags"),
    "booleans.csv": (csv(lambda t: list(np.array(vector(t), bool))), "tags"),
    "spaced.csv": (csv(lambda t: " ".join(map(str, vector(t)))), "tags"),
    "bits.csv": (csv(lambda t: "".join(map(str, vector(t)))), "tags"),
    "shares.csv": (csv(lambda t: [0.5 + n / 4 for n in vector(t)]), "tags"),
    "truths.csv": (csv(lambda t: {n: n in t for n in "abc"}), "tags"),
    "angles.csv": (csv(lambda t: "".join(f"<{n}>" for n in t)), "tags"),
    "piped.csv": (csv(lambda t: f"|{'|'.join(t)}|" if t else ""), "tags"),
    "long.csv": ("id,u,v,tag\np,1.5,0,a\nq,0,2,b\np,1.5,0,c\nr,3,4,\ns,5,6.5,b\ns,5,6.5,a", "tag"),
    "units.csv": ("u,v,a,b,c\nkg,(m/s),,,\n1.5,0,1,0,1\n0,2,0,1,0\n3,4,0,0,0\n5,6.5,1,1,0", -3),
    "one.svm": ("# made up\n1,3 1:1.5\n2 2:2 # note\n1:3 2:4\n\n1, 2 1:5 2:6.5\n", None),
    "zero.txt": ("4 2 3\r\n0,2 0:1.5\r\n1 1:2\r\n 0:3 1:4\r\n0,1 0:5 1:6.5\r\n", None),
    "named.libsvm": ("a,c 1:1.5\nb 2:2\n 1:3 2:4\na,b 1:5 2:6.5", None),
    "plain.mat": (written(savemat, {"X": X, "Y": Y, "k": 3}, do_compression=True), None),
    "turned.mat": (written(savemat, {"fea": sparse.csc_matrix(X.T), "gnd": 2 * Y.T - 1}), None),
    "unnamed.npz": (written(np.savez_compressed, X, Y.astype(bool)), None),
    "whole.npy.gz": (gzip.compress(written(np.save, np.hstack([X, Y]))), -3),
    "sparse.npz": (written(sparse.save_npz, sparse.csr_matrix(np.hstack([X, Y]))), -3),
}


@pytest.mark.parametrize("name", SAME)
def test_every_tool_gives_the_same_data_set(write, name):
    path = write(name, SAME[name][0])
    data = load_dataset(path, SAME[name][1])
    assert (dense(data.X).tolist(), data.Y.tolist()) == (X.tolist(), Y.tolist())
    assert dense(load_rows(path, stored(data.schema), data.columns).X)[0].tolist() == X[0].tolist()


@pytest.mark.parametrize("name", ["studio.json", "hub.parquet", "zero.txt", "unnamed.npz"])
def test_a_damaged_file_gives_a_data_set_or_a_dataset_error(write, name):
    content, labels = SAME[name]
    content, chance = content.encode() if isinstance(content, str) else content, random.Random(0)
    for _ in range(25):
        at = chance.randrange(len(content))
        damaged = content[:at] + chance.choice([b"", b"9", b"[", b"\xff"]) + content[at + 1 :]
        with suppress(DatasetError):
            assert load_dataset(write(name, damaged), labels).n_rows


def huge_npy():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    return written(np.lib.format.write_array_header_1_0, header)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"x": 1}\n\n{"x": 2,}', "line 3: this is not valid JSON"),
        ("a.json", "[" * 5000, "nested too deeply"),
        ("a.json", "[1, 2]", "row 1: a row must be an object"),
        ("a.parquet", SAME["lists.parquet"][0][:-9], "cannot be read as Parquet"),
        ("a.txt", "0 1:1\n1 1:2\n1 2:x\n0 1:1", "line 3: this is not a LIBSVM row"),
        ("a.txt", "3 2 2\n0 0:1\n1 1:1", "declares 3 rows"),
        ("a.txt", "2 2 670091\n0 0:1\n1 1:1", "5,000 labels"),
        ("a.txt", "0 1:1\n1 2000000000:1", "200,000 features"),
        ("a.mat", b"MATLAB 7.3 MAT-file".ljust(126) + b"IM", "'-v7'"),
        ("a.mat", SAME["plain.mat"][0][:200], "cannot be read as a MATLAB file"),
        ("a.mat", written(savemat, {"p": X, "q": X}), "unclear .* “p: 4 × 2”"),
        ("a.npz", written(np.savez, X=X, Y=np.ones((5, 3))), "same number of rows"),
        ("a.npy", written(np.save, np.array([{}])), "Python objects"),
        ("a.npy", huge_npy(), "cannot be read as a NumPy file"),
        ("a.pkl", b"\x80\x04N.", "a pickle"),
        ("a.csv", 'x,tags\n1,"[0, 1, 1]"\n2,"[1, 0]"\n3,"[0, 0, 1]"', "line 3: .* vector of 3"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_cause(write, name, content, message):
    with pytest.raises(DatasetError, match=message):
        load_dataset(write(name, content), "tags" if name == "a.csv" else None)


@pytest.mark.parametrize("name", ["a.mat", "a.parquet"])
def test_what_a_file_unpacks_to_is_limited(write, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED", replace(limits.UNPACKED, most=1))
    if name == "a.mat":
        content = written(savemat, {"X": np.zeros((1000, 500))}, do_compression=True)
    else:
        content = parquet([{"text": "word " * 1000}] * 500)
    with pytest.raises(DatasetError, match="once unpacked"):
        load_dataset(write(name, content))


def test_matrices_may_hold_a_pair_and_names_and_new_rows_only_features(write):
    parts = {
        "Xtr": X,
        "Ytr": Y,
        "Xte": X[:1],
        "Yte": Y[:1],
        "label_names": np.array([*"abc"], object),
    }
    data = load_dataset(write("a.mat", written(savemat, parts)))
    assert (data.n_train, data.n_rows, data.label_names) == (4, 5, ["a", "b", "c"])
    for name, content in (("n.npy", written(np.save, X)), ("n.csv", "1.5,0\n0,2\n3,4\n5,6.5")):
        assert load_rows(write(name, content), data.schema, data.columns).X.tolist() == X.tolist()


def test_a_libsvm_test_file_is_not_shifted_by_the_indices_that_it_lacks(write):
    train = write("a.txt", "0 0:1 2:3\n1 1:2")
    pair = load_dataset(train, test=write("b.txt", "1 1:5 9:1"))
    assert dense(pair.X)[2].tolist() == [0, 5, 0]
    assert "Left out 1 feature of b.txt" in " ".join(pair.notes)
    assert np.isnan(load_rows(write("c.txt", "1:5\n2:1"), pair.schema, pair.columns).Y).all()


def test_new_rows_for_fasttext_may_be_plain_lines(write):
    texts = ["red fox, wet", "old barn door", "wet red barn"]
    train = f"__label__a {texts[0]}\n{texts[1]} __label__b\n__label__a __label__b {texts[2]}\n"
    data = load_dataset(write("a.train", train))
    assert (data.Y.tolist(), list(data.identifiers["text"])) == ([[1, 0], [0, 1], [1, 1]], texts)
    for new in ("Hello, fox\nbarn, door", 'text\n"Hello, fox"\n"barn, door"'):
        rows = load_rows(write("new.txt", new), stored(data.schema), data.columns)
        assert list(rows.identifiers["text"]) == ["Hello, fox", "barn, door"]


def test_without_a_header_new_rows_may_leave_out_the_labels(write):
    write("labels.txt", "calm\nglad\nsad\n")
    train = write("a.tsv", "#1 of them all\t2\t7.5\nsecond\t0,1\t8\n[x] third\t1\t9\n")
    data = load_dataset(train, "column 2", ignore="column 1")
    assert data.label_names == ["calm", "glad", "sad"]
    assert data.Y.tolist() == [[0, 0, 1], [1, 1, 0], [0, 1, 0]]
    for new in ("any\t4.5", "any\t2\t4.5", "4.5", "column 3\n4.5"):
        assert load_rows(write("new.tsv", new), data.schema, data.columns).X.tolist() == [[4.5]]
    with pytest.raises(DatasetError, match="has 4 columns and no header"):
        load_rows(write("new.tsv", "a\tb\t1\t2"), data.schema, data.columns)


@pytest.mark.parametrize(
    ("text", "options", "Y"),
    [
        ("x,t\n1,a/b\n2,b", {"tag_separator": "/"}, [[1, 1], [0, 1]]),
        (
            "x,t\n1,a;b\n2,none\n3,\n4,TODO",
            {"label_values": {"none": "no", "": "unknown", "todo": "unknown"}},
            [[1, 1], [0, 0]],
        ),
        (
            "x,a,b\n1,1.0,\n2,-1.0,0\n3,,2",
            {"label_values": {-1: "unknown", "": "no", 2: "yes"}},
            [[1, 0], [np.nan, 0], [0, 1]],
        ),
        ("p,q,r\nx,a,b\n1,0,1", {"header": 2}, [[0, 1]]),
        ("red,a;b\nblue,b", {"header": False}, [[1, 1], [0, 1]]),
        ("x,t\n1,10\n2,2", {"label_names": list("abcdefghijk")}, np.eye(11)[[10, 2]].tolist()),
        ("x,0,1\nred,0,1\nblue,1,0\nred,1,1", {}, [[0, 1], [1, 0], [1, 1]]),
    ],
)
def test_a_reading_can_be_corrected(write, text, options, Y):
    path = write("t.csv", text)
    data = load_dataset(path, -text.partition("\n")[0].count(","), **options)
    np.testing.assert_array_equal(data.Y, Y)


@pytest.mark.parametrize(
    "options", [{"header": 0}, {"header": 9}, {"label_values": {"1": "maybe"}}, {"columns": ["x"]}]
)
def test_a_wrong_option_is_named(write, options):
    with pytest.raises(DatasetError, match=next(iter(options))):
        load_dataset(write("t.csv", "x,a,b\n1,0,1"), -2, **options)


def test_a_unit_is_remembered_for_new_rows(write):
    data = load_dataset(INPUTS / "unit_suffix.csv", "tags")
    assert load_rows(write("n.csv", "weight,age\n1,040Y\n2,7"), data.schema, data.columns).X[
        :, 1
    ].tolist() == [40, 7]
    with pytest.raises(DatasetError, match="“006M” in the column “age” is not a number in “Y”"):
        load_rows(write("n.csv", "weight,age\n1,006M"), data.schema, data.columns)


ROWS_CSV = "id,u,v\np,1.5,0\nq,0,2\nr,3,4\ns,5,6.5"
APART = {
    "y.csv": "a,b,c\n1,0,1\n0,1,0\n0,0,0\n1,1,0",
    "bare_labels.csv": "1,0,1\n0,1,0\n0,0,0\n1,1,0",
    "long_labels.csv": "ID,tag\ns,a\np,c\nq,b\ns,b\np,a\nr,\nz,a",
    "labels.txt": "a,c\nb\n\na,b\n",
    "targets.csv": 'tags\n"a,c"\nb\n""\n"a,b"\n',
    "labels.jsonl": lines(
        {"id": key, "tags": tags} for key, tags in zip("pqrs", TAGS, strict=True)
    ),
    "y.npy": written(np.save, Y.T),
}


@pytest.mark.parametrize("name", APART)
def test_labels_in_a_second_file_by_path_and_in_an_upload(write, tmp_path, name):
    data = load_dataset(write("rows.csv", ROWS_CSV), write(name, APART[name]))
    assert (data.X.tolist(), data.Y.tolist()) == (X.tolist(), Y.tolist())
    store = UploadStore(tmp_path / "uploads")
    upload = store.save("ann", [(n, (tmp_path / n).read_bytes()) for n in (name, "rows.csv")])
    for labels in (None, data.schema.label_columns):
        assert (
            store.choose("ann", upload.id, ReadingOptions(labels)).fingerprint == data.fingerprint
        )


def test_a_pair_may_have_two_files_of_labels(write, tmp_path):
    arrays = {"X_train": X, "y_train": Y, "X_test": X[:2], "y_test": Y[:2]}
    paths = [write(f"{name}.npy", written(np.save, own)) for name, own in arrays.items()]
    pair = load_dataset(*paths[:2], test=paths[2], test_labels=paths[3])
    assert (pair.n_train, pair.Y[4:].tolist()) == (4, Y[:2].tolist())
    assert load_rows(paths[2], pair.schema, pair.columns).X.tolist() == X[:2].tolist()
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in paths:
            archive.write(path, path.name)
    assert load_dataset(tmp_path / "all.zip").fingerprint == pair.fingerprint
    with pytest.raises(DatasetError, match="test_labels"):
        load_dataset(*paths[:2], test=paths[2])
    with pytest.raises(DatasetError, match="do not line up"):
        load_dataset(paths[0], paths[3])


@pytest.mark.parametrize(
    "others",
    [
        {"test.csv": APART["y.csv"], "labels.csv": "name\na\nb"},
        {"test_with_labels.csv": APART["y.csv"], "about.json": "{}", "labels.txt": "b\nc"},
    ],
)
def test_a_table_that_has_its_labels_takes_none_from_other_files(tmp_path, others):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in (others | {"train.csv": APART["y.csv"]}).items():
            archive.writestr(name, text)
    data = load_dataset(tmp_path / "all.zip", ["b", "c"])
    assert (data.n_train, data.Y.tolist()) == (4, 2 * Y[:, 1:].tolist())


def test_rows_that_a_stray_quote_may_have_swallowed_get_a_note(write):
    text = 'text\ta\tb\n"one\t0\t1\ntwo"\t1\t0\n"three\nlines\nlong"\t1\t1\nfour\t0\t0'
    assert "cell on line 2 of t.tsv runs on" in load_dataset(write("t.tsv", text), -2).notes[0]


def test_the_command_line_reads_as_it_is_told(write, tmp_path):
    rows = "".join(f"{n}.5;{n % 2}/{2 + n % 3 // 2}\n" for n in range(12))
    train, names = write("t.csv", f"{rows}7;-1"), write("names.txt", "a\nb\nc\nd")
    flags = ["--no-header", "--tag-separator", "/", "--label-value", "-1=unknown"]
    flags += ["--labels", "-1", "--label-names", str(names), "--column", "column 1=number"]
    assert main(["train", str(train), *flags, "--method", "br", "--out", f"{tmp_path}/m"]) == 0
    own = load_model(tmp_path / "m").predict(train)
    assert own["true labels"].tolist()[-2:] == ["b; d", "?"]


GRAPH = """@relation go
@attribute gene key
@attribute x numeric
@attribute class hierarchical root/A,root/B,A/C,B/C,C/D
@data
g1,1,D
g2,2,B
g3,3,?
"""


def test_a_hierarchy_is_kept_when_rows_are_taken_or_saved(write):
    data = load_dataset(write("go.arff", GRAPH))
    assert (data.label_names, data.Y.tolist()) == ([*"ABCD"], [[1, 1, 1, 1], [0, 1, 0, 0]])
    assert data.take([1]).hierarchy == (("C", "A"), ("C", "B"), ("D", "C"))
    saved = load_dataset(write("saved.zip", saving.mulan_zip(data)))
    assert (set(saved.hierarchy), saved.fingerprint) == (set(data.hierarchy), data.fingerprint)
    with pytest.raises(DatasetError, match="runs in a circle"):
        load_dataset(write("go.arff", GRAPH.replace("C/D", "C/D,D/A")))
    with pytest.raises(DatasetError, match=r"line 7: .*“E”, which the hierarchy lacks"):
        load_dataset(write("go.arff", GRAPH.replace("2,B", "2,B@E")))


def test_the_data_folder_lists_these_formats_but_no_other_text(write, tmp_path, monkeypatch):
    for name in ("one.svm", "zero.txt", "plain.mat"):
        write(name, SAME[name][0])
    write("notes.txt", "To do")
    monkeypatch.setenv("MLCORE_DATA", str(tmp_path))
    assert [s.name for s in listed_sets() if s.origin == "folder"] == ["one", "plain", "zero"]


@pytest.mark.parametrize(
    ("train", "test", "labels", "counts"),
    [
        ("goemotions/train.tsv.gz", "test.tsv.gz", "column 2", (43410, 5427, 28, 51103, 6329)),
        (
            "eisen_FUN/eisen_FUN.train.arff",
            "eisen_FUN.test.arff",
            None,
            (1058, 837, 461, 9739, 7772),
        ),
        ("yeast-libsvm/yeast_train.txt.gz", "yeast_test.txt.gz", None, (1500, 917, 14, 6342, 3899)),
        ("emotions-mat/emotions.mat", None, None, (391, 202, 6, 709, 399)),
    ],
)
def test_real_sets_load_with_their_counts(train, test, labels, counts):
    path = material(f"field/{train}")
    data = load_dataset(path, labels, test=test and path.with_name(test))
    n = data.n_train
    assert (n, data.n_rows - n, data.n_labels, data.Y[:n].sum(), data.Y[n:].sum()) == counts


def test_prodigys_verdicts_keep_their_column_where_lines_are_not_joined():
    """Stored uploads and models are read so, and may have learned from it."""
    rows = [{"text": "a", "_task_hash": 1, "answer": answer} for answer in ("accept", "reject")]
    source = Source("a.jsonl", lines(rows).encode())
    assert "accept" not in read_sheet(source).names
    assert read_sheet(source, Hints(skip_rules=["repeats"])).texts("accept").tolist() == ["", "?"]


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_pandas_json_may_have_names_for_its_rows(write, orient):
    frame = pd.DataFrame({"km": [1.5, 2.5, 4], "tags": ["a", "a;b", "b"]}, ["w1", "w2", "w3"])
    data = load_dataset(write("walks.json", frame.to_json(orient=orient)), "tags")
    assert (data.X.ravel().tolist(), data.Y.tolist()) == ([1.5, 2.5, 4], [[1, 0], [1, 1], [0, 1]])
    assert data.identifiers["id"].tolist() == ["w1", "w2", "w3"]
