import pytest

from mlcore import load_dataset


@pytest.fixture
def load(tmp_path):
    def load(rows, labels, **options):
        (tmp_path / "walks.csv").write_text(rows)
        (tmp_path / "marks.csv").write_text(labels)
        return load_dataset(tmp_path / "walks.csv", tmp_path / "marks.csv", **options)

    return load


def test_what_comes_with_the_labels_is_learned_from_only_if_asked(load):
    files = "id,km\n1,2.5\n2,7\n3,4\n", "id,tags,count\n3,hill;lake,2\n1,hill,1\n2,a;hill;lake,3\n"
    data = load(*files)
    assert data.feature_names == ["km"]
    assert any("“count”. It came with the labels" in note for note in data.notes)
    assert load(*files, columns={"count": "number"}).X[:, 1].tolist() == [1, 3, 2]


def test_a_label_that_both_files_have_is_named(load):
    data = load("id,km,a\n1,2.5,0\n2,7,1\n3,4,1\n", "id,a,b,c\n1,0,1,0\n2,1,0,1\n3,1,1,1\n")
    assert any("has them too: “a”" in note for note in data.notes)
