"""The store's SQLite file: opening it, and what can be wrong with it."""

import errno
import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mlcore.upgrades.store import STEPS, VERSION

# Damage reaches Python as any of these: SQLite quotes broken bytes, and trusts a broken length.
ERRORS = (sqlite3.Error, OSError, UnicodeDecodeError, MemoryError)


class _NotOurs(sqlite3.DatabaseError):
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
        if _version(database) < VERSION:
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
    elsewhere = "set MLCORE_HOME to" if is_home else "choose"
    closed = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)
    if isinstance(error, _NotOurs):
        cause = f"{error}, or {delete}."
    elif is_locked(error):
        cause = "another program has locked it. Close that program."
    elif getattr(error, "errno", None) in (errno.EACCES, errno.EROFS) or _code(error) in closed:
        cause = f"{error}. Make it writable, or {elsewhere} another folder."
    elif isinstance(error, OSError) or _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        cause = f"{error}. Free some disk space, {elsewhere} another folder, or {delete}."
    else:
        cause = f"it is damaged. What cannot be read is fitted again. To start afresh, {delete}."
    return f"Results are not being stored in {path}: {cause}"


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _version(database: sqlite3.Connection) -> int:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise _NotOurs(f"a newer release wrote it (format {version}). Upgrade multi-label-lab")
    return max(version, 0)


def _migrate(database: sqlite3.Connection) -> None:
    database.create_function("checksum", 4, checksum)
    database.execute("PRAGMA auto_vacuum = FULL")
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Asked again, as another process may have been first.
        found = _version(database)
        if not found and database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise _NotOurs("it is another program's database. Move it away")
        for version in range(found + 1, VERSION + 1):
            for statement in STEPS[version]:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {version}")
