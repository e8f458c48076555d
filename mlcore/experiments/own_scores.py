"""A method that runs elsewhere: the splits that it is given, and the scores that it hands in."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers
from mlcore.data.columns.cells import match_names
from mlcore.data.columns.numbers import parse_number, plain_numbers, proven_marks
from mlcore.data.dataset import Dataset
from mlcore.data.formats.reading import read_sheet
from mlcore.data.formats.sheet import Sheet
from mlcore.data.formats.source import Source
from mlcore.data.saving import mulan_arff, mulan_xml
from mlcore.data.writing import spreadsheet_csv
from mlcore.evaluation.metrics import FURTHER_METRICS, all_metrics
from mlcore.evaluation.splits import Protocol, Split
from mlcore.evaluation.thresholds import Thresholds
from mlcore.experiments.experiment import Experiment
from mlcore.experiments.results import KEY_COLUMNS, Results
from mlcore.upgrades.scores import VERSION, upgraded_scores
from mlcore.wording import counted, listing, quoted

_KEYS = ("dataset", "split", "row")

# The metrics of each split, by all that decides its rows: (data's hash, protocol, seed, number).
Measured = dict[tuple[str | None, Protocol, int, int], Mapping[str, float]]


@dataclass(frozen=True)
class Task:
    """One data set of an experiment, with the splits that the experiment uses."""

    data: Dataset
    splits: Sequence[Split]

    @property
    def score_columns(self) -> list[str]:
        return [f"label {n}" if n.lower() in _KEYS else n for n in self.data.label_names]


def tasks(experiment: Experiment, datasets: Sequence[Dataset]) -> list[Task]:
    """For those of the experiment's data sets that are among ``datasets``."""
    used = {entry.sha256: entry.splits for entry in experiment.datasets}
    return [
        Task(data, experiment.protocol.splits(data, experiment.seed)[: used[data.fingerprint]])
        for data in datasets
        if data.fingerprint in used
    ]


def file_stem(number: int, data: Dataset) -> str:
    """A distinct and harmless file name for the data set."""
    return f"{number}-{re.sub(r'[^A-Za-z0-9]+', '-', data.name)[:40]}".strip("-")


def split_files(tasks: Sequence[Task]) -> dict[str, bytes]:
    """For each data set: its rows, each row's role in each split, and a table for the scores."""
    files: dict[str, bytes] = {}
    for number, task in enumerate(tasks, 1):
        data, stem = task.data, file_stem(number, task.data)
        roles = pd.concat(
            pd.DataFrame({"dataset": data.name, "split": at, "row": rows, "role": role})
            for at, split in enumerate(task.splits)
            for role, rows in zip(("train", "test"), split, strict=True)
        )
        blank = roles[roles["role"] == "test"][list(_KEYS)]
        files |= {
            f"{stem}.arff": mulan_arff(data),
            f"{stem}.xml": mulan_xml(data),
            f"{stem}-splits.csv": spreadsheet_csv(roles),
            f"{stem}-scores.csv": spreadsheet_csv(
                blank.reindex(columns=[*_KEYS, *task.score_columns])
            ),
        }
    return files


def measure_scores(
    files: Sequence[Source], experiment: Experiment, tasks: Sequence[Task], cutoff: float
) -> tuple[Measured, list[str]]:
    """The metrics of each split in the files, and notes on how they were read."""
    measured: Measured = {}
    notes: list[str] = []
    for file in files:
        table = read_sheet(file)
        notes += table.notes
        for task, lines in _by_dataset(table, tasks):
            splits, rows = (_numbers(table, key, lines) for key in _KEYS[1:])
            scores = np.column_stack([_numbers(table, n, lines) for n in task.score_columns])
            thresholds = Thresholds(np.full(task.data.n_labels, cutoff), strict=True)
            # From the last, which shows at once if they were counted from 1.
            for number in np.unique(splits)[::-1]:
                order = _test_order(table, task, number, rows[splits == number])
                key = _key(task.data.fingerprint, experiment, int(number))
                if key in measured:
                    raise ValueError(
                        f"Split {number:g} of {task.data.name} is in two files. Leave one out."
                    )
                own = scores[splits == number][order]
                truth = task.data.Y[task.splits[int(number)].test]
                measured[key] = all_metrics(
                    truth,
                    thresholds.apply(own),
                    own,
                    FURTHER_METRICS,
                    experiment.protocol.convention,
                )
    return measured, notes


