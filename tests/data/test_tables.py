import io
import zipfile

import numpy as np
import openpyxl
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.labels.choice import LabelsNeeded


def with_column(write, cells, separator=",", name="x"):
    """Load a table of one column of these cells, beside another feature and two labels."""
    rows = [[name, "other", "a", "b"], *([f'"{cell}"', "7", "0", "1"] for cell in cells)]
    return load_dataset(write("t.csv", "\n".join(map(separator.join, rows))), ["a", "b"])


@pytest.mark.parametrize(
    ("cells", "separator", "numbers", "said"),
    [
        (["1,250.5", "3"], ",", [1250.5, 3], "thousands"),
        (["1.250,5", "2.000"], ";", [1250.5, 2000], "decimal marks"),
        (["1,250", "2,500"], ";", [1.25, 2.5], "decimal marks"),
        (["1,250", "2,500"], ",", [1250, 2500], "thousands"),
        (["1.250", "2.500"], "\t", [1.25, 2.5], ""),
        (["1 250,5", "−2"], "\t", [1250.5, -2], "decimal marks"),
        (["50%", "7.5 %"], ",", [0.5, 0.075], "percentages"),
        (["$3", "(4)", "-€5"], ",", [3, -4, -5], ""),
        (["1", "-", "NA", "?", "", "#DIV/0!"], ",", [1, *[np.nan] * 5], "5 feature values"),
        (["Yes", "NO", "true"], ",", [1, 0, 1], ""),
    ],
)
def test_numbers_as_people_write_them(write, cells, separator, numbers, said):
    data = with_column(write, cells, separator)
    np.testing.assert_allclose(data.X[:, 0], numbers)
    assert said in " ".join(data.notes)


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["1,250", "2,500"], "\t", "line 2: “1,250” in the column “x” is unclear"),
        (["1.250", "2.500"], ";", "line 2: “1.250” in the column “x” is unclear"),
        (["1.5", "2,5"], ";", "is unclear"),
        (
            ["1.5", "2", "3", "4", "about 5"],
            ",",
            "line 6: “about 5” in the column “x” is not a num",
        ),
        (["1", "2", "1_0"], ",", "line 4: “1_0”"),
    ],
)
def test_a_doubtful_number_is_refused_not_guessed(write, cells, separator, message):
    with pytest.raises(DatasetError, match=message):
        with_column(write, cells, separator)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("", ["0", "0", "1"]),
        ("Unnamed: 0", ["0", "1", "2"]),
        ("patient_id", ["007", "012", "031"]),
        ("ID", ["1", "2", "3", "3"]),
        ("title", list("pqrst")),
        ("day", ["2024-03-01", "2024-03-01", "01/04/2024"]),
    ],
)
def test_an_identifier_is_carried_as_typed_and_is_no_feature(write, name, cells):
    data = with_column(write, cells, name=name)
    assert data.feature_names == ["other"]
    assert [list(values) for values in data.identifiers.values()] == [cells]
    assert list(*data.take(np.array([2, 0])).identifiers.values()) == [cells[0], cells[2]]


