"""The store's SQLite file: its layout, its migration, and what can be wrong with it."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

FORMAT_VERSION = 2
# Damage reaches Python as any of these: SQLite quotes broken bytes, and trusts a broken length.
ERRORS = (sqlite3.Error, OSError, UnicodeDecodeError, MemoryError)

# The statements that lead to each format from the one before.
_STEPS = {
    1: [
        """CREATE TABLE IF NOT EXISTS results (
            id INTEGER PRIMARY KEY,
            key TEXT NOT NULL,      -- of a unit (its scores) or of a trial (its metrics)
            reader TEXT NOT NULL,   -- the visitor who may see it; empty for everyone
            maker TEXT NOT NULL,    -- the visitor who computed it, and may clear it
            data TEXT NOT NULL,     -- the data set's fingerprint
            notes TEXT NOT NULL,    -- a JSON list of sentences
            payload BLOB NOT NULL,  -- zlib of little-endian floats, rows x labels; or a JSON object
            UNIQUE (key, reader)
        )""",
        """CREATE TABLE IF NOT EXISTS runs (
            visitor TEXT NOT NULL,  -- runs that were asked for and have not ended
            key TEXT NOT NULL,
            PRIMARY KEY (visitor, key)
        )""",
    ],
    2: [
        # The libraries that made the result. Format 1 did not record them.
        "ALTER TABLE results ADD COLUMN versions TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE results ADD COLUMN checksum BLOB",
        """UPDATE results SET checksum = checksum(
            CAST(key AS BLOB), CAST(notes AS BLOB), CAST(versions AS BLOB), CAST(payload AS BLOB)
        )""",
        """CREATE TABLE timings (
            method TEXT NOT NULL,
            size TEXT NOT NULL,      -- a JSON list: the four sizes of Cost, then the effort
            seconds REAL NOT NULL,   -- what the latest such fit took
            UNIQUE (method, size)
        )""",
    ],
}


class _NewerStore(sqlite3.DatabaseError):
    pass


def checksum(*cells: object) -> bytes:
    """Of a row's key, notes, versions and payload, which damage may have made anything."""
    whole = hashlib.sha256()
    for cell in cells:
        whole.update(cell if isinstance(cell, bytes) else str(cell).encode())
        whole.update(b"\0")
    return whole.digest()[:16]


@contextmanager
def transaction(path: Path, patience: float) -> Iterator[sqlite3.Connection]:
    """On a connection of its own, which suits any thread. Text comes back as bytes.

    The last connection to close folds the write-ahead log in, so an idle store is one file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # A run that was given up may be closed from any thread.
    with closing(sqlite3.connect(path, timeout=patience, check_same_thread=False)) as database:
        database.text_factory = bytes
        database.execute("PRAGMA synchronous = NORMAL")
        if _version(database) < FORMAT_VERSION:
            _migrate(database)
        # With this log, readers do not block writers. If the change fails, the next call tries.
        with suppress(sqlite3.OperationalError):
            database.execute("PRAGMA journal_mode = WAL")
        with database:
            yield database


def delete_store(path: Path) -> None:
    """With its logs, which must not be applied to a new file."""
    for suffix in ("-wal", "-shm", "-journal", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def is_locked(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def explain(error: BaseException, path: Path, is_home: bool) -> str:
    """One of ``ERRORS`` as its cause and the way out."""
    delete = "run `mlcore clear`" if is_home else "delete the file"
    unwritable = (
        *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN),
        *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM),
    )
    if isinstance(error, _NewerStore):
        cause = f"{error}. Upgrade multi-label-lab, or {delete}."
    elif is_locked(error):
        cause = "another program has locked it. Close that program."
    elif isinstance(error, OSError) or _code(error) in unwritable:
        elsewhere = "set MLCORE_HOME to" if is_home else "choose"
        cause = f"{error}. Free some disk space, {elsewhere} another folder, or {delete}."
    else:
        cause = f"it is damaged. What cannot be read is fitted again. To start afresh, {delete}."
    return f"Results are not being stored in {path}: {cause}"


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _version(database: sqlite3.Connection) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise _NewerStore(f"a newer release wrote it (format {version})")
    return max(version, 0)


def _migrate(database: sqlite3.Connection) -> None:
    database.create_function("checksum", 4, checksum)
    database.execute("PRAGMA auto_vacuum = FULL")
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Asked again, as another process may have been first.
        for version in range(_version(database) + 1, FORMAT_VERSION + 1):
            for statement in _STEPS[version]:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {version}")
