"""The saved model: a zip that runs no code when it is opened (docs/how-to/predicting.md)."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from mlcore.models.parts import PartReader, PartWriter, UnknownPart
from mlcore.upgrades.model import VERSION, upgraded
from mlcore.wording import quoted

FORMAT = "mlcore-model"
_MANIFEST = "model.json"
_UPGRADE = "Upgrade multi-label-lab to open it."


class ModelFileError(ValueError):
    """The file cannot be used as a model. The message gives the cause and the way out."""


def model_bytes(plain: Mapping[str, Any], parts: Mapping[str, Any]) -> bytes:
    """``plain`` values go into the manifest as they are, and ``parts`` are packed."""
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        writer = PartWriter(archive)
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "saved_by": version("multi-label-lab"),
            **plain,
            **{name: writer.pack(part) for name, part in parts.items()},
        }
        writer.write(_MANIFEST, json.dumps(manifest, default=writer.pack).encode())
    return content.getvalue()


@contextmanager
def opened_model(path: str | Path) -> Iterator[tuple[dict[str, Any], PartReader]]:
    """The manifest, and a reader of its parts. Any error within the block is the file's."""
    if not isinstance(path, str | PathLike):
        raise ModelFileError(f"path is a {type(path).__name__}; give the path of a model file.")
    path = Path(path).expanduser()
    if not path.is_file():
        raise ModelFileError(f"There is no model file at {path}. Check the path.")
    with path.open("rb") as stream:
        try:
            with ZipFile(stream) as archive:
                # A part's checksum is tested at its end, which a damaged array may never reach.
                if archive.testzip():
                    raise BadZipFile
                yield _manifest(archive, path.name), PartReader(archive)
        except ModelFileError:
            raise
        except UnknownPart as error:
            raise ModelFileError(
                f"{path.name} holds a part of the unknown type {quoted(str(error))}, which was not "
                f"loaded. It may come from a newer release. {_UPGRADE}"
            ) from None
        # Damage can surface in zipfile, json, NumPy, XGBoost or the estimator, as any error.
        except Exception as error:
            raise ModelFileError(
                f"{path.name} is not a saved model, or it is damaged. Give a file from "
                "`mlcore train` or the Model page, as it was saved."
            ) from error


def _manifest(archive: ZipFile, name: str) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT:
        raise KeyError("format")
    if manifest["version"] > VERSION:
        raise ModelFileError(
            f"{name} is in version {manifest['version']} of the model format, and this release "
            f"reads up to version {VERSION}. {_UPGRADE}"
        )
    return upgraded(manifest)
