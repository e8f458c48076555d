"""Experiment files. Versions 2 to 4 only added keys, and version 5 changed defaults."""

import re
from collections.abc import Mapping
from typing import Any

from mlcore.upgrades.reading import old_reading

VERSION = 5

_SUFFIXES = "arff|csv|tsv|xlsx|json|jsonl|ndjson|parquet|mat|npz|npy|svm|libsvm|txt"
_DATA_FILE = re.compile(rf"(?i).+\.({_SUFFIXES}|train|valid|test)(\.(gz|bz2|xz))?")


def upgraded_experiment(table: Mapping[str, Any]) -> Mapping[str, Any]:
    """A file's keys, with the defaults of its version written out. Mistakes are left as they are.

    A file that states no version has the newest.
    """
    version = table.get("version")
    if type(version) is not int or version >= VERSION:
        return table
    table = {**table, "version": VERSION, "convention": "mulan", "hierarchy": False}
    if not table.keys() & {"folds", "repeats"} and not table.get("given_test"):
        table["folds"] = 5
    datasets, methods = table.get("datasets"), table.get("methods")
    if not isinstance(datasets, list) or not isinstance(methods, list):
        return table
    table["datasets"] = datasets = [_with_its_reading(entry) for entry in datasets]
    # Copies of a row were not kept together, with or without groups.
    if table.get("split_by") in (None, "group"):
        has_column = "split_by" in table or any(map(_has_group_or_time, datasets))
        table["split_by"] = "column" if has_column else "row"
    elif table["split_by"] == "time":
        table["split_by"] = "time-column"
    table["methods"] = [_without_idle_hierarchy(entry) for entry in methods]
    return table


def _with_its_reading(entry: Any) -> Any:
    if isinstance(entry, str):
        entry = {"path" if _DATA_FILE.fullmatch(entry) else "name": entry}
    if not isinstance(entry, dict):
        return entry
    return old_reading(entry)


def _has_group_or_time(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    roles = entry.get("columns")
    is_named = isinstance(roles, dict) and any(role in ("group", "time") for role in roles.values())
    return is_named or entry.get("name") == "tickets"


def _without_idle_hierarchy(entry: Any) -> Any:
    """It would now change the method's name."""
    if isinstance(entry, dict) and entry.get("hierarchy") is False:
        return {key: value for key, value in entry.items() if key != "hierarchy"}
    return entry
