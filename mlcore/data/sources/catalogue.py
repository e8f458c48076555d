"""The benchmark sets of the Mulan project, downloaded once and kept."""

import os
import tomllib
from collections.abc import Callable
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

# Called with a file's name and the share of it that has arrived.
Progress = Callable[[str, float], None]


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
    def description(self) -> str:
        return f"{self.subject} Credit: {self.credit}."

    @property
    def folder(self) -> Path:
        return home() / "downloads" / self.name

    @property
    def is_downloaded(self) -> bool:
        return all((self.folder / name).is_file() for name in self.files)


@cache
def entries() -> dict[str, Entry]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Entry(name, **fields) for name, fields in listed.items()}


def download(entry: Entry, progress: Progress = lambda name, share: None) -> None:
    """Fetch whichever of the files are not yet there, from MLCORE_MIRROR if that is set."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    address = f"{os.environ.get('MLCORE_MIRROR', ADDRESS).rstrip('/')}/{entry.name}"
    for name, checksum in entry.files.items():
        fetch = pooch.HTTPDownloader(progressbar=_Bar(name, progress), timeout=_TIMEOUT_SECONDS)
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
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return "there is no network, or the transfer broke off or stalled"


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch calls."""

    name: str
    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        self.progress(self.name, min(self.done / self.total, 1.0) if self.total else 0.0)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.progress(self.name, 1.0)
