"""The race on a sheet's tagged rows, its winner's suggestions, and its learning curve."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.dataset import Dataset
from mlcore.engine.fitting import fold_scores
from mlcore.engine.recipe import Recipe
from mlcore.evaluation.metrics import KNOWN_METRICS, metric_value
from mlcore.features.sentences import (
    NoSentenceModel,
    Report,
    SentenceModel,
    no_report,
    sentence_model,
)
from mlcore.features.vectors import joined_texts
from mlcore.models.best.race import Race
from mlcore.models.best.short_list import short_list
from mlcore.models.best.winner import Winner
from mlcore.models.folds import FEWEST_ROWS, final_split, judging_folds, scored_rows
from mlcore.parallel import Cancelled
from mlcore.tagging.sheet import Edits, Sheet

# It judges the order of each label's rows, which every later choice of a cutoff rests on.
METRIC = KNOWN_METRICS["macro_average_precision"]
# On text the others take many times as long, and seldom win.
_TEXT_METHODS = ("br", "kernel-ridge")
# The rest of the time is for reading and tagging the other rows.
_RACE_SHARE = 0.6
DEFAULT_SECONDS = 60
_FEWEST_SAMPLED = 20
# The learning curve is measured at these shares of the rows, and forecast at these multiples.
_SHARES, GROWTHS = (0.125, 0.25, 0.5, 1.0), (2, 4)
_SMALLEST_FIT = 5


@dataclass(frozen=True, eq=False)
class Suggestions:
    """A model's answers for every row of a sheet, having learned with these ``edits``.

    A row's answer is from a fit that did not learn from it, unless it is one of the ``seen``.
    """

    sheet: Sheet
    edits: Edits
    winner: Winner
    probabilities: Floats
    predicted: Labels
    seen: Integers

    def sample(self, edits: Edits) -> Integers:
        """The randomly tagged rows that can judge the model. None at all, if they are too few."""
        rows = np.setdiff1d(self.sheet.random_sample(edits), self.seen)
        return rows if len(rows) >= _FEWEST_SAMPLED else rows[:0]

    def score(self, edits: Edits) -> float | None:
        """Its macro average precision on the sample, if there is one."""
        rows = self.sample(edits)
        if not len(rows):
            return None
        truth = self.sheet.tags(edits)[rows]
        return metric_value(METRIC.name, truth, self.predicted[rows], self.probabilities[rows])


def entrants(
    data: Dataset, descriptions: Mapping[str, str], model_name: str | None = None
) -> list[list[Recipe]]:
    """The race's short list, with the labels' descriptions and the sentence model to use."""
    if f"sure:{data.label_names[0]}" in data.roles:
        raise ValueError(
            f"{data.name} already holds a model's tags, which must not pass for a person's. Start "
            "from the sheet that has only your own."
        )
    if data.n_rows < FEWEST_ROWS:
        raise ValueError(
            f"Too few rows of {data.name} are tagged to learn from. Tag at least {FEWEST_ROWS}, "
            "and better a few hundred."
        )
    if model_name and data.texts:
        # One that was asked for by name must not be passed over.
        sentence_model(model_name)
    listed = short_list(data, METRIC, descriptions, model_name)
    return [forms for forms in listed if not data.texts or forms[0].method in _TEXT_METHODS]


def race(
    data: Dataset, runners: list[list[Recipe]], seconds: float, seed: int, report: Report
) -> Winner:
    """Folds are by row, as the untagged rows come from the same groups and times."""
    for setting in (forms[0].settings for forms in runners if "text" in forms[0].settings):
        # Ahead of the race, so that a slow download does not use up its time. It tells a failure.
        with suppress(NoSentenceModel):
            _read(sentence_model(setting.get("sentence_model"), report), data, report)
    started, tune = time.monotonic(), len(runners) > 1 and not data.texts
    seconds *= _RACE_SHARE
    for step in Race(data, METRIC, seconds, seed, "row", runners, tune).run():
        if not isinstance(step, Winner):
            report("Learning from your tags", min(1, (time.monotonic() - started) / seconds))
        elif not step.cancelled:
            return step
    raise Cancelled


def suggest(
    sheet: Sheet,
    edits: Edits,
    winner: Winner,
    report: Report = no_report,
    folder: Path | None = None,
) -> Suggestions:
    """The winner's answers for every row. ``folder`` keeps the texts' vectors between runs."""
    vectors = winner.model.encoder.vectors_
    if vectors:
        _read(vectors.model, sheet.rows, report, folder)
    report("Tagging the rest", 1.0)
    probabilities, predicted = winner.model.answers(sheet.rows)
    learned = sheet.to_learn_from(edits).positions
    held_out = learned[winner.held_out.rows]
    probabilities[held_out] = winner.held_out.probabilities
    predicted[held_out] = winner.held_out.predicted
    return Suggestions(
        sheet, edits, winner, probabilities, predicted, np.setdiff1d(learned, held_out)
    )


def learning_curve(suggestions: Suggestions) -> pd.DataFrame:
    """``rows`` learned from, the ``score`` of such fits, and whether that was ``measured``.

    Every size is scored on the same folds. Beyond them, each doubling of the rows is taken to add
    the same share of what is left to gain as the last two did.
    """
    data, winner = suggestions.sheet.to_learn_from(suggestions.edits), suggestions.winner
    seed = winner.model.about["seed"]
    folds, random = judging_folds(data, final_split(data, "row"), seed), np.random.RandomState(seed)
    shuffled = [replace(fold, train=random.permutation(fold.train)) for fold in folds]
    n_train = min(len(fold.train) for fold in folds)
    sizes = sorted({max(round(share * n_train), _SMALLEST_FIT) for share in _SHARES})
    truth, scores = data.Y[scored_rows(folds)], []
    for size in sizes:
        splits = [replace(fold, train=np.sort(fold.train[:size])) for fold in shuffled]
        units = [winner.recipe.trial(data, own, seed, private=True).units[0] for own in splits]
        pooled = np.vstack(fold_scores(units))
        scores.append(metric_value(METRIC.name, truth, np.zeros(truth.shape, np.int8), pooled))
    left = np.log(1 - np.minimum(scores, 0.999))
    slope = min(0.0, np.polyfit(np.log(sizes[-3:]), left[-3:], 1)[0])
    later = data.n_rows * np.array(GROWTHS)
    expected = 1 - (1 - scores[-1]) * (later / sizes[-1]) ** slope
    table = pd.DataFrame({"rows": [*sizes, *later], "score": [*scores, *expected]})
    return table.assign(measured=table["rows"] <= sizes[-1])


def _read(model: SentenceModel, rows: Dataset, report: Report, folder: Path | None = None) -> None:
    for share in model.prepare(joined_texts(rows.texts), folder):
        report("Reading the texts", share)