@pytest.mark.parametrize(
    ("name", "cells", "features"),
    [
        ("age", ["31", "45", "27", "60", "18"], ["age"]),
        ("id", ["0", "1", "0", "0", "2", "0"], ["id"]),
        ("shop_id", ["1", "2", "3", "3"], ["shop_id"]),
        ("kids", ["1", "2", "3+", "1", "3+"], ["kids=1", "kids=2", "kids=3+"]),
    ],
)
def test_a_real_feature_is_not_taken_for_an_identifier(write, name, cells, features):
    assert with_column(write, cells, name=name).feature_names == [*features, "other"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Survey, spring, 2024 edition\n\nx,y,a,b\n1,2,0,1\n3,4,1,0\n", "above line 3"),
        ("Survey\n\n,x,y,a,b\n0,1,2,0,1\n1,3,4,1,0\n", "above line 3"),
        ("x,y,a,b\n-,-,,\n1,2,0,1\n3,4,1,0\n", "1 line under the header"),
        ('"x""",y,a,b\n1,2,0,1\n"x""",y,a,b\n3,4,1,0\n', "header again"),
        ("sep=;\nx;y;a;b\n1;2;0;1\n3;4;1;0\n", "above line 2"),
        ("# made by hand\nx,y,a,b\n1,2,0,1\n# more\n3,4,1,0\n", "first on line 4"),
        ("x,y,a,b\n1,2,0,1\nx,y,a,b\n3,4,1,0\n", "header again"),
        ("x,y,a,b\n1,2,0,1\n3,4,1,0\nTotal,6,1,1\n", "a total"),
        ("1,2,0,1\n3,4,1,0\n", "no header"),
        ("0,1,2,3\n1,2,0,1\n3,4,1,0\n", "taken as the header"),
        ('"x" "y" "a" "b"\n"1" 1 2 0 1\n"2" 3 4 1 0\n', "tells the rows apart"),
        ("x,y,a,b,\n1,2,0,1,\n3,4,1,0,\n", ""),
        ("x,y,a,b\n1,2,-1,1\n3,4,1,-1\n", "-1 was read as no"),
        ("x,y,a,b\n1,2,,x\n3,4,1,\n", "empty cell was read as no"),
        ("x,y,a,b\n1,2,0,1\n5,6,,\n3,4,1,0\n7,8,?,NA", "No label is known in 2 rows"),
    ],
)
def test_what_surrounds_the_rows_changes_nothing_but_the_notes(write, text, said):
    data = load_dataset(write("t.csv", text), -2)
    assert (data.X.tolist(), data.Y.tolist()) == ([[1, 2], [3, 4]], [[0, 1], [1, 0]])
    assert said in " ".join(data.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,a,b\n1,0,1\n2,maybe,1", "line 3: “maybe” in the column “a” is neither yes nor no"),
        ("x,a,b\n1,0,1\n2,-1,1", "line 3: “-1”"),
        ("x,a,b\n1,0,1\n2,0.5,1", "line 3: “0.5”"),
        ('x,a,b\n"1\n",0,1\n2,1\n3,0,0', "line 4: found 2 cells"),
        ("x,a,b\n1,0,1\n2,5,1,0\n3,0,0", "line 3: found 4 cells"),
        ('x,a,b\n1,0,1\n2,0,"1\n3,0,0', "line 3: a quote is never closed"),
        ("id,a,b\np,0,1\nq,0,1\nr,1,1", "no feature left"),
        ("", "is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or password-protected Excel"),
        (b"x,a,b\n1,0,1\n2,\0,1", "a zero byte"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(write, content, message):
    with pytest.raises(DatasetError, match=message):
        load_dataset(write("t.csv", content), -2)


def test_an_ignored_column_may_hold_anything(write):
    path = write("t.csv", "x,y,a,b\n1,1.5,0,1\n2,oops,1,0\n3,2.5,1,1")
    data = load_dataset(path, -2, ignore=["y"])
    assert (data.feature_names, data.roles["y"], data.notes) == (["x"], "ignore", [])


@pytest.mark.parametrize(
    ("cells", "tags", "Y"),
    [
        (["b a", "a", ""], ["a", "b"], [[1, 1], [1, 0], [0, 0]]),
        (["steep climb", "old town"], ["old town", "steep climb"], [[0, 1], [1, 0]]),
        (["a b;c", "a\N{NO-BREAK SPACE}b", "?"], ["a b", "c"], [[1, 1], [1, 0]]),
        (["['x, y', 'z']", "[]", "[z]"], ["x, y", "z"], [[1, 1], [0, 0], [0, 1]]),
        (["1,5", "5", "1"], ["1", "5"], [[1, 1], [0, 1], [1, 0]]),
    ],
)
def test_a_column_of_tags(write, cells, tags, Y):
    path = write("t.csv", "x,tags\n" + "".join(f'2.5,"{cell}"\n' for cell in cells))
    data = load_dataset(path, "tags")
    assert (data.label_names, data.Y.tolist()) == (tags, Y)
    assert not any("decimal" in note for note in data.notes)
    with pytest.raises(LabelsNeeded, match="“tags” looks like tags"):
        load_dataset(path)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("xééz", "utf-8"), ("Größe", "cp1252"), ("天气预报", "gb18030"), ("łąka", "utf-16")],
)
def test_the_usual_encodings_need_no_naming(write, name, encoding):
    data = load_dataset(write("t.csv", f"{name},a,b\n1,0,1\n2,1,0".encode(encoding)), -2)
    assert data.feature_names == [name]
    assert (encoding in " ".join(data.notes)) == (encoding != "utf-8")


