"""The one way to write a file: whole, or not at all."""

import errno
import io
import os
import secrets
import shutil
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

# The bytes, or a function that writes them to a stream, for what is too large to hold.
Content = bytes | Callable[[IO[bytes]], object]


# The pattern of a file's name while it is being written.
DRAFT = ".*.draft"


class WriteError(OSError):
    """A file could not be written. The message names it."""


def write_file(path: str | Path, content: Content) -> None:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"{path!r:.60} is not a path. Give the name of the file to write.")
    write_files({Path(path): content})


def write_files(files: Mapping[Path, Content]) -> None:
    """Replace the files in the order given, but none until all are safely on disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            path = path.expanduser()
            if path.exists() and not (path.is_file() or path.is_dir()):
                # A pipe or a device, such as /dev/stdout, has no earlier content to keep.
                with path.open("wb") as stream:
                    _fill(stream, content)
                continue
            # Resolved, so that a link stays a link.
            target = path.resolve()
            drafts[target] = target.with_name(DRAFT.replace("*", secrets.token_hex(8)))
            _write_draft(drafts[target], content, target)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise WriteError(
            f"Could not write {path}: {error.strerror or error}. Any earlier file of that name is "
            f"unchanged. {way_out(error)}"
        ) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Several files, by their paths, as one."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def way_out(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "Free some space, or choose another place."
    return "Choose a place that can be written."


def _write_draft(draft: Path, content: Content, target: Path) -> None:
    # A rename would fail only after other files were replaced, or ignore a file's protection.
    if target.is_dir():
        raise OSError("it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    with draft.open("xb") as stream:
        if target.is_file():
            shutil.copymode(target, draft)
        _fill(stream, content)
        stream.flush()
        os.fsync(stream.fileno())


def _fill(stream: IO[bytes], content: Content) -> None:
    if callable(content):
        content(stream)
    else:
        stream.write(content)
