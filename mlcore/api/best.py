"""``best_model``, and what it gives."""

import time
from dataclasses import fields

import pandas as pd

from mlcore.api.arguments import DataLike, request, several
from mlcore.api.display import Shown
from mlcore.checks import check_number
from mlcore.engine.progress import progress_bar
from mlcore.engine.store import ResultStore
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.splits import MAX_SEED
from mlcore.experiments.experiment_file import one_of
from mlcore.models.best.entrant import activity
from mlcore.models.best.race import Race, held_out_split
from mlcore.models.best.winner import Winner
from mlcore.models.trained import TrainedModel
from mlcore.parallel import limited_threads


class BestModel(Shown, TrainedModel):
    """The winner of a race: a model like ``train_model``'s, which also knows how it was chosen.

    A saved copy keeps the metric, the three figures and the code in ``about["race"]``.

    Attributes
    ----------
    score, baseline : float
        On rows that took no part in the choice: the winner, and each label's usual answer.
    interval : (float, float)
        The score's 95% interval, by a bootstrap of those rows. NaN if they are too few.
    code : str
        Python that fits the same model again, from a data set named ``data``.
    reasons, notes : list of str
        Why it won, and reasons for doubt.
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
        self.cancelled, self._standings = winner.cancelled, winner.standings
        self._caption = f"{winner.headline}\n{winner.detail}"

    def frame(self) -> pd.DataFrame:
        """A row for each entrant, with its last round's scores within the training rows.

        ``plain_score`` is at the method's own threshold, and ``score`` at the learned ones.
        """
        return pd.DataFrame(self._standings)

    def _shown(self) -> tuple[str, pd.DataFrame]:
        table = self.frame().set_index("name").rename_axis(None)
        columns = {"score": "race score", "round": "round", "status": "outcome"}
        return self._caption, table[list(columns)].rename(columns=columns)

    def _last_lines(self) -> list[str]:
        return self.reasons + super()._last_lines()


def best_model(
    data: DataLike,
    metric: str = "macro_f1",
    seconds: float = 300,
    seed: int = 0,
    *,
    split_by: str | None = None,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> BestModel:
    """Race a short list of methods, tune the leaders, learn thresholds, and fit the winner.

    The data's test file, or else a fifth of its rows, takes no part in the choice and gives the
    score. The model then learns from every row that is not from a test file. Ctrl-C keeps the best
    so far.

    Parameters
    ----------
    data : Dataset, name or path
        One data set.
    metric : str
        What to make best.
    seconds : float
        The time for everything, the last fit included. The race ends sooner if nothing is left
        to try. If it is too short for any fit, a ``ValueError`` says so.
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
    check_number("seconds", seconds, 0, above_low=True)
    check_number("seed", seed, 0, MAX_SEED, whole=True)
    goal = KNOWN_METRICS[one_of("metric", metric, KNOWN_METRICS, "metric")]
    if len(several(data)) != 1:
        raise ValueError("best_model takes one data set; call it once for each.")
    (rows,) = request(data, "br").datasets
    split = held_out_split(rows, split_by, int(seed))
    race = Race(rows, split, goal, float(seconds), int(seed), ResultStore(), started)
    with limited_threads(n_jobs), progress_bar(round(seconds), progress) as bar:
        bar.bar_format = "{n} of {total} seconds |{bar:20}| {desc}"
        for step in race.run():
            if isinstance(step, Winner):
                return BestModel(step)
            bar.set_description_str(activity(step), refresh=False)
            bar.update(min(int(time.monotonic() - started), bar.total) - bar.n)
    raise AssertionError("A race ends with its winner.")
