import numpy as np
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.arrays import dense
from mlcore.data.formats.reading import read_sheet
from mlcore.data.formats.source import Source
from mlcore.data.labels.choice import LabelsNeeded, parse_labels

LABELS = "@attribute a {0,1}\n@attribute b {0,1}\n"
HEADER = f"@relation 'r: -C 2'\n{LABELS}@attribute x numeric\n"
XML = '<labels><label name="a"/><label name="b"/></labels>'


@pytest.mark.parametrize(
    ("line", "name", "kind"),
    [
        ("\t@Attribute\tx\tInteger [0,9] % age", "x", "number"),
        ("@attribute x{a 'b c',}", "x", ("a", "b c")),
        (r"@attribute 'it\'s' date 'yyyy'", "it's", "date"),
        (r"@attribute it\'s real", r"it\'s", "number"),
    ],
)
def test_an_attribute_is_read_as_weka_reads_it(line, name, kind):
    sheet = read_sheet(Source("a.arff", f"{line}\n@data\n?".encode()))
    assert (sheet.names, sheet.declared.get(name, "number")) == ([name], kind)


def test_rows_lose_their_comments_and_weights_but_no_awkward_character():
    columns = "@attribute x real\n@attribute s string\n@data\n"
    rows = ["1\t'?', {0.5} % heavy", "% none", "{ 0  2 , 1\t'50\\%, {a}' }, {2}", "? , ?"]
    sheet = read_sheet(Source("a.arff", (columns + "\n".join(rows)).encode()))
    assert sheet.frame.fillna({"x": -1, "s": "gap"}).values.tolist() == [
        [1, "?"],
        [2, "50%, {a}"],
        [-1, "gap"],
    ]
    assert sheet.origins[0].lines.tolist() == [4, 6, 7]


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (
            "@data\n0,1,2\n\n% c\n0,1,5%\n0,1,abc",
            "line 10: “abc” in the column “x” is not a number",
        ),
        ("@data\n0,2,1", "line 6: “2” in the column “b” is not among its declared values"),
        ("@data\n0,1,2,3", "line 6: expected 3 values"),
        ("@data\n0,1,'2", "line 6: a quote is never closed"),
        ("@data\n0,1,inf", "line 6: “inf” in the column “x” is too large"),
        ("@data\n{0 1}\n{2 1e39}", "line 7: “1e\\+39” in the column “x” is too large"),
        ("@data\n{0 1}\n{3 1}", "line 7: the position 3 .* from 0 to 2"),
        ("@data\n{2 1,2 5}", "line 6: the position 2 is given twice"),
        ("@data\n{0 1}\n{2 1", "line 7: a sparse row .* in braces"),
        ("@attribute x real\n@data\n", "line 5: “x” is declared twice"),
        ("@attribute my name numeric\n@data\n", "line 5: .*with spaces in quotes"),
        (
            "@attribute bag relational\n@end bag\n@data\n",
            "line 5: “bag” .* “relational”.* multi-instance",
        ),
        ("@data\n", "no rows"),
        ("% 0,1,2", "no @data line"),
        ("@data\n?,?,2", "No row .* has a known label"),
    ],
)
def test_an_error_gives_the_line_and_the_cause(write, rest, message):
    with pytest.raises(DatasetError, match=message):
        load_dataset(write("a.arff", HEADER + rest))


def test_leading_blank_lines_count(write):
    with pytest.raises(DatasetError, match="line 9"):
        load_dataset(write("a.arff", f"\n\n\n{HEADER}@data\n0,1"))


def test_an_omitted_sparse_value_is_the_first_declared(write):
    columns = "@attribute c {red,green,blue}\n@attribute d {YES,NO}\n@attribute e {low,high}\n"
    rows = "{}\n{2 7,3 blue,4 NO,5 high}\n{3 ?,4 ?}"
    data = load_dataset(write("a.arff", f"{HEADER}{columns}@data\n{rows}"))
    assert data.X.format == "csr"
    assert data.feature_names == ["x", "c=red", "c=green", "c=blue", "d", "e=high"]
    expected = [[0, 1, 0, 0, 1, 0], [7, 0, 0, 1, 0, 1], [0, np.nan, np.nan, np.nan, np.nan, 0]]
    np.testing.assert_array_equal(dense(data.X), expected)


