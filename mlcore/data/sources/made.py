"""What a visitor keeps beside the uploads, within the same caps: models, answers, other files."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress

from mlcore.data.errors import DatasetError
from mlcore.data.sources.uploads import UploadStore
from mlcore.upgrades.brought import adopt

# How an upload's name in the address begins.
UPLOAD = "upload-"
FORMAT_VERSION = 1
_MANIFEST = "manifest.json"


class Made:
    """The ``folder`` for what ``owner`` makes from the data set that the address calls ``source``.

    It lies within an upload's own folder, so that deleting the upload deletes it. Without a
    source, it is the visitor's own.
    """

    def __init__(self, owner: str, source: str | None) -> None:
        self._owner, self._uploads = owner, UploadStore()
        self.folder, self._within = self._uploads.owner_folder(owner), self._uploads.root
        if source and source.startswith(UPLOAD):
            self._within = self._uploads.folder(owner, source.removeprefix(UPLOAD))
            self.folder = self._within / "made"
        elif source:
            self.folder /= f"made-{hashlib.sha256(source.encode()).hexdigest()[:32]}"

    def write(self, files: Mapping[str, bytes]) -> None:
        """All or none, within the visitor's room. A deleted upload is not brought back."""
        replaced = [self.folder / name for name in files if (self.folder / name).exists()]
        growth = sum(map(len, files.values())) - sum(path.stat().st_size for path in replaced)
        if growth > 0:
            self._uploads.check_room(self._owner, growth)
        self._uploads.write(self.folder, files, self._within)

    def stamp(self, name: str) -> str | None:
        """Changes whenever that file does, so it can key a cache. None if there is no such file."""
        with suppress(OSError):
            found = (self.folder / name).stat()
            return f"{self.folder / name} {found.st_ino} {found.st_mtime_ns} {found.st_size}"
        return None


class Brought:
    """One visitor's files that are no data set: scores, a run, or rows to label.

    Each ``slot``, which the program names, is one zip: the files under numbers, and their names
    in a ``manifest.json``. With a ``source``, they belong to that data set.
    """

    def __init__(self, owner: str, slot: str, source: str | None = None) -> None:
        self._made = Made(owner, source)
        self.path = self._made.folder / f"{slot}.zip"
        if source:
            adopt(Made(owner, None).folder / self.path.name, self.path)

    @property
    def stamp(self) -> str | None:
        """Changes whenever the files do, so it can key a cache. None if there are none."""
        return self._made.stamp(self.path.name)

    def read(self) -> dict[str, bytes]:
        """Each file's content by its name."""
        if self.stamp is None:
            return {}
        try:
            with zipfile.ZipFile(self.path) as archive:
                manifest = json.loads(archive.read(_MANIFEST))
                if manifest["version"] <= FORMAT_VERSION:
                    return {n: archive.read(str(at)) for at, n in enumerate(manifest["files"])}
        # Damaged bytes can name any of the zip format's decompressors, each with its own errors.
        except Exception as error:
            raise DatasetError(
                f"Your stored {self.path.name} is damaged. Give the files again."
            ) from error
        raise DatasetError(
            f"Your stored {self.path.name} is from a newer Multi-Label Lab (format "
            f"{manifest['version']}). Upgrade, or give the files again."
        )

    def write(self, files: Mapping[str, bytes]) -> None:
        """In place of the earlier files, which stay if these cannot be stored."""
        if not files:
            self.delete()
            return
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(_MANIFEST, json.dumps({"version": FORMAT_VERSION, "files": [*files]}))
            for at, content in enumerate(files.values()):
                archive.writestr(str(at), content)
        self._made.write({self.path.name: packed.getvalue()})

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
