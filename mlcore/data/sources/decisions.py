"""What a visitor has said about a table's tags, kept with its upload.

The format is in docs/reference/decisions-file.md.
"""

import gzip
import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.sources.made import Made
from mlcore.data.sources.uploads import UploadStore
from mlcore.upgrades.decisions import first_file_name, from_first

FORMAT_VERSION = 2
# Two tabs of one visitor must not lose each other's decisions.
_writing = threading.RLock()


@dataclass
class Decided:
    """Each from the earliest to the latest. A row is a position in the file's table.

    Attributes
    ----------
    suspects : by row and label, whether turning the given tag round was accepted.
    answers : the tags of rows that the file had not tagged.
    descriptions : a few words on what a label means.
    """

    suspects: dict[tuple[int, str], bool] = field(default_factory=dict)
    answers: dict[int, list[str]] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)


class Decisions:
    """One visitor's, for one table and its labels, whatever roles the other columns get."""

    def __init__(self, owner: str, source: str, data: Dataset) -> None:
        table = [sorted(data.label_names), len(data.table), data.reading.get("sheet")]
        key = hashlib.sha256(json.dumps(table).encode()).hexdigest()[:32]
        self._made, self._names = Made(owner, source), data.label_names
        self.path = self._made.folder / f"decisions-{key}.json.gz"
        is_whole = ~np.isnan(data.Y).any(axis=1)
        first = first_file_name(self._names, data.Y[is_whole].astype(np.uint8).tobytes())
        self._first = UploadStore().owner_folder(owner) / first
        self._first_rows = data.positions[is_whole].tolist()

    def read(self) -> Decided:
        try:
            stored = self._stored()
            if stored["version"] <= FORMAT_VERSION:
                return Decided(
                    {(own["row"], own["label"]): own["accepted"] for own in stored["suspects"]},
                    {own["row"]: own["tags"] for own in stored["answers"]},
                    stored["descriptions"],
                )
        # Damage can surface in gzip, zipfile or json, as any error.
        except Exception as error:
            raise DatasetError(
                f"Your stored decisions, {self.path.name}, are damaged. Restore that file from a "
                "backup, or start again."
            ) from error
        raise DatasetError(
            f"Your decisions are from a newer Multi-Label Lab (format {stored['version']}). "
            "Upgrade, or start again."
        )

    @contextmanager
    def changing(self) -> Iterator[Decided]:
        """What the block changes is stored at its end. A file that cannot be read is left alone."""
        with _writing:
            decided = self.read()
            yield decided
            stored = {
                "version": FORMAT_VERSION,
                "suspects": [
                    {"row": row, "label": label, "accepted": accepted}
                    for (row, label), accepted in decided.suspects.items()
                ],
                "answers": [{"row": row, "tags": tags} for row, tags in decided.answers.items()],
                "descriptions": decided.descriptions,
            }
            self._made.write({self.path.name: gzip.compress(json.dumps(stored).encode(), mtime=0)})
            self._first.unlink(missing_ok=True)

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self._first.unlink(missing_ok=True)

    def _stored(self) -> dict[str, Any]:
        if self.path.exists():
            return json.loads(gzip.decompress(self.path.read_bytes()))
        if self._first.exists():
            return from_first(self._first.read_bytes(), self._names, self._first_rows)
        return {"version": FORMAT_VERSION, "suspects": [], "answers": [], "descriptions": {}}
