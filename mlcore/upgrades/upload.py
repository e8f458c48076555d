"""An upload's manifest."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import Any

from mlcore.upgrades.reading import old_reading

VERSION = 4


def has_seal(manifest: dict[str, Any]) -> bool:
    """Version 1 had neither a seal nor checksums."""
    return manifest["version"] != 1 or "checksums" in manifest


def upgraded(manifest: dict[str, Any], folder: Path, samples: Iterable[bytes]) -> dict[str, Any]:
    """With the guesses that it was stored under written out as choices.

    ``samples`` are the first bytes of the data files. What is resolved is recorded as it loads.
    """
    if "checksums" not in manifest:
        paths = (folder / str(at) for at in range(len(manifest["files"])))
        manifest["checksums"] = [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths]
    if manifest["usable"]:
        manifest["choices"] = old_reading(manifest["choices"], samples)
    return manifest | {"name": _shown_name(manifest["name"], manifest["files"])}


def _shown_name(name: str, files: Sequence[str]) -> str:
    """A pair such as train.csv and test.csv was stored as "data", and shown as "train + test"."""
    stems = [PurePath(file).stem for file in files if not file.lower().endswith(".xml")]
    if name.startswith("data") and len(stems) == 2 and "data" not in "".join(stems):
        return " + ".join(sorted(stems, reverse=True)) + name.removeprefix("data")
    return name
