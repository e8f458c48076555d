"""The saved model: a zip that runs no code when it is opened (docs/predicting.md)."""

import io
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from mlcore.data.columns.schema import Schema
from mlcore.data.errors import quoted
from mlcore.evaluation.thresholds import Thresholds
from mlcore.models.parts import PartReader, PartWriter, UnknownPart
from mlcore.models.trained import TrainedModel

FORMAT = "mlcore-model"
FORMAT_VERSION = 1
_MANIFEST = "model.json"
_UPGRADE = "Upgrade multi-label-lab to open it."


class ModelFileError(ValueError):
    """The file cannot be used as a model. The message gives the cause and the way out."""


def model_bytes(model: TrainedModel) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        writer = PartWriter(archive)
        manifest = {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "saved_by": version("multi-label-lab"),
            "about": model.about,
            "schema": model.schema.to_dict(),
            "cutoffs": model.thresholds.cutoffs.tolist(),
            "strict": model.thresholds.strict,
            "check_rows": writer.pack(model.check_rows),
            "check_scores": writer.pack(model.scores(model.check_rows)),
            "estimator": writer.pack(model.estimator),
        }
        writer.write(_MANIFEST, json.dumps(manifest, default=writer.pack).encode())
    return content.getvalue()


def load_model(path: str | Path) -> TrainedModel:
    """Open a saved model, whose ``predict(path)`` labels a file. Nothing in the file is run.

    A file that is damaged, too new, or no longer gives its own scores raises ``ValueError``.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise ModelFileError(f"There is no model file at {path}. Check the path.")
    with path.open("rb") as stream:
        try:
            with ZipFile(stream) as archive:
                return _read(archive, path.name)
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
                "`mlcore train` or the Predict page, as it was saved."
            ) from error


def _read(archive: ZipFile, name: str) -> TrainedModel:
    manifest: dict[str, Any] = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT:
        raise KeyError("format")
    if manifest["version"] > FORMAT_VERSION:
        raise ModelFileError(
            f"{name} is in version {manifest['version']} of the model format, and this release "
            f"reads up to version {FORMAT_VERSION}. {_UPGRADE}"
        )
    reader = PartReader(archive)
    model = TrainedModel(
        reader.unpack(manifest["estimator"]),
        Schema.from_dict(manifest["schema"]),
        Thresholds(np.array(manifest["cutoffs"], dtype=float), manifest["strict"]),
        manifest["about"],
        reader.unpack(manifest["check_rows"]),
    )
    _check_shapes(model)
    expected = reader.unpack(manifest["check_scores"])
    repeated = np.isclose(model.scores(model.check_rows), expected, atol=1e-4).all(axis=1)
    # Another processor's rounding may tip one row's vote.
    if (~repeated).sum() > 1:
        raise ModelFileError(
            f"{name} no longer gives the scores that it gave when release {manifest['saved_by']} "
            "saved it. Use that release, or train the model again."
        )
    return model


def _check_shapes(model: TrainedModel) -> None:
    n_labels = {len(model.schema.labels), len(model.thresholds.cutoffs), model.estimator.n_labels_}
    if len(n_labels) > 1 or len(model.schema.feature_names) != model.estimator.n_features_in_:
        raise ValueError("The parts of the model do not fit together.")