def test_another_encoding_can_be_named(write):
    path = write("t.csv", "цена,a,b\n1,0,1".encode("cp1251"))
    assert load_dataset(path, -2, encoding="cp1251").feature_names == ["цена"]
    for wrong, message in (("utf-8", "is not utf-8 text"), ("hex", "Give a text encoding")):
        with pytest.raises(DatasetError, match=message):
            load_dataset(path, -2, encoding=wrong)


def test_a_workbook_is_read_from_its_first_sheet_with_a_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Rows")
    for row in (["x", "tags"], [1.125, "a;b"], [2.375], [3, "b"]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    data = load_dataset(tmp_path / "t.xlsx", "tags")
    assert (data.X.tolist(), data.Y.tolist()) == ([[1.125], [2.375], [3]], [[1, 1], [0, 0], [0, 1]])
    assert data.notes[0] == "From t.xlsx, “Rows” was read, not “Sheet”."


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_a_zip_is_read_in_place_whatever_its_files_are_called(write, tmp_path):
    files = {
        "../../up/set-train.csv": "x,a,b\n1,0,1\n2,1,0",
        "/set-test.csv": "x,a,b\n3,1,1",
        "set.csv": "x,a,b\n1,0,1\n2,1,0\n3,1,1",
        "in\\set.xml": '<labels><label name="b"/><label name="a"/></labels>',
        "__MACOSX/._set.csv": "\0",
        "README": "About",
    }
    path = write("deep/er/pack.zip", zipped(files))
    data = load_dataset(path)
    assert (data.name, data.n_train, data.X.ravel().tolist()) == ("set", 2, [1, 2, 3])
    assert "not needed: “set.csv”" in data.notes[0]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_a_zip_of_unrelated_files_is_refused(write):
    with pytest.raises(DatasetError, match=r"several data files: “one.csv”, “two.csv”"):
        load_dataset(write("pack.zip", zipped({"one.csv": "", "two.csv": ""})))


@pytest.mark.parametrize("cell", ["w" * 140_000, "so many words " * 75_000], ids=["word", "words"])
def test_a_long_cell_is_read_whole(write, cell):
    rows = "".join(f"{n % 2},note {n},0,1\n" for n in range(5))
    data = load_dataset(write("t.csv", f'x,text,a,b\n3,"{cell}.",1,0\n{rows}'), -2)
    assert (data.feature_names, data.identifiers["text"][0]) == (["x"], f"{cell}.")


def test_an_index_may_stand_before_one_that_was_saved_earlier(write):
    data = load_dataset(write("t.csv", ",(index),x,a,b\n0,7,1.5,0,1\n1,9,3,1,0"), -2)
    assert list(data.roles) == ["(index)", "(index) 2", "x", "a", "b"]


def test_decimal_commas_are_no_separator_though_the_title_and_a_name_have_one_too(write):
    content = "Walks, spring\nlength, km;a;b\n1,5;0;1\n2,5;1;0\n3,25;1;1\n"
    assert load_dataset(write("t.csv", content), -2).X.ravel().tolist() == [1.5, 2.5, 3.25]
    for rows in ("1,2;3\n2,3;4\n3,2;4", "p,2;3\nq,3;4\np,2;4"):
        assert load_dataset(write("t.csv", f"x,tags\n{rows}"), "tags").label_names == [*"234"]
