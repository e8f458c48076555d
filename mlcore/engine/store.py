"""Finished units and their metrics, in one SQLite file (docs/explanation/architecture.md)."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from mlcore.data.dataset import Dataset
from mlcore.engine.units import Trial, TrialResult, Unit, UnitResult
from mlcore.locations import home

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000_000
PUBLIC = ""

_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS results (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,      -- of a unit (its scores) or of a trial (its metrics)
    reader TEXT NOT NULL,   -- the visitor who may see it; empty for everyone
    maker TEXT NOT NULL,    -- the visitor who computed it, and may clear it
    data TEXT NOT NULL,     -- the data set's fingerprint
    notes TEXT NOT NULL,    -- a JSON list of sentences
    payload BLOB NOT NULL,  -- zlib of little-endian floats, rows x labels; or a JSON object
    UNIQUE (key, reader)
);
CREATE TABLE IF NOT EXISTS runs (
    visitor TEXT NOT NULL,  -- runs that were asked for and have not ended
    key TEXT NOT NULL,
    PRIMARY KEY (visitor, key)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class ResultStore:
    """The store as one visitor sees it.

    It never stops a run: when the file cannot be read or written, nothing is found or kept, and
    ``problem`` says why. Past ``max_bytes`` the oldest results go.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        visitor: str = PUBLIC,
        is_public: Callable[[Dataset], bool] = lambda data: False,
        max_bytes: int = MAX_BYTES,
    ) -> None:
        self.path = path or home() / "results.sqlite"
        self.visitor = visitor
        self.is_public = is_public
        self.max_bytes = max_bytes
        self.problem: str | None = None

    def finished(self, unit: Unit) -> UnitResult | None:
        for _, notes, payload in self._find([unit], "notes, payload"):
            shape = (len(unit.split.test) * (1 + unit.predicts), unit.data.n_labels)
            values = zlib.decompress(payload)
            width = len(values) // (shape[0] * shape[1])
            scores = np.frombuffer(values, f"<f{width}").reshape(shape).astype(np.float64)
            scores, predicted = np.split(scores, [len(unit.split.test)])
            labels = predicted.astype(np.int8) if unit.predicts else None
            return UnitResult(unit.key, scores, None, tuple(json.loads(notes)), labels)
        return None

    def stored(self, units: Sequence[Unit]) -> set[str]:
        """The keys of those units that have scores here."""
        return {key for key, _ in self._find(units, "reader")}

    def outcomes(self, trials: Sequence[Trial]) -> list[TrialResult]:
        """Those of the trials that have been measured."""
        found = {key: rest for key, *rest in self._find(trials, "payload, notes")}
        return [
            TrialResult(trial, json.loads(row[0]), notes=tuple(json.loads(row[1])))
            for trial in trials
            if (row := found.get(trial.key))
        ]

    def keep_finished(self, unit: Unit, finished: UnitResult) -> None:
        """Failures are not kept: their cause may pass."""
        if finished.scores is not None:
            # A unit that predicts has its labels as further rows.
            parts = (finished.scores, finished.predicted)
            values = np.vstack([part for part in parts if part is not None]).astype("<f8")
            # XGBoost's scores are single precision, so half the bytes hold them exactly.
            if np.array_equal(single := values.astype("<f4"), values):
                values = single
            self._keep(unit, finished.notes, zlib.compress(values.tobytes(), 1))

    def keep_outcome(self, outcome: TrialResult) -> None:
        self._keep(outcome.trial, outcome.notes, json.dumps(outcome.metrics).encode())

    def clear(self, data: Dataset | None = None) -> None:
        """Delete what this visitor computed, or only their results on ``data``."""
        self._execute(
            "DELETE FROM results WHERE maker = ?1 AND (?2 IS NULL OR data = ?2)",
            self.visitor,
            data.fingerprint if data else None,
        )

    def usage(self) -> tuple[int, int]:
        """How many results this visitor computed, and their bytes."""
        query = "SELECT count(*), total(length(payload)) FROM results WHERE maker = ?"
        count, size = (self._execute(query, self.visitor) or [(0, 0)])[0]
        return count, int(size)

    def open_run(self, key: str) -> None:
        """Note that this run was asked for, so that it can go on after a restart."""
        self._execute("INSERT OR IGNORE INTO runs VALUES (?, ?)", self.visitor, key)

    def close_run(self, key: str) -> None:
        self._execute("DELETE FROM runs WHERE visitor = ? AND key = ?", self.visitor, key)

    def is_open_run(self, key: str) -> bool:
        query = "SELECT 1 FROM runs WHERE visitor = ? AND key = ?"
        return bool(self._execute(query, self.visitor, key))

    def _reader(self, item: Unit | Trial) -> str:
        return PUBLIC if self.is_public(item.data) else self.visitor

    def _find(self, items: Sequence[Unit] | Sequence[Trial], columns: str) -> list[tuple]:
        wanted = json.dumps([[item.key, self._reader(item)] for item in items])
        query = f"""
            SELECT results.key, {columns} FROM json_each(?) AS wanted CROSS JOIN results
            ON results.key = json_extract(wanted.value, '$[0]')
            AND reader = json_extract(wanted.value, '$[1]')"""
        return self._execute(query, wanted)

    def _keep(self, item: Unit | Trial, notes: Sequence[str], payload: bytes) -> None:
        owners = (self._reader(item), self.visitor)
        with self._problems_noted(), self._connect() as database:
            database.execute(
                "INSERT OR IGNORE INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (item.key, *owners, item.data.fingerprint, json.dumps(notes), payload),
            )
            oldest = "DELETE FROM results WHERE id = (SELECT min(id) FROM results)"
            while _used_bytes(database) > self.max_bytes and database.execute(oldest).rowcount:
                pass
            self.problem = None

    def _execute(self, query: str, *values: object) -> list:
        with self._problems_noted(), self._connect() as database:
            return database.execute(query, values).fetchall()
        return []

    @contextmanager
    def _problems_noted(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self.problem = (
                f"Results are not being stored: {error}. Free some disk space, set MLCORE_HOME to "
                "another folder, or run `mlcore clear`."
            )

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """One transaction on a connection of its own, which suits any thread."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as database:
            database.execute("PRAGMA synchronous = NORMAL")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise sqlite3.DatabaseError(f"a newer release wrote the store (format {version})")
            if version == 0:
                database.executescript(_SCHEMA)
            with database:
                yield database


def _used_bytes(database: sqlite3.Connection) -> int:
    query = """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return database.execute(query).fetchone()[0]
