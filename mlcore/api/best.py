"""``best_model``, and what it gives."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import fields

import pandas as pd

from mlcore.api.arguments import DataLike, one_dataset
from mlcore.api.display import Shown
from mlcore.api.training import DEFAULT_METRIC, chosen_metric
from mlcore.checks import check_number
from mlcore.data.dataset import Dataset
from mlcore.engine.progress import progress_bar
from mlcore.engine.recipe import Recipe
from mlcore.models.best.entrant import activity
from mlcore.models.best.race import Race, Standings
from mlcore.models.best.winner import Winner
from mlcore.models.kept import KeptModel
from mlcore.models.trained import TrainedModel
from mlcore.parallel import limited_threads

__all__ = ["DEFAULT_METRIC", "BestModel", "best_model", "kept_race", "race_for"]


class BestModel(Shown, TrainedModel):
    """The winner of a race: a model like ``train_model``'s, which also knows how it was chosen.

    A saved copy keeps the metric, the three figures and the code in ``about["race"]``.

    Attributes
    ----------
    score, baseline : float
        On rows that the scoring fit did not learn from: the winner's, and that of giving every
        row the same labels, chosen for the metric.
    interval : (float, float)
        The score's 95% interval, by a bootstrap of those rows. NaN if they are too few.
    held_out : (rows, predicted, probabilities)
        Those rows' positions in the data, and their answers.
    code : str
        Python that fits the same model again, from a data set named ``data``.
    reasons, notes : list of str
        How its setting and thresholds were chosen, and reasons for doubt.
    cancelled : bool
        Whether Ctrl-C ended the race.

    Examples
    --------
    >>> import mlcore, pandas as pd
    >>> walks = pd.DataFrame({"km": range(40), "tags": ["easy"] * 20 + ["long"] * 20})
    >>> model = mlcore.best_model(mlcore.load_dataset(walks, labels="tags"), seconds=60)
    >>> model.frame()["status"].tolist().count("the winner")
    1
    """

    def __init__(self, winner: Winner) -> None:
        super().__init__(*(getattr(winner.model, field.name) for field in fields(TrainedModel)))
        self.score, self.interval, self.baseline = winner.score, winner.interval, winner.baseline
        self.code, self.reasons, self.notes = winner.code, winner.reasons, winner.notes
        self.cancelled, self.held_out = winner.cancelled, winner.held_out
        self._standings = winner.standings
        self._caption = f"{winner.headline}\n{winner.detail}"

    def frame(self) -> pd.DataFrame:
        """A row for each entrant, with its last round's ``score`` and its ``gap`` to the winner.

        These are on the rows that made the choice, so they flatter a little.
        """
        return pd.DataFrame(self._standings)

    def _shown(self) -> tuple[str, pd.DataFrame]:
        table = self.frame().set_index("name").rename_axis(None)
        columns = {"gap": "gap to the winner", "round": "round", "status": "outcome"}
        return self._caption, table[list(columns)].rename(columns=columns)

    def _last_lines(self) -> list[str]:
        return [*self.reasons, *super()._last_lines()]


def best_model(
    data: DataLike,
    metric: str = DEFAULT_METRIC,
    seconds: float = 300,
    seed: int = 0,
    *,
    split_by: str | None = None,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> BestModel:
    """Race a short list of methods, tune the leaders, learn probabilities, and fit the winner.

    The score is on the data's test file, or else on outer folds of its rows. The model learns from
    every row that is not from a test file. Ctrl-C keeps the best so far.

    Parameters
    ----------
    data : Dataset, name or path
        One data set.
    metric : str
        What to make best.
    seconds : float
        The time for everything, the last fit included. The race ends sooner if nothing is left
        to try. If it is too short for any fit, a ``ValueError`` names the time needed.
    seed : int
        Seeds the splits and the methods. How far the race gets also depends on the machine.
    split_by, n_jobs, progress
        As for ``compare``.

    Examples
    --------
    >>> import mlcore, pandas as pd
    >>> walks = pd.DataFrame({"km": range(40), "tags": ["easy"] * 20 + ["long"] * 20})
    >>> model = mlcore.best_model(mlcore.load_dataset(walks, labels="tags"), seconds=60)
    >>> model.score > model.baseline
    True
    >>> model.predict(pd.DataFrame({"km": [50]}))["predicted labels"].tolist()
    ['long']
    """
    started = time.monotonic()
    race = race_for(data, metric, seconds, seed, split_by)
    with limited_threads(n_jobs), progress_bar(round(seconds), progress) as bar:
        bar.bar_format = "{n} of {total} seconds |{bar:20}| {desc}"
        for step in race.run():
            if isinstance(step, Winner):
                return BestModel(step)
            bar.set_description_str(activity(step), refresh=False)
            bar.update(min(int(time.monotonic() - started), bar.total) - bar.n)
    raise AssertionError("A race ends with its winner.")


def race_for(
    data: DataLike,
    metric: str = DEFAULT_METRIC,
    seconds: float = 60,
    seed: int = 0,
    split_by: str | None = None,
    entrants: Sequence[Sequence[Recipe]] | None = None,
    tune: bool = True,
) -> Race:
    """The race of ``best_model``, for a caller that shows its steps. Its clock starts now."""
    started = time.monotonic()
    check_number("seconds", seconds, 0, above_low=True)
    goal = chosen_metric(metric)
    rows = one_dataset("best_model", data, seed)
    return Race(rows, goal, float(seconds), int(seed), split_by, entrants, tune, started)


def kept_race(kept: KeptModel, data: Dataset, metric: str, seconds: float) -> Iterator[Standings]:
    """Run a race, and store its winner. A cancelled race does not replace a finished one."""
    for step in race_for(data, metric, seconds).run():
        if not isinstance(step, Winner):
            yield step
        elif not (step.cancelled and kept.is_finished(data)):
            kept.save(step, data)
