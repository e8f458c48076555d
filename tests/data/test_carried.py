"""Predictions can be joined to the rows that they are for."""

import io

import pandas as pd
import pytest

from mlcore import load_dataset
from mlcore.data.loading import load_rows
from mlcore.data.writing import table_bytes

TRAIN = "ticket_no,batch,km,a,b\n17,01,1.5,0,1\n4,02,2.5,1,0\n9,02,7,1,1"
IDS = ["12345e67", "-77", "1.10", "=1+1", "007", "#N/A", "9007199254740993"]


@pytest.mark.parametrize("ignore", [["batch"], ["batch", "ticket_no"]])
def test_keys_and_ignored_columns_are_carried_as_written(write, ignore):
    data = load_dataset(write("t.csv", TRAIN), -2, ignore=ignore)
    rows = load_rows(
        write("n.csv", "km,batch,ticket_no\n3,1.10,0042\n4,-77,7"), data.schema, data.columns
    )
    carried = {name: list(values) for name, values in rows.carried.items()}
    assert carried == {"batch": ["1.10", "-77"], "ticket_no": ["0042", "7"]}
    held_out = {name: list(values) for name, values in data.take([1]).carried.items()}
    assert (held_out, data.identifiers) == ({"ticket_no": ["4"], "batch": ["02"]}, {})


def test_a_frames_keys_keep_their_dtype(write):
    data = load_dataset(write("t.csv", TRAIN), -2, ignore="batch")
    new = pd.DataFrame({"ticket_no": [2**60 + 1, 5], "km": [1.0, 2.0], "note": [" a ", None]})
    carried = pd.DataFrame(load_rows(new, data.schema, data.columns).carried)
    pd.testing.assert_frame_equal(carried, new.drop(columns="km"))


@pytest.mark.parametrize("suffix", [".parquet", ".XLSX"])
def test_an_exact_file_gives_its_text_back(suffix):
    frame = pd.DataFrame({"=id": IDS, "long": 2**60 + 1, "score": 0.25, "any": [1, *"abcdef"]})
    content = io.BytesIO(table_bytes(frame, suffix))
    if suffix == ".parquet":
        read = pd.read_parquet(content)
    else:
        read = pd.read_excel(content, dtype=object, na_filter=False)
    assert read.astype(str).to_dict("list") == frame.astype(str).to_dict("list")
    assert read["score"].tolist() == [0.25] * len(IDS)


def test_any_other_suffix_gives_guarded_csv_and_a_sheet_cuts_nothing():
    assert table_bytes(pd.DataFrame({"id": ["-77", "-x"]}), ".txt") == b"id\r\n-77\r\n'-x\r\n"
    for text in ("x" * 40_000, "a\x01"):
        with pytest.raises(ValueError, match="as Parquet"):
            table_bytes(pd.DataFrame({"id": [text]}), ".xlsx")
