"""The one way to write a file: whole, or not at all."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


class WriteError(OSError):
    """A file could not be written. The message names it."""


def write_file(path: str | Path, content: bytes) -> None:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"{path!r:.60} is not a path. Give the name of the file to write.")
    write_files({Path(path): content})


def write_files(files: Mapping[Path, bytes]) -> None:
    """Replace the files in the order given, but none until all are safely on disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            path = path.expanduser()
            if path.exists() and not (path.is_file() or path.is_dir()):
                # A pipe or a device, such as /dev/stdout, has no earlier content to keep.
                path.write_bytes(content)
                continue
            # Resolved, so that a link stays a link.
            target = path.resolve()
            drafts[target] = target.with_name(f".{secrets.token_hex(8)}.draft")
            _write_draft(drafts[target], content, target)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise WriteError(
            f"Could not write {path}: {error.strerror or error}. Any earlier file of that name is "
            "unchanged. Free some space, or choose another place."
        ) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _write_draft(draft: Path, content: bytes, target: Path) -> None:
    # A rename would fail only after other files were replaced, or ignore a file's protection.
    if target.is_dir():
        raise OSError("it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    with draft.open("xb") as stream:
        if target.is_file():
            shutil.copymode(target, draft)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