def measured_file(measured: Measured) -> bytes:
    """As JSON, for the store of brought files."""
    splits = [
        {
            "sha256": data,
            "protocol": _fields(protocol),
            "seed": seed,
            "split": at,
            "metrics": values,
        }
        for (data, protocol, seed, at), values in measured.items()
    ]
    return json.dumps({"version": VERSION, "splits": splits}).encode()


def _fields(protocol: Protocol) -> dict[str, object]:
    """Without ``rounds``: a split's number tells its round, and more rounds keep the earlier."""
    return {name: value for name, value in asdict(protocol).items() if name != "rounds"}


def read_measured(content: bytes) -> Measured:
    return {
        (one["sha256"], Protocol(**one["protocol"]), one["seed"], one["split"]): one["metrics"]
        for one in upgraded_scores(json.loads(content))["splits"]
    }


def with_scores(results: Results, name: str, measured: Measured) -> Results:
    """The results with one more method, on those of their splits that it was measured on."""
    experiment, names = results.experiment, results.datasets["dataset"]
    rows = [
        (dataset, name, number, metric, measured[key].get(metric, np.nan))
        for entry, dataset in zip(experiment.datasets, names, strict=True)
        for number in range(experiment.protocol.n_splits)[: entry.splits]
        if (key := _key(entry.sha256, experiment, number)) in measured
        for metric in experiment.metrics
    ]
    if not rows:
        return results
    added = pd.DataFrame(rows, columns=[*KEY_COLUMNS, "value"])
    origin = [*results.notes.get("origin", ()), f"{name} was run elsewhere, and its scores given."]
    values = pd.concat([results.values, added], ignore_index=True)
    return replace(results, values=values, notes={**results.notes, "origin": origin})


def _key(
    sha256: str | None, experiment: Experiment, number: int
) -> tuple[str | None, Protocol, int, int]:
    return sha256, replace(experiment.protocol, rounds=1), experiment.seed, number


def _by_dataset(table: Sheet, tasks: Sequence[Task]) -> list[tuple[Task, np.ndarray]]:
    """Each task that the table has scores for, with a mask of its lines."""
    if len(tasks) == 1 and not match_names(table.names, ["dataset"]):
        return [(tasks[0], np.ones(table.n_rows, dtype=bool))]
    column, known = _column(table, "dataset"), {task.data.name: task for task in tasks}
    names = table.texts(column).to_numpy()
    if (unknown := ~np.isin(names, list(known))).any():
        raise table.fault(column, unknown, f"is none of the data sets here: {listing(known)}.")
    return [(known[name], names == name) for name in dict.fromkeys(names)]


def _column(table: Sheet, name: str) -> str:
    if found := match_names(table.names, [name]):
        return found[name]
    raise ValueError(
        f"{table.file} has no column {quoted(name)}. It needs dataset, split, row and a column for "
        "each label, as in the scores files that come with the splits."
    )


def _numbers(table: Sheet, name: str, lines: np.ndarray) -> Floats:
    column = _column(table, name)
    numbers = plain_numbers(table.column(column))
    if numbers is None:
        texts = table.texts(column)
        mark = min(proven_marks(texts.iloc[:1000]) or {table.decimal or "."})
        numbers = np.array([parse_number(text, mark) for text in texts], float)
    bad = lines & ~np.isfinite(numbers)
    if bad.any():
        raise table.fault(column, bad, "is not a number. Write one such as 0.25 in every cell.")
    return numbers[lines]


def _test_order(table: Sheet, task: Task, number: float, rows: Floats) -> Integers:
    """What puts ``rows`` in the order of the split's test rows, which they must be."""
    if number not in range(len(task.splits)):
        raise ValueError(
            f"{table.file} has split {number:g}, but those of {task.data.name} are numbered from 0 "
            f"to {len(task.splits) - 1}."
        )
    order, test = np.argsort(rows), task.splits[int(number)].test
    if not np.array_equal(rows[order], test):
        missing = len(np.setdiff1d(test, rows))
        raise ValueError(
            f"{table.file} does not hold the test rows of split {number:g} of {task.data.name}: it "
            f"lacks {counted(missing, 'row')}, and has {len(rows) - len(test) + missing:,} that "
            "are repeated or not test rows. Rows count from 0. If the seed or the protocol has "
            "changed, download the splits again."
        )
    return order
