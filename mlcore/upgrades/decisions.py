"""Stored decisions."""

import hashlib
import io
import json
import zipfile
from collections.abc import Sequence
from typing import Any


def first_file_name(label_names: Sequence[str], labels: bytes) -> str:
    """Version 1 lay beside the uploads, named after the 0/1 bytes of the fully tagged rows."""
    digest = hashlib.sha256(json.dumps(list(label_names)).encode() + labels)
    return f"decisions-{digest.hexdigest()[:32]}.zip"


def from_first(content: bytes, label_names: Sequence[str], rows: Sequence[int]) -> dict[str, Any]:
    """Version 1 numbered the labels, and only the fully tagged ``rows`` of the table."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        stored = json.loads(archive.read("0"))
    suspects = [
        {"row": rows[own["row"]], "label": label_names[own["label"]], "accepted": own["accepted"]}
        for own in stored["decisions"]
    ]
    return {"version": 2, "suspects": suspects, "answers": [], "descriptions": {}}
