"""The benchmark sets of the Mulan project, downloaded once and kept."""

import os
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mlcore.data.errors import DatasetError
from mlcore.locations import home

ADDRESS = (
    "https://raw.githubusercontent.com/tsoumakas/mulan/"
    "43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label"
)
_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Entry:
    """``attributes`` are counted as declared, and ``files`` maps each name to its SHA-256."""

    name: str
    subject: str
    credit: str
    rows: int
    attributes: int
    labels: int
    cardinality: float
    labelsets: int
    files: dict[str, str]

    @property
    def folder(self) -> Path:
        return home() / "downloads" / self.name


@cache
def entries() -> dict[str, Entry]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Entry(name, **fields) for name, fields in listed.items()}


def download(entry: Entry) -> None:
    """Fetch whichever of the files are not yet there, from MLCORE_MIRROR if that is set."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    address = f"{os.environ.get('MLCORE_MIRROR', ADDRESS).rstrip('/')}/{entry.name}"
    fetch = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    for name, checksum in entry.files.items():
        try:
            pooch.retrieve(f"{address}/{name}", checksum, name, entry.folder, downloader=fetch)
        # The errors of requests are OSErrors, and pooch raises ValueError for a wrong checksum.
        except (OSError, ValueError) as error:
            raise DatasetError(
                f"Could not download {name}: {_cause(error)}. Try again, or get "
                f"{', '.join(entry.files)} from {address}/ and put them in {entry.folder}."
            ) from error


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError):
        return "what arrived has the wrong SHA-256 checksum, and was thrown away"
    if error.strerror and error.filename:
        return f"it cannot be stored ({error.strerror})"
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    return "there is no network, or the transfer broke off or stalled"
