"""Where a command writes: its notes, and ``--out``, which is checked before any work is done."""

import sys
from collections.abc import Iterable
from pathlib import Path


def output_path(out: str, *inputs: str | None) -> Path:
    """A place where a file can be written without losing one of ``inputs``."""
    path = Path(out).expanduser()
    if path.is_dir():
        raise ValueError(f"--out {path} is a folder. Give a file's name.")
    if not path.parent.is_dir():
        raise ValueError(f"There is no folder {path.parent} for --out. Make it first.")
    if path.resolve() in [Path(given).expanduser().resolve() for given in inputs if given]:
        raise ValueError(f"--out {path} would overwrite an input. Give another name.")
    return path


def tell(sentences: Iterable[str]) -> None:
    """Notes and progress go to standard error, so that standard output can be piped."""
    for sentence in sentences:
        print(sentence, file=sys.stderr)
