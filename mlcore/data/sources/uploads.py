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
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from mlcore.data import limits
from mlcore.data.assembly import load_bundle
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.formats.bundle import Bundle, is_label_list, sort_files, unpacked
from mlcore.data.formats.source import Source, stem
from mlcore.data.options import ReadingOptions
from mlcore.files import write_files
from mlcore.locations import home

FORMAT_VERSION = 3
OWNER_MEGABYTES = 1024
STORE_MEGABYTES = 5 * 1024
OWNER_UPLOADS = 50

_MANIFEST = "manifest.json"
_ID = re.compile(r"[0-9a-f]{32}")
_writing = threading.Lock()


@dataclass(frozen=True)
class Upload:
    """``usable`` says that it loaded when it was last given choices.

    ``checksums`` has each file's SHA-256. Format 1 had none. Format 3 has more ``choices``, and is
    written only if one of them is made.
    """

    id: str
    name: str
    files: list[str]
    choices: ReadingOptions
    usable: bool
    number: int
    checksums: list[str] = field(default_factory=list)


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
        try:
            stored = json.loads((self._folder(owner, upload_id) / _MANIFEST).read_bytes())
            is_sealed = stored["version"] != 1 or "checksums" in stored
            if (
                stored["version"] <= FORMAT_VERSION
                and is_sealed
                and stored.pop("seal") != _seal(stored)
            ):
                raise ValueError
            version = stored.pop("version")
            if version <= FORMAT_VERSION:
                return Upload(
                    upload_id, **{**stored, "choices": ReadingOptions(**stored["choices"])}
                )
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise DatasetError(
                f"This upload is gone, or its {_MANIFEST} is damaged. Upload the files again."
            ) from None
        raise DatasetError(
            f"This upload's {_MANIFEST} is from a newer Multi-Label Lab (format {version}). "
            "Upgrade, or upload the files again."
        )

    def load(self, owner: str, upload_id: str) -> Dataset:
        upload = self.get(owner, upload_id)
        bundle, choices = self.bundle(owner, upload), upload.choices
        return replace(load_bundle(bundle, choices), name=upload.name)

    def bundle(self, owner: str, upload: Upload) -> Bundle:
        sources = [self._source(owner, upload, at) for at in range(len(upload.files))]
        return sort_files([replace(s, encoding=upload.choices.encoding) for s in sources])

    def save(
        self, owner: str, files: Sequence[tuple[str, bytes]], joining: Upload | None = None
    ) -> Upload:
        """Keep the (name, content) files of one set. ``choose`` then makes them usable.

        With ``joining``, that upload's files come too, but for those that are given anew: a
        namesake, or a label list. The new upload may have its name, as it is meant to replace it.
        """
        if joining:
            files = [*self._kept(owner, joining, files), *files]
        size = sum(len(content) for _, content in files) / limits.MEGABYTE
        limits.UPLOAD.check(
            size * limits.MEGABYTE / limits.UPLOAD_MEGABYTE,
            " with ".join(name for name, _ in files),
        )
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
            try:
                self._write(owner, upload, [content for _, content in files])
            except DatasetError:
                self.delete(owner, upload.id)
                raise
        return upload

    def choose(self, owner: str, upload_id: str, choices: ReadingOptions) -> Dataset:
        """Load it with these choices, and keep them if that works."""
        upload = replace(self.get(owner, upload_id), choices=choices, usable=True)
        data = load_bundle(self.bundle(owner, upload), choices)
        with _writing:
            self._write(owner, upload)
        return replace(data, name=upload.name)

    def delete(self, owner: str, upload_id: str) -> None:
        shutil.rmtree(self._folder(owner, upload_id), ignore_errors=True)

    def mends(self, owner: str, upload: Upload, names: Sequence[str]) -> bool:
        """Whether one of these is a new version of a data file in the upload, or in its zip."""
        held = set(map(_identity, upload.files))
        for at in range(len(upload.files)):
            with suppress(DatasetError):
                held |= _identities([self._source(owner, upload, at)])
        return any(_identity(name) in held for name in names if not is_label_list(name))

    def _kept(
        self, owner: str, upload: Upload, files: Sequence[tuple[str, bytes]]
    ) -> Iterator[tuple[str, bytes]]:
        """The upload's files that the new ones do not replace."""
        new = _identities([Source.from_bytes(*file) for file in files])
        new_names = {name for name, _ in files}
        for at, name in enumerate(upload.files):
            is_zip = name.lower().endswith(".zip")
            if name in new_names or (not is_zip and _identity(name) in new):
                continue
            source = self._source(owner, upload, at)
            is_mended = is_zip and not new.isdisjoint(_identities([source]))
            for part in _contents(source) if is_mended else [source]:
                if _identity(part.name) not in new:
                    with part.opener() as stream:
                        yield part.name, stream.read()

    def _source(self, owner: str, upload: Upload, at: int) -> Source:
        path, name = self._folder(owner, upload.id) / str(at), upload.files[at]
        with suppress(OSError), path.open("rb") as stream:
            if (
                not upload.checksums
                or hashlib.file_digest(stream, "sha256").hexdigest() == upload.checksums[at]
            ):
                return Source.from_path(path, name)
        raise DatasetError(f"The stored copy of {name} is damaged or gone. Upload it again.")

    def owner_folder(self, owner: str) -> Path:
        return self.root / hashlib.sha256(owner.encode()).hexdigest()

    def _folder(self, owner: str, upload_id: str) -> Path:
        if not _ID.fullmatch(upload_id):
            raise DatasetError("There is no such upload. Choose another data set.")
        return self.owner_folder(owner) / upload_id

    def check_room(self, owner: str, size: float, n_earlier: int) -> None:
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

    def _write(self, owner: str, upload: Upload, contents: Sequence[bytes] = ()) -> None:
        """The manifest comes last and at once, so an upload is whole or not listed."""
        folder = self._folder(owner, upload.id)
        version = 3 if upload.choices.needs_later_format else 2
        manifest = {"version": version, **asdict(upload), "choices": upload.choices.given()}
        del manifest["id"]
        manifest["seal"] = _seal(manifest)
        try:
            if contents:
                self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(parents=True)
            files = {folder / str(at): content for at, content in enumerate(contents)}
            write_files(
                files | {folder / _MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode()}
            )
        except OSError as error:
            cause = getattr(error.__cause__ or error, "strerror", error)
            raise DatasetError(
                f"The upload {upload.name} could not be stored ({cause}). Free disk space, or set "
                "MLCORE_HOME to a folder that can be written."
            ) from error


def _seal(manifest: dict[str, object]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def _set_name(files: Sequence[tuple[str, bytes]]) -> str:
    try:
        return sort_files([Source.from_bytes(*file) for file in files]).name
    except DatasetError:
        # If only some content is at fault, the other files wait for the mended one.
        if len(files) < 2 or any(name.lower().endswith(".zip") for name, _ in files):
            raise
        return sort_files([Source.from_bytes(name, b"") for name, _ in files]).name


def _identity(name: str) -> str:
    """What a file keeps when it is saved again in another format. A set has one label list."""
    return "/list" if is_label_list(name) else stem(name).casefold()


def _identities(sources: Sequence[Source]) -> set[str]:
    return {_identity(file.name) for source in sources for file in [source, *_contents(source)]}


def _contents(source: Source) -> list[Source]:
    with suppress(DatasetError):
        return unpacked(source)
    return []


def _used(folder: Path) -> float:
    """Megabytes in a folder, which other visitors may be deleting from."""
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                size += Path(parent, name).stat().st_size
    return size / limits.MEGABYTE
