"""Promise 1: a program written against a release keeps working. ``released.json`` only grows."""

import inspect
import json
import re
from pathlib import Path

import pytest

import mlcore
from mlcore.cli import main
from mlcore.methods.registry import METHODS

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_released_flag_is_still_offered(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    offered = re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE)
    assert set(RELEASED["flags"][command]) <= set(offered)


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_every_released_argument_keeps_its_name_place_and_default(name):
    released = RELEASED["calls"][name]
    now = inspect.signature(getattr(mlcore, name)).parameters
    assert name in mlcore.__all__
    assert list(now)[: len(released["positional"])] == released["positional"]
    defaults = {argument: now[argument].default for argument in released["defaults"]}
    assert json.loads(json.dumps(defaults)) == released["defaults"]


@pytest.mark.parametrize("name", RELEASED["methods"])
def test_every_released_method_keeps_its_name_and_parameters(name):
    assert set(RELEASED["methods"][name]) <= {p.name for p in METHODS[name].parameters}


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
