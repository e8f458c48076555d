"""Promise 1: a program that follows the user docs keeps working. See also test_docs.py."""

import pytest

import mlcore


def test_a_data_set_keeps_its_attributes(tmp_path):
    file = tmp_path / "walks.csv"
    file.write_text("id,km,ground,a,b\nw1,2,rock,1,0\nw2,,sand,0,1\nw3,4,rock,1,1\nw4,1,mud,0,0\n")
    data = mlcore.load_dataset(file, ["a", "b"])
    assert data.feature_names == ["km", "ground=mud", "ground=rock", "ground=sand"]
    assert data.X[2].tolist() == [4, 0, 1, 0]
    assert data.identifiers["id"].tolist() == ["w1", "w2", "w3", "w4"]
    assert (data.label_names, data.Y[0].tolist(), data.n_train) == (["a", "b"], [1, 0], None)
    with pytest.raises(mlcore.DatasetError):
        mlcore.load_dataset(file, ["absent"])