def test_the_xml_with_the_longest_fitting_stem_is_found(write):
    write("set.xml", "<broken")
    write("other-set-b.xml", "<broken")
    write("Set-B.xml", XML)
    text = f"@relation r\n@attribute x numeric\n{LABELS}@data\n3,0,1"
    assert load_dataset(write("set-b-train.arff", text)).label_names == ["a", "b"]


def test_an_xml_list_keeps_its_own_encoding(write):
    xml = '<?xml version="1.0" encoding="ISO-8859-2"?>' + XML.replace('"a"', '"łąka"')
    write("a.xml", xml.encode("iso-8859-2"))
    text = HEADER.replace(" a ", " łąka ") + "@data\n0,1,2"
    data = load_dataset(write("a.arff", text.encode("cp1250")), encoding="cp1250")
    assert data.label_names == ["łąka", "b"]


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ('<!DOCTYPE l [<!ENTITY e "a">]><labels><label name="&e;"/></labels>', "entities"),
        ('\n<labels>\n<label name="a&b"/></labels>', "as XML .*line 3"),
        ("<pom><name/></pom>", "not a Mulan label list"),
    ],
)
def test_a_bad_label_list_is_refused(write, xml, message):
    with pytest.raises(DatasetError, match=message):
        load_dataset(write("a.arff", f"{HEADER}@data\n0,1,2"), write("list.xml", xml))


def test_without_a_label_choice_the_likely_columns_are_proposed(write):
    text = f"@relation r\n@attribute f {{0,1}}\n@attribute x numeric\n{LABELS}@data\n1,3,0,1"
    with pytest.raises(LabelsNeeded, match="likely ones are “a”, “b”") as raised:
        load_dataset(write("a.arff", text))
    assert list(raised.value.choices.values()) == [{"labels": ["a", "b"]}]


def test_a_c_option_that_a_weka_filter_may_have_outdated_is_doubted(write):
    text = HEADER.replace("-C 2", "-C 2 -weka.filters.unsupervised.attribute.Reorder")
    assert "may no longer be true" in load_dataset(write("a.arff", f"{text}@data\n0,1,2")).notes[1]


@pytest.mark.parametrize(
    ("typed", "labels"),
    [("-6", -6), ("a, b c", ["a", "b c"]), ("tags", "tags"), ("x,y.xml", "x,y.xml"), (None, None)],
)
def test_a_typed_label_choice(typed, labels):
    assert parse_labels(typed) == labels


def test_attribute_weights_are_ignored_with_a_note(write):
    columns = ["a {0,1} {2}", "b {0,1}", "c {u,v} {0.5}", "d numeric {3}", "e {w}"]
    text = "@relation r\n" + "".join(f"@attribute {column}\n" for column in columns)
    data = load_dataset(write("a.arff", text + "@data\n0,1,v,2,w\n1,0,u,3,w"), 2)
    assert data.X.tolist() == [[1, 2, 1], [0, 3, 1]]
    assert "weights in a.arff, from line 2 on, were ignored" in data.notes[0]


@pytest.mark.parametrize(
    ("encoding", "name"), [("Shift_JIS", "音楽"), ("EUC-KR", "음악"), ("KOI8-R", "звук")]
)
def test_an_xml_list_is_read_in_any_encoding_that_it_declares(write, encoding, name):
    xml = f"<?xml version='1.0' encoding = '{encoding}'?>" + XML.replace('"a"', f'"{name}"')
    write("a.xml", xml.encode(encoding))
    assert load_dataset(write("a.csv", f"x,{name},b\n1,0,1")).label_names == [name, "b"]
