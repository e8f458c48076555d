"""Stage 1 of recent runs, so that moving the ratio or T slider builds no CF-Tree again."""

import hashlib
import pickle
import threading
from typing import Any

from mlcore.arrays import Matrix
from mlcore.methods.boosting.row_groups import RowGrouper

_MOST_BYTES = 200 * 2**20

_lock = threading.Lock()
# Each with its size, the longest unused first.
_recent: dict[str, tuple[RowGrouper, int]] = {}


def remembered_grouper(X: Matrix, options: dict[str, Any]) -> RowGrouper:
    """``RowGrouper(**options).fit(X)``, which others may hold too."""
    if not isinstance(options["random_state"], int):
        return RowGrouper(**options).fit(X)
    key = hashlib.sha256(pickle.dumps(X) + repr(options).encode()).hexdigest()
    entry = _recent.get(key)
    if entry is None:
        grouper = RowGrouper(**options).fit(X)
        entry = grouper, len(pickle.dumps(grouper))
    with _lock:
        _recent.pop(key, None)
        _recent[key] = entry
        while sum(size for _, size in _recent.values()) > _MOST_BYTES:
            del _recent[next(iter(_recent))]
    return entry[0]
