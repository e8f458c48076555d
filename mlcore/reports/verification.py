"""Holding a run folder's files against those that a new fit of its experiment gives."""

import csv
import io
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import DATASETS_FILE, VALUES_FILE, folder_files
from mlcore.experiments.run_record import RECORD_FILE, read_record
from mlcore.reports.export import export_files
from mlcore.reports.folder import SCORES_FILE, TIMES_FILE, scores_files

# Another processor may sum in another order.
_ROUNDING = 1e-9
_KEYS = {VALUES_FILE: 4, DATASETS_FILE: 1}
_NUMBER = re.compile(r"(-?\d+(?:[.,]\d+)*)")
# Versions are told apart from the numbers, and a picture's numbers are in its CSV file.
_NOT_COMPARED = re.compile(r"Made with [^\n]*|<img [^>]*>|<pre>(?s:.*)</pre>")


@dataclass
class Findings:
    """``differences`` fail the folder, and ``remarks`` say what could not be checked."""

    files: int = 0
    differences: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def check_against(folder: Path, replay: Results) -> Findings:
    """Nothing is written."""
    findings, record = Findings(), folder / RECORD_FILE
    if record.is_file():
        kept = {name: (folder / name).read_bytes() for name in _KEYS if (folder / name).is_file()}
        try:
            # The captions quote the notes, which tell of the first run's machine and files.
            replay = replace(replay, notes=read_record(record.read_bytes(), {}))
            read_record(record.read_bytes(), kept)
        except ValueError as error:
            findings.differences.append(str(error))
    if record.is_file() or RECORD_FILE in (folder / "experiment.toml").read_text(
        "utf-8", "replace"
    ):
        files = export_files(replay, folder, pictures=False)
    else:
        files = folder_files(replay, folder)
        findings.remarks.append("The first release wrote this folder. Its tables are not checked.")
    if any(folder.glob(SCORES_FILE.format("*"))):
        files |= scores_files(replay)
    compared = {
        n: c for n, c in files.items() if n.endswith((".csv", ".md", ".tex", ".html", ".txt"))
    }
    absent = [name for name in compared if not (folder / name).is_file()]
    for name, content in compared.items():
        if name not in absent:
            findings.files += 1
            findings.differences += _differences(name, (folder / name).read_bytes(), content)
    findings.differences += [f"{name} is missing." for name in absent if name in _KEYS]
    if absent:
        findings.remarks.append(f"Not in the folder, and so not checked: {', '.join(absent)}.")
    if (folder / TIMES_FILE).is_file():
        findings.remarks.append(f"{TIMES_FILE} is not checked, as times belong to one machine.")
    return findings


def _differences(name: str, kept: bytes, new: bytes) -> list[str]:
    old_text, new_text = (text.decode("utf-8-sig", "replace") for text in (kept, new))
    if not name.endswith(".csv"):
        return [f"{name}, {found}" for found in _in_text(old_text, new_text)]
    try:
        tables = [_rows(text, _KEYS.get(name, 0)) for text in (old_text, new_text)]
    except csv.Error as error:
        return [f"{name} cannot be read: {error}."]
    return [f"{name}, {found}" for found in _in_table(*tables)]


def _rows(text: str, n_keys: int) -> dict[str, list[str]]:
    """By their first ``n_keys`` cells, or else by their line. The header comes first."""
    rows: dict[str, list[str]] = {}
    for line, row in enumerate(filter(None, csv.reader(io.StringIO(text, newline=""))), 1):
        key = " / ".join(row[:n_keys])
        rows[key if key and key not in rows else f"line {line}"] = row
    return rows


def _in_table(kept: Mapping[str, list[str]], new: Mapping[str, list[str]]) -> Iterator[str]:
    header = next(iter(new.values()), [])
    for key in {**kept, **new}:
        if key not in kept or key not in new:
            yield f"{key}: only the {'folder' if key in kept else 'new fit'} has this row."
            continue
        for column, old, now in zip_longest(header, kept[key], new[key], fillvalue=""):
            if not _is_same(old, now):
                yield f"{key}, {column}: {_told(old, now)}"


def _in_text(kept: str, new: str) -> Iterator[str]:
    old_lines, new_lines = (
        _NOT_COMPARED.sub("", text).rstrip().splitlines() for text in (kept, new)
    )
    for kind, start, end, new_start, new_end in SequenceMatcher(
        None, old_lines, new_lines
    ).get_opcodes():
        pairs = zip_longest(old_lines[start:end], new_lines[new_start:new_end], fillvalue="")
        for line, (old, now) in enumerate(pairs if kind != "equal" else (), start + 1):
            old_parts, new_parts = _NUMBER.split(old), _NUMBER.split(now)
            if len(old_parts) != len(new_parts):
                old_parts, new_parts = [old], [now]
            for was, is_now in zip(old_parts, new_parts, strict=True):
                if was.strip() != is_now.strip():
                    yield f"line {line}: {_told(was, is_now)}"


def _is_same(old: str, now: str) -> bool:
    try:
        return old == now or math.isclose(float(old), float(now), rel_tol=_ROUNDING, abs_tol=1e-12)
    except ValueError:
        return False


def _told(old: str, now: str) -> str:
    was, is_now = (text.strip()[:200] or "nothing" for text in (old, now))
    return f"the folder has {was}, and the new fit gives {is_now}"
