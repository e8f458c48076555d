"""An ``Experiment`` as the text of a file that reads back the same."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from mlcore.evaluation.splits import Protocol
from mlcore.experiments.experiment import DataEntry, Experiment, MethodEntry
from mlcore.experiments.file_reading import FORMAT_VERSION

HEADER = "# Written by Multi-Label Lab. To replay: mlcore run experiment.toml --out NEW_FOLDER\n"


def experiment_text(experiment: Experiment, folder: Path = Path()) -> str:
    """For a file in ``folder``, from which its paths start."""
    table = {
        "version": FORMAT_VERSION,
        "title": experiment.title,
        "description": experiment.description,
        **_protocol_keys(experiment.protocol),
        "seed": experiment.seed,
        "threshold_rule": experiment.threshold_rule,
        "metrics": experiment.metrics,
        "datasets": [_entry_keys(entry, folder) for entry in experiment.datasets],
        "methods": [_entry_keys(entry, folder) for entry in experiment.methods],
        "versions": experiment.versions,
    }
    return HEADER + tomli_w.dumps(_given(table))


def _protocol_keys(protocol: Protocol) -> dict[str, Any]:
    if protocol.kind == "given":
        return {"given_test": True}
    share = protocol.test_share if protocol.kind == "repeats" else None
    return {protocol.kind: protocol.count, "test_share": share, "stratified": protocol.stratified}


def _entry_keys(entry: DataEntry | MethodEntry, folder: Path) -> dict[str, Any]:
    return {
        key: _relative(value, folder) if isinstance(value, Path) else value
        for key, value in _given(vars(entry)).items()
    }


def _given(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value or type(value) in (int, float)}


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    # On Windows no relative path leads to another drive.
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
