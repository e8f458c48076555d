"""Models saved by earlier releases. If one fails, mend the code; never write the sample again."""

import json
import re
import zipfile
from dataclasses import fields

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcore import load_model
from mlcore.data.columns.schema import Notation, Schema
from mlcore.models.parts import trusted_types
from tests.real_data import ROOT

SAMPLES = sorted((ROOT / "tests" / "formats").glob("model-*/*.mlcore"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_gives_its_stored_predictions(path, tmp_path):
    rows = path.with_name("rows.arff" if path.stem.startswith("sparse") else "rows.csv")
    load_model(path).predict(rows, out=tmp_path / "now.csv")
    now, then = (
        pd.read_csv(file, dtype={"id": str})
        for file in (tmp_path / "now.csv", path.with_suffix(".csv"))
    )
    assert_frame_equal(now, then, atol=1e-6)


def test_every_class_that_a_file_can_hold_is_in_a_sample():
    held = set()
    for path in SAMPLES:
        with zipfile.ZipFile(path) as archive:
            held.update(re.findall(r'"type": "(.+?)"', archive.read("model.json").decode()))
    assert set(trusted_types()) - held == set()


def test_every_key_that_a_schema_can_hold_is_in_a_sample():
    schemas = []
    for path in SAMPLES:
        with zipfile.ZipFile(path) as archive:
            schemas.append(json.loads(archive.read("model.json"))["schema"])
    held = {key for schema in schemas for key in schema.get("notation", {})}
    held.update(*schemas)
    assert {own.name for own in fields(Schema) + fields(Notation)} - held == set()
