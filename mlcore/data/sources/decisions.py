"""What a visitor has decided about suspect labels, kept beside their uploads.

The format is in docs/reference/decisions-file.md.
"""

import hashlib
import json
import threading

import numpy as np
import pandas as pd

from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.sources.brought import Brought

FORMAT_VERSION = 1
_FILE = "decisions.json"
# Two tabs of one visitor must not lose each other's decisions.
_writing = threading.Lock()

# By row and label, from the earliest decision: whether the change was accepted.
Verdicts = dict[tuple[int, int], bool]


class Decisions:
    """One visitor's, for one table. They follow its labels, whatever roles its columns get."""

    def __init__(self, owner: str, data: Dataset) -> None:
        digest = hashlib.sha256(json.dumps(data.label_names).encode())
        digest.update(np.ascontiguousarray(data.Y, dtype=np.uint8).tobytes())
        self.data, self.kept = data, Brought(owner, f"decisions-{digest.hexdigest()[:32]}")

    def read(self) -> Verdicts:
        version, rows, labels = None, range(self.data.n_rows), range(self.data.n_labels)
        try:
            if self.kept.stamp is None:
                return {}
            stored = json.loads(self.kept.read()[_FILE])
            if (version := stored["version"]) == FORMAT_VERSION:
                found = {(own["row"], own["label"]): own["accepted"] for own in stored["decisions"]}
                if all(row in rows and label in labels for row, label in found):
                    return found
        except (ValueError, LookupError, TypeError):
            pass
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise DatasetError(
                f"Your decisions are from a newer Multi-Label Lab (format {version}). Upgrade, or "
                "start again."
            )
        raise DatasetError(
            f"Your stored decisions, {self.kept.path.name}, are damaged. Restore that file from a "
            "backup, or start again."
        )

    def decide(self, row: int, label: int, accepted: bool | None) -> None:
        """None undoes the decision. A file that cannot be read is left as it is."""
        with _writing:
            verdicts = self.read()
            verdicts.pop((row, label), None)
            if accepted is not None:
                verdicts[row, label] = accepted
            listed = [{"row": r, "label": at, "accepted": a} for (r, at), a in verdicts.items()]
            stored = json.dumps({"version": FORMAT_VERSION, "decisions": listed}).encode()
            self.kept.write({_FILE: stored} if listed else {})


def corrected_labels(data: Dataset, verdicts: Verdicts) -> Labels:
    Y = data.Y.copy()
    for pair, accepted in verdicts.items():
        Y[pair] ^= accepted
    return Y


def change_list(data: Dataset, verdicts: Verdicts) -> pd.DataFrame:
    """``row``, any ids, ``label``, and ``change``: added or removed."""
    pairs = sorted(pair for pair, accepted in verdicts.items() if accepted)
    rows = np.array([row for row, _ in pairs], dtype=int)
    ours = {
        "label": [data.label_names[label] for _, label in pairs],
        "change": ["removed" if data.Y[pair] else "added" for pair in pairs],
    }
    ids = {
        f"{name} (input)" if name in ("row", *ours) else name: values[rows]
        for name, values in data.carried.items()
        if data.roles.get(name) == "id"
    }
    return pd.DataFrame({"row": rows, **ids, **ours})
