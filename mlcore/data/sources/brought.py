"""Files that a visitor has brought and that are no data set: scores, a run, rows to label.

They lie with that visitor's uploads and count towards the same caps. Each ``slot``, which the
program names, is one zip: the files under numbers, and their names in a ``manifest.json``.
"""

import io
import json
import zipfile
from collections.abc import Mapping

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.sources.uploads import UploadStore
from mlcore.files import write_file

FORMAT_VERSION = 1
_MANIFEST = "manifest.json"


class Brought:
    """One visitor's files for one purpose."""

    def __init__(self, owner: str, slot: str) -> None:
        self._owner, self._uploads = owner, UploadStore()
        self.path = self._uploads.owner_folder(owner) / f"{slot}.zip"

    @property
    def stamp(self) -> str | None:
        """Changes whenever the files do, so it can key a cache. None if there are none."""
        try:
            found = self.path.stat()
        except OSError:
            return None
        return f"{self.path} {found.st_ino} {found.st_mtime_ns} {found.st_size}"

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
        try:
            growth = packed.tell() - (self.path.stat().st_size if self.stamp else 0)
            if growth > 0:
                self._uploads.check_room(self._owner, growth / limits.MEGABYTE, 0)
            self._uploads.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.parent.mkdir(exist_ok=True)
            write_file(self.path, packed.getvalue())
        except OSError as error:
            raise DatasetError(
                f"{', '.join(files)} could not be stored. Free some disk space, or set "
                "MLCORE_HOME to a folder that can be written."
            ) from error

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
