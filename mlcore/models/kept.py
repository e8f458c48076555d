"""A race's winner on disk: its model file, with the race and the answers that gave its score."""

import json
from contextlib import suppress

from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.sources.made import Made
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.models.best.entrant import Standing
from mlcore.models.best.winner import HeldOut, Winner
from mlcore.models.model_file import ModelFileError, opened_model
from mlcore.models.trained import SUFFIX, load_model

_PLAIN = ("name", "scored_on", "score", "baseline", "code", "cancelled", "notes", "reasons")


class KeptModel:
    """The one winner that is kept under ``name`` for a data set. A new one replaces it."""

    def __init__(self, made: Made, name: str = "best") -> None:
        self._made, self.path = made, made.folder / f"{name}{SUFFIX}"

    @property
    def stamp(self) -> str | None:
        """Changes whenever the model does. None if there is none."""
        return self._made.stamp(self.path.name)

    def save(self, winner: Winner, data: Dataset) -> None:
        race = {
            name: getattr(winner, name) for name in (*_PLAIN, "interval", "standings", "doubts")
        }
        race |= {"metric": winner.metric.name, "data": _identity(data)}
        content = winner.model.to_bytes(race=json.dumps(race), held_out=list(winner.held_out))
        self._made.write({self.path.name: content})

    def load(self, data: Dataset) -> Winner | None:
        """None if there is none. If ``data`` has changed since, it has no held-out rows."""
        if self.stamp is None:
            return None
        try:
            model = load_model(self.path)
            with opened_model(self.path) as (manifest, reader):
                race, held_out = json.loads(manifest["race"]), reader.unpack(manifest["held_out"])
        except ModelFileError as error:
            raise DatasetError(
                "Your stored model is damaged, or from another release. Run the race again."
            ) from error
        if race["data"] != _identity(data):
            held_out = [part[:0] for part in held_out]
        return Winner(
            metric=KNOWN_METRICS[race["metric"]],
            model=model,
            held_out=HeldOut(*held_out),
            interval=tuple(race["interval"]),
            standings=[Standing(*each) for each in race["standings"]],
            doubts=race.get("doubts", ()),
            **{name: race[name] for name in _PLAIN},
        )

    def is_finished(self, data: Dataset) -> bool:
        """Whether it is the winner of a race on this data that ran to its end."""
        with suppress(DatasetError):
            winner = self.load(data)
            return bool(winner and len(winner.held_out.rows) and not winner.cancelled)
        return False


def _identity(data: Dataset) -> list[object]:
    return [data.fingerprint, data.label_names, data.n_train]
