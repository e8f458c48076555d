"""One table, as the programs that people use save it."""

import gzip
import io
import tarfile

import numpy as np
import pandas as pd
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.arrays import dense
from mlcore.data.formats.bundle import find_pair
from mlcore.data.labels.choice import LabelsNeeded

LABELS = ["sweet", "très sour"]
FRAME = pd.DataFrame(
    {
        "weight in g": [1250.5, 3.25, np.nan],
        "kind": ["it's, red", "green", "green"],
        "sweet": [True, False, True],
        "très sour": [False, True, True],
    }
)


def spreadsheet(separator, yes, no, numbers, encoding):
    header = separator.join(FRAME.columns)
    kinds = ['"it\'s, red"', "green", "green"]
    rows = zip(numbers, kinds, [yes, no, yes], [no, yes, yes], strict=True)
    return "\r\n".join([header, *map(separator.join, rows), separator * 3, ""]).encode(encoding)


def workbook(**place):
    content = io.BytesIO()
    FRAME.to_excel(content, **place)
    return content.getvalue()


EXPORTS = {
    "excel-us.csv": spreadsheet(",", "TRUE", "FALSE", ['"1,250.50"', "3.25", "#N/A"], "cp1252"),
    "EXCEL-UTF8.CSV": spreadsheet(",", "TRUE", "FALSE", ["1250.5", "3.25", ""], "utf-8-sig"),
    "excel-de.csv": spreadsheet(";", "WAHR", "FALSCH", ["1.250,50", "3,25", "#NV"], "cp1252"),
    "excel-fr.csv": spreadsheet(";", "VRAI", "FAUX", ["1\xa0250,5", "3,25", "#VALEUR!"], "cp1252"),
    "excel-es.csv": spreadsheet(
        ";", "VERDADERO", "FALSO", ["1250,5", "3,25", "#¡DIV/0!"], "cp1252"
    ),
    "excel-ch.csv": spreadsheet(";", "WAHR", "FALSCH", ["1'250.50", "3.25", ""], "cp1252"),
    "excel-unicode.txt": spreadsheet("\t", "TRUE", "FALSE", ["1250.5", "3.25", ""], "utf-16"),
    "calc-de.csv": spreadsheet(",", "WAHR", "FALSCH", ['"1250,5"', '"3,25"', "Err:502"], "utf-8"),
    "pandas.csv": FRAME.to_csv().encode(),
    "pandas-twice.csv": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv().encode(),
    "pandas-floats.TSV.GZ": gzip.compress(
        FRAME.astype(dict.fromkeys(LABELS, float)).to_csv(sep="\t").encode()
    ),
    "pandas.XLSX": workbook(),
    "placed.xlsx": workbook(index=False, startrow=2, startcol=1),
    "r-write-csv.csv": """"","weight in g","kind","sweet","très sour"
"4",1250.5,"it's, red",TRUE,FALSE
"7",3.25,"green",FALSE,TRUE
"9",NA,"green",TRUE,TRUE
""",
    "r-write-csv2.csv": """"";"weight in g";"kind";"sweet";"très sour"
"1";1250,5;"it's, red";1;0
"2";3,25;"green";0;1
"3";NA;"green";1;1
""",
    "weka.csv": r"""'weight in g',kind,sweet,'très sour'
1250.5,'it\'s, red',1,0
3.25,green,0,1
?,green,1,1
""",
    "MEKA.ARFF": r"""@relation 'fruit: -C 2 -split-percentage 50'

@attribute sweet {0,1}
@attribute 'très sour' {0,1}
@attribute 'weight in g' numeric
@attribute kind {green,'it\'s, red'}

@data
{0 1,2 1250.5,3 'it\'s, red'}
{1 1,2 3.25}
{0 1,1 1,2 ?}
""".encode("utf-16"),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_program_gives_the_same_data_set(write, name):
    data = load_dataset(write(name, EXPORTS[name]), LABELS)
    assert data.feature_names == ["weight in g", "kind=it's, red"]
    np.testing.assert_array_equal(dense(data.X), [[1250.5, 1], [3.25, 0], [np.nan, 0]])
    assert data.Y.tolist() == [[1, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        ([{"a", "b"}, set(), {"b"}], ["a", "b"]),
        ([np.array(["a", "b"]), [], ["b"]], ["a", "b"]),
        ([list(np.array(["a", "b"])), (), ("b",)], ["a", "b"]),
        ([np.array([3, 12]), [], [3]], ["12", "3"]),
        (['c("a", "b")', "character(0)", "b"], ["a", "b"]),
    ],
)
def test_tags_as_pandas_and_r_print_them(write, cells, tags):
    frame = pd.DataFrame({"x": [1.5, 2, 3], "tags": cells})
    data = load_dataset(write("t.csv", frame.to_csv()), "tags")
    assert (data.label_names, data.Y.tolist()) == (tags, [[1, 1], [0, 0], [0, 1]])


def test_apostrophes_are_no_quotes_unless_all_of_them_are(write):
    data = load_dataset(write("t.csv", "x,tags\n1,'80s\n2,'hit'\n3,rock 'n' roll"), "tags")
    assert data.label_names == ["'80s", "'hit'", "rock 'n' roll"]
    assert load_dataset(write("t.csv", "x,'a',b\n1,0,1"), -2).label_names == ["'a'", "b"]


@pytest.mark.parametrize(
    ("text", "labels", "said"),
    [
        ("x,a,b\nred,0,1\nred.,1,0\nblue,1,1", -2, "“red”, “red.” are almost alike"),
        ("x,tags\n1,café\n2,café.;b\n3,café", "tags", "commonest spelling: “café.”"),
        ("x,tags\n1,a/b\n2,b", "tags", "No row has more than one tag"),
        ("x,y,a,b" + "\n1,,0,1\n2,,1,0" * 5, -2, "Not learned from: “y”. It is empty"),
    ],
)
def test_a_likely_slip_gets_a_note(write, text, labels, said):
    assert said in " ".join(load_dataset(write("t.csv", text), labels).notes)


@pytest.mark.parametrize(
    ("text", "proposal"),
    [
        ("x,a,b,remarks\n2,0,1,\n3,1,0,", ["a", "b"]),
        ("x,male,label_a,label_b\n2,1,0,1\n3,0,1,0", ["label_a", "label_b"]),
        ("a,b,x,male\n0,1,2,1\n1,0,3,0", ["a", "b"]),
        (
            "@relation r\n@attribute w {YES,NO}\n@attribute v numeric\n@attribute a {0,1}\n"
            "@attribute b {1,0}\n@data\nYES,1,0,1",
            ["a", "b"],
        ),
        ("w,v,a,b\n0,1,0,1\n1,0,1,0", []),
    ],
)
def test_the_likely_labels_are_proposed(write, text, proposal):
    with pytest.raises(LabelsNeeded) as raised:
        load_dataset(write("t", text))
    assert list(raised.value.choices.values()) == ([{"labels": proposal}] if proposal else [])


@pytest.mark.parametrize(
    "pair",
    [("emotionsTrain.arff", "emotionsTest.arff"), ("TRAIN.CSV", "TEST.CSV"), ("a-tra", "a-tst")],
)
def test_a_pair_is_known_by_its_names(pair):
    assert find_pair([*reversed(pair), "contest.csv", "strain.csv"]) == pair


def test_a_tar_archive_is_refused_by_name(tmp_path, write):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(write("t.csv", "x,a,b\n1,0,1"), "t.csv")
    with pytest.raises(DatasetError, match="is a tar archive"):
        load_dataset(tmp_path / "a.tar.gz")


def test_a_header_that_lacks_a_name_is_not_shifted(write):
    with pytest.raises(DatasetError, match=r"line 1: the header has one name fewer"):
        load_dataset(write("t.tsv", "x\ta\tb\nfiat\t1\t0\t1\nsaab\t2\t1\t0"), -2)
