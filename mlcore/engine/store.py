"""Finished units and their metrics, in one SQLite file (docs/reference/interface.md)."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlcore.data.dataset import Dataset
from mlcore.engine.store_file import ERRORS, checksum, explain, is_locked, transaction
from mlcore.engine.tuning import Choice
from mlcore.engine.units import Trial, TrialResult, Unit, UnitResult
from mlcore.engine.versions import library_versions
from mlcore.locations import home

MAX_BYTES = 1_000_000_000
MAX_TIMINGS = 500
LOCK_SECONDS = 30.0
PUBLIC = ""


class Timing(NamedTuple):
    """How long a method's fit of some size took on this machine."""

    method: str
    size: tuple[float, ...]
    seconds: float


class ResultStore:
    """The store as one visitor sees it.

    It never stops a run: when the file cannot be read or written, nothing is found or kept, and
    ``problem`` says why. Past ``max_bytes`` the oldest results go. A result that is damaged, or
    that other versions of the libraries made, is not found, so a new fit replaces it.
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
        # The wall time of the latest fit of each method and size whose timing was kept from here.
        self.timed: dict[tuple[str, tuple[float, ...]], float] = {}
        self._patience = LOCK_SECONDS

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """For many writes, each of which would else fold the log in and wait for the disk.

        The connection that this holds is idle, and so blocks nobody.
        """
        with ExitStack() as held:
            # Whatever is wrong with the file, the writes will say.
            with suppress(*ERRORS):
                database = held.enter_context(transaction(self.path, 0))
                database.execute("PRAGMA user_version").fetchall()
            yield

    def finished(self, unit: Unit) -> UnitResult | None:
        for notes, payload in self._read([unit]).values():
            shape = (len(unit.split.test) * (1 + unit.predicts), unit.data.n_labels)
            # A row may have been damaged before it got its checksum.
            with suppress(zlib.error):
                values = zlib.decompress(payload)
                width = len(values) // (shape[0] * shape[1])
                scores = np.frombuffer(values, f"<f{width}").reshape(shape).astype(np.float64)
                scores, predicted = np.split(scores, [len(unit.split.test)])
                labels = predicted.astype(np.int8) if unit.predicts else None
                return UnitResult(unit.key, scores, None, notes, labels)
        return None

    def stored(self, units: Sequence[Unit]) -> set[str]:
        """The keys of those units that have scores here, which may yet prove damaged."""
        return {units[at].key for at, _ in self._find(units, "reader")}

    def lacking(self, units: Sequence[Unit]) -> list[Unit]:
        """Those that have no scores here."""
        stored = self.stored(units)
        return [unit for unit in units if unit.key not in stored]

    def outcomes(self, trials: Sequence[Trial]) -> list[TrialResult]:
        """Those of the trials that have been measured."""
        found = []
        for at, (notes, payload) in sorted(self._read(trials).items()):
            with suppress(ValueError):
                metrics = json.loads(payload)
                choice = Choice(**metrics.pop("choice")) if trials[at].tune else None
                untuned = metrics.pop("untuned") if choice else {}
                found.append(TrialResult(trials[at], metrics, None, notes, choice, untuned))
        return found

    def keep_finished(self, unit: Unit, finished: UnitResult) -> None:
        """Failures are not kept: their cause may pass."""
        if finished.scores is not None:
            # A unit that predicts has its labels as further rows.
            parts = (finished.scores, finished.predicted)
            values = np.vstack([part for part in parts if part is not None]).astype("<f8")
            # XGBoost's scores are single precision, so half the bytes hold them exactly.
            single = values.astype("<f4")
            if np.array_equal(single, values):
                values = single
            self._keep(unit, finished.notes, zlib.compress(values.tobytes(), 1))

    def keep_outcome(self, outcome: TrialResult) -> None:
        payload: dict[str, object] = dict(outcome.metrics)
        if outcome.choice:
            payload |= {"choice": asdict(outcome.choice), "untuned": outcome.untuned}
        self._keep(outcome.trial, outcome.notes, json.dumps(payload).encode())

    def clear(self) -> None:
        """Delete what this visitor computed."""
        self._execute("DELETE FROM results WHERE maker = ?", self.visitor)

    def erase_private(self, but_for: Sequence[str]) -> None:
        """Delete the results that only this visitor may see, leaving none of their bytes.

        Those on the uploads whose ids are in ``but_for`` stay.
        """
        query = """DELETE FROM results WHERE reader = ?1 AND reader != ''
            AND data NOT IN (SELECT value FROM json_each(?2))"""
        if self.path.exists():
            self._execute(query, self.visitor, json.dumps(list(but_for)))
            # A deleted row can still be read in the file's free space, and in its log.
            self._execute("VACUUM")
            self._execute("PRAGMA wal_checkpoint(TRUNCATE)")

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

    def keep_timing(self, timing: Timing) -> None:
        """All visitors share the timings, which say nothing of a data set but its size."""
        with self._problems_noted(), transaction(self.path, self._patience) as database:
            row = (timing.method, json.dumps(timing.size), timing.seconds)
            added = database.execute("INSERT OR REPLACE INTO timings VALUES (?, ?, ?)", row)
            database.execute(
                "DELETE FROM timings WHERE rowid <= ? - ?", (added.lastrowid, MAX_TIMINGS)
            )

    def timings(self) -> list[Timing]:
        found = []
        for method, size, seconds in self._execute("SELECT method, size, seconds FROM timings"):
            with suppress(ValueError, TypeError, AttributeError):
                sizes = tuple(map(float, json.loads(size)))
                found.append(Timing(method.decode(), sizes, float(seconds)))
        return found

    def _reader(self, item: Unit | Trial) -> str:
        return PUBLIC if self.is_public(item.data) else self.visitor

    def _find(self, items: Sequence[Unit] | Sequence[Trial], columns: str) -> list[tuple]:
        """Each row begins with its item's position."""
        wanted = json.dumps([[item.key, self._reader(item)] for item in items])
        query = f"""
            SELECT wanted.key, {columns} FROM json_each(?) AS wanted CROSS JOIN results
            ON results.key = json_extract(wanted.value, '$[0]')
            AND reader = json_extract(wanted.value, '$[1]')
            WHERE versions IN ('', ?)"""
        return self._execute(query, wanted, library_versions())

    def _read(
        self, items: Sequence[Unit] | Sequence[Trial]
    ) -> dict[int, tuple[tuple[str, ...], bytes]]:
        """The notes and payload of each sound row, by its item's position."""
        sound = {}
        rows = self._find(items, "notes, versions, payload, checksum")
        for at, notes, versions, payload, recorded in rows:
            if recorded == checksum(items[at].key, notes, versions, payload):
                with suppress(ValueError, TypeError):
                    sound[at] = tuple(json.loads(notes)), payload
        return sound

    def _keep(self, item: Unit | Trial, notes: Sequence[str], payload: bytes) -> None:
        folder = item.data.folder
        # A fit can end after its upload was deleted.
        if folder and not folder.exists():
            return
        owners = (
            self._reader(item),
            self.visitor,
            folder.name if folder else item.data.fingerprint,
        )
        content = (json.dumps(notes), library_versions(), payload)
        upsert = """
            INSERT INTO results (key, reader, maker, data, notes, versions, payload, checksum)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (key, reader)
            DO UPDATE SET data = ?4, notes = ?5, versions = ?6, payload = ?7, checksum = ?8"""
        check = "SELECT checksum FROM results WHERE key = ? AND reader = ?"
        oldest = "DELETE FROM results WHERE id = (SELECT min(id) FROM results)"
        row = (item.key, *owners, *content, checksum(item.key, *content))
        with self._problems_noted(), transaction(self.path, self._patience) as database:
            database.execute(upsert, row)
            # A damaged index may take a row that it cannot give back.
            if database.execute(check, row[:2]).fetchall() != [row[-1:]]:
                raise sqlite3.DatabaseError
            while _used_bytes(database) > self.max_bytes and database.execute(oldest).rowcount:
                pass
            self.problem, self._patience = None, LOCK_SECONDS

    def _execute(self, query: str, *values: object) -> list:
        with self._problems_noted(), transaction(self.path, self._patience) as database:
            return database.execute(query, values).fetchall()
        return []

    @contextmanager
    def _problems_noted(self) -> Iterator[None]:
        try:
            yield
        except ERRORS as error:
            self.problem = explain(error, self.path, is_home=self.path.parent == home())
            if is_locked(error):
                # One long wait is enough, or every result of a run would wait as long.
                self._patience = 0.1


def _used_bytes(database: sqlite3.Connection) -> int:
    query = """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    return database.execute(query).fetchone()[0]
