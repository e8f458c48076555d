"""Visitors' files and their choices for them, kept on disk.

Each upload is a folder ``<hash of the owner>/<random id>`` with the files under numbers and a
``manifest.json``. No name that a visitor gives becomes part of a path.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from mlcore.data import limits
from mlcore.data.assembly import load_bundle
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.formats.bundle import Bundle, is_label_list, sort_files, unpacked
from mlcore.data.formats.source import Source, stem
from mlcore.data.options import ReadingOptions
from mlcore.files import DRAFT, way_out, write_files
from mlcore.locations import home
from mlcore.upgrades.reading import SAMPLE_BYTES
from mlcore.upgrades.upload import VERSION, has_seal, upgraded

OWNER_MEGABYTES = 1024
STORE_MEGABYTES = 5 * 1024
OWNER_UPLOADS = 50

_MANIFEST = "manifest.json"
_ID = re.compile(r"[0-9a-f]{32}")
# A draft that has not grown for this long was left by a server that was killed.
_ABANDONED_SECONDS = 600
_writing = threading.Lock()


@dataclass(frozen=True)
class Upload:
    """
    Attributes
    ----------
    choices : what its owner said.
    usable : whether it has loaded with them.
    checksums : each file's SHA-256.
    reading, roles : the arguments of ``load_dataset`` and the columns' roles that were resolved.
    """

    id: str
    name: str
    files: list[str]
    choices: ReadingOptions
    usable: bool
    number: int
    checksums: list[str] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)


class UploadStore:
    """``owner`` is a secret that only one browser holds. Without it, an upload does not exist."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or home() / "uploads"

    def list(self, owner: str, *, unfinished: bool = False) -> Sequence[Upload]:
        """The usable uploads, oldest first. ``unfinished`` adds those that wait for a choice."""
        found = []
        for manifest in self.owner_folder(owner).glob(f"*/{_MANIFEST}"):
            try:
                found.append(self.get(owner, manifest.parent.name))
            except DatasetError:
                found.append(
                    Upload(manifest.parent.name, "unreadable", [], ReadingOptions(), False, 0)
                )
        return sorted((u for u in found if u.usable or unfinished), key=lambda u: u.number)

    def get(self, owner: str, upload_id: str) -> Upload:
        folder = self.folder(owner, upload_id)
        try:
            stored = json.loads((folder / _MANIFEST).read_bytes())
            if stored["version"] <= VERSION:
                if has_seal(stored) and stored.pop("seal") != _seal(stored):
                    raise ValueError
                is_old = stored.pop("version") < VERSION
                if is_old:
                    stored = upgraded(stored, folder, _samples(folder, stored["files"]))
                upload = Upload(
                    upload_id, **stored | {"choices": ReadingOptions(**stored["choices"])}
                )
                if is_old:
                    with suppress(DatasetError):
                        self.write(folder, _manifest(upload))
                return upload
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise DatasetError(
                f"This upload is gone, or its {_MANIFEST} is damaged. Upload the files again."
            ) from None
        raise DatasetError(
            f"This upload's {_MANIFEST} is from a newer Multi-Label Lab (format "
            f"{stored['version']}). Upgrade, or upload the files again."
        )

    def load(self, owner: str, upload_id: str) -> Dataset:
        """With the reading and the roles that it first had, whatever would be guessed now."""
        upload = self.get(owner, upload_id)
        if not (upload.reading or upload.roles):
            data = self.read(owner, upload, upload.choices)
            with suppress(DatasetError):
                self._record(owner, upload, data)
            return data
        roles = upload.roles
        # Where the guesses still agree they stand, with the notes and reasons that explain them.
        with suppress(DatasetError):
            data = self.read(owner, upload, upload.choices)
            roles = dict(roles.items() - data.roles.items())
            if data.reading == upload.reading and not roles:
                return data
        recorded = ReadingOptions(**upload.reading)
        # Blank rows that nobody was asked about have no tag.
        rules = recorded.skip_rules + ([] if "" in recorded.label_values else ["blanks"])
        options = replace(recorded, columns=recorded.columns | roles, skip_rules=rules)
        return self.read(owner, upload, options)

    def read(self, owner: str, upload: Upload, choices: ReadingOptions) -> Dataset:
        """What ``load_dataset`` gives for its files with these choices. Nothing is stored."""
        data = load_bundle(self.bundle(owner, replace(upload, choices=choices)), choices)
        return replace(data, name=upload.name, folder=self.folder(owner, upload.id))

    def bundle(self, owner: str, upload: Upload) -> Bundle:
        encoding = upload.choices.encoding
        return sort_files([replace(s, encoding=encoding) for s in self.sources(owner, upload)])

    def sources(self, owner: str, upload: Upload) -> Iterator[Source]:
        """Its files, as they came."""
        for at, name in enumerate(upload.files):
            path = self.folder(owner, upload.id) / str(at)
            if _checksum(path) != upload.checksums[at]:
                raise DatasetError(
                    f"The stored copy of {name} is damaged or gone. Upload it again."
                )
            yield Source.from_path(path, name)

    def save(
        self, owner: str, files: Sequence[tuple[str, bytes]], joining: Upload | None = None
    ) -> Upload:
        """Keep the (name, content) files of one set. ``choose`` then makes them usable.

        With ``joining``, that upload's files come too, but for those that are given anew: a
        namesake, or a label list. The new upload may have its name, as it is meant to replace it.
        """
        if joining:
            files = [*self._kept(owner, joining, files), *files]
        size = sum(len(content) for _, content in files)
        limits.UPLOAD.check(size / limits.UPLOAD_MEGABYTE, " with ".join(name for name, _ in files))
        name = _set_name(files)
        with _writing:
            earlier = self.list(owner, unfinished=True)
            self.check_room(owner, size, len(earlier))
            taken = {other.name for other in earlier if other.usable and other != joining}
            names = [name, *(f"{name} ({copy})" for copy in range(2, len(earlier) + 2))]
            upload = Upload(
                secrets.token_hex(16),
                next(free for free in names if free not in taken),
                [name for name, _ in files],
                ReadingOptions(),
                usable=False,
                number=earlier[-1].number + 1 if earlier else 1,
                checksums=[hashlib.sha256(content).hexdigest() for _, content in files],
            )
            contents = {str(at): content for at, (_, content) in enumerate(files)}
            try:
                self.write(self.folder(owner, upload.id), contents | _manifest(upload), self.root)
            except DatasetError:
                self.delete(owner, upload.id)
                raise
        return upload

    def choose(self, owner: str, upload_id: str, choices: ReadingOptions) -> Dataset:
        """Load it with these choices, and keep them if that works."""
        upload = replace(self.get(owner, upload_id), choices=choices, usable=True)
        data = self.read(owner, upload, choices)
        self._record(owner, upload, data)
        return data

    def delete(self, owner: str, upload_id: str) -> None:
        """With all that was made from it, which lies in its folder."""
        shutil.rmtree(self.folder(owner, upload_id), ignore_errors=True)

    def parts(self, owner: str, upload: Upload) -> Sequence[str]:
        """The names of its files, with those inside a zip in the zip's place."""
        with suppress(DatasetError):
            return [part.name for own in self.sources(owner, upload) for part in _contents(own)]
        return upload.files

    def mends(self, owner: str, upload: Upload, names: Sequence[str]) -> bool:
        """Whether one of these is a new version of a data file in the upload, or in its zip."""
        held = set(map(_identity, [*upload.files, *self.parts(owner, upload)]))
        return any(_identity(name) in held for name in names if not is_label_list(name))

    def _kept(
        self, owner: str, upload: Upload, files: Sequence[tuple[str, bytes]]
    ) -> Iterator[tuple[str, bytes]]:
        """The upload's files that the new ones do not replace."""
        sent = [part for file in files for part in _contents(Source(*file))]
        new = {_identity(part.name) for part in sent}
        for source in self.sources(owner, upload):
            parts = [] if source.name in dict(files) else _contents(source)
            kept = [part for part in parts if _identity(part.name) not in new]
            # A zip stays packed, unless one of its files is replaced.
            for part in [source] if kept and kept == parts else kept:
                with part.opener() as stream:
                    yield part.name, stream.read()

    def owner_folder(self, owner: str) -> Path:
        return self.root / hashlib.sha256(owner.encode()).hexdigest()

    def folder(self, owner: str, upload_id: str) -> Path:
        if not _ID.fullmatch(upload_id):
            raise DatasetError("There is no such upload. Choose another data set.")
        return self.owner_folder(owner) / upload_id

    def check_room(self, owner: str, n_bytes: int, n_earlier: int = 0) -> None:
        size = n_bytes / limits.MEGABYTE
        if n_earlier >= OWNER_UPLOADS or _used(self.owner_folder(owner)) + size > OWNER_MEGABYTES:
            raise DatasetError(
                f"A visitor may keep {OWNER_UPLOADS} uploads and {OWNER_MEGABYTES:,} MB. Delete "
                "one of yours first."
            )
        if _used(self.root) + size > STORE_MEGABYTES:
            raise DatasetError(
                f"This server's {STORE_MEGABYTES:,} MB for uploads are used up. Delete one of "
                "yours, or ask whoever runs it to clear old ones."
            )

    def write(self, folder: Path, files: Mapping[str, bytes], within: Path | None = None) -> None:
        """All or none, and the last file last.

        Folders are made only ``within`` one that exists, so a deleted upload never comes back.
        """
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if within and within.is_dir():
                folder.mkdir(parents=True, exist_ok=True)
            write_files({folder / name: content for name, content in files.items()})
        except OSError as error:
            cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
            raise DatasetError(
                f"Your files could not be stored in MLCORE_HOME ({cause.strerror or cause}). "
                f"{way_out(cause)}"
            ) from error

    def _record(self, owner: str, upload: Upload, data: Dataset) -> None:
        written = (column for column in data.columns if column.name in data.written)
        roles = {column.name: str(column.role) for column in written if column.role != "label"}
        upload = replace(upload, reading=data.reading, roles=roles)
        self.write(self.folder(owner, upload.id), _manifest(upload))


