"""Holding a run folder's numbers against those that a new fit of its experiment gives."""

import io
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import DATASETS_FILE, VALUES_FILE, folder_files, folder_record
from mlcore.reports.export import table_files
from mlcore.reports.folder import SCORES_FILE, scores_files

# Another processor may sum in another order.
_ROUNDING = 1e-9
_NEEDED = (VALUES_FILE, DATASETS_FILE)
# The columns that tell a row from the others, where a file has them.
_KEYS = ("dataset", "method", "first", "second", "split", "row", "metric")
_TABLE_BODY = re.compile(r"\\toprule(.*?)\\bottomrule", re.S)


def check_against(folder: Path, replay: Results) -> tuple[int, list[str]]:
    """How many files were compared, and the differences that fail the folder.

    Only numbers are compared, so a caption may be reworded. Nothing is written.
    """
    written = folder_files(replay, folder)
    files = {name: written[name] for name in _NEEDED} | table_files(replay)
    if any(folder.glob(SCORES_FILE.format("*"))):
        files |= scores_files(replay)
    kept = {name: (folder / name).read_bytes() for name in files if (folder / name).is_file()}
    differences = [f"{name} is missing." for name in _NEEDED if name not in kept]
    try:
        folder_record(folder).check({name: kept[name] for name in _NEEDED if name in kept})
    except ValueError as error:
        differences.append(str(error))
    for name, content in kept.items():
        compare = _in_csv if name.endswith(".csv") else _in_latex
        differences += [f"{name}, {difference}" for difference in compare(content, files[name])]
    return len(kept), differences


def _in_csv(kept: bytes, new: bytes) -> list[str]:
    try:
        old, now = _keyed(kept), _keyed(new)
    except ValueError as error:
        return [f"it cannot be read: {str(error).strip()}."]
    found = [f"{key[0]}: only the folder has this row." for key in old.index.difference(now.index)]
    found += [
        f"{key[0]}: only the new fit has this row." for key in now.index.difference(old.index)
    ]
    both = now.index.intersection(old.index)
    for column in now.columns:
        is_now = _numbers(now.loc[both, column])
        if np.isnan(is_now).all():
            continue
        if column not in old:
            found.append(f"the column {column} is missing.")
            continue
        was = _numbers(old.loc[both, column])
        is_same = np.isclose(was, is_now, rtol=_ROUNDING, atol=1e-12, equal_nan=True)
        found += [
            f"{key[0]}, {column}: the folder has {old.at[key, column] or 'nothing'}, "
            f"and the new fit gives {now.at[key, column] or 'nothing'}"
            for key in both[~is_same]
        ]
    return found


def _keyed(content: bytes) -> pd.DataFrame:
    """Its other cells as text, by the row's keys and by how many rows before it have the same."""
    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    keys = [key for key in _KEYS if key in table]
    names = pd.Series([" / ".join(filter(None, row)) for row in table[keys].to_numpy()], dtype=str)
    return table.drop(columns=keys).set_index([names, names.groupby(names).cumcount()])


def _numbers(cells: pd.Series) -> np.ndarray:
    return pd.to_numeric(cells.str.lstrip("'"), errors="coerce").to_numpy(dtype=float)


def _in_latex(kept: bytes, new: bytes) -> list[str]:
    """A table may have been rearranged or cut, so each of its numbers is looked for anywhere."""
    old, now = (
        Counter(re.findall(r"\d+\.\d{2,}", " ".join(_TABLE_BODY.findall(text))))
        for text in (kept.decode(errors="replace"), new.decode())
    )
    return [f"the folder has {number}, which the new fit does not give" for number in old - now]