def _manifest(upload: Upload) -> dict[str, bytes]:
    manifest = {"version": VERSION, **asdict(upload), "choices": upload.choices.given()}
    del manifest["id"]
    return {_MANIFEST: f"{json.dumps(manifest | {'seal': _seal(manifest)}, indent=2)}\n".encode()}


def _samples(folder: Path, names: Sequence[str]) -> Iterator[bytes]:
    """The first bytes of the files that hold rows or labels."""
    with suppress(DatasetError):
        found = sort_files([Source.from_path(folder / str(at), n) for at, n in enumerate(names)])
        files = (found.data, found.test, found.label_file, found.test_label_file, found.label_names)
        yield from (file.head(SAMPLE_BYTES) for file in files if file)


def _checksum(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def _seal(manifest: dict[str, object]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def _set_name(files: Sequence[tuple[str, bytes]]) -> str:
    try:
        return sort_files([Source(*file) for file in files]).name
    except DatasetError:
        # If only some content is at fault, the other files wait for the mended one.
        if len(files) < 2 or any(name.lower().endswith(".zip") for name, _ in files):
            raise
        return sort_files([Source(name, b"") for name, _ in files]).name


def _identity(name: str) -> str:
    """What a file keeps when it is saved again in another format. A set has one label list."""
    return "/list" if is_label_list(name) else stem(name).casefold()


def _contents(source: Source) -> list[Source]:
    with suppress(DatasetError):
        return unpacked(source)
    return [source]


def _used(folder: Path) -> float:
    """Megabytes in a folder, which others may be deleting from. Abandoned drafts are removed."""
    size = 0
    for path in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        with suppress(OSError):
            if not path.match(DRAFT):
                size += path.stat().st_size
            elif time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
                if _ID.fullmatch(path.parent.name) and not path.with_name(_MANIFEST).exists():
                    shutil.rmtree(path.parent)
    return size / limits.MEGABYTE
