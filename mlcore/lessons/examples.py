"""What several lessons share: the controls of their examples, and a contest between methods."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlcore.api.plans import Recipe, plan
from mlcore.arrays import Floats, Labels
from mlcore.evaluation.differences import (
    BETTER,
    CANNOT_TELL,
    TOO_CLOSE,
    WORSE,
    Difference,
    difference,
)
from mlcore.evaluation.metrics import f1
from mlcore.lessons import pictures
from mlcore.lessons.lab import Lab
from mlcore.lessons.lesson import Frame, Question, depends
from mlcore.lessons.pictures import BLUE, Bar, Lane

TENTHS = [step / 10 for step in range(11)]
# At a correlation of 1 all the labels would be one and the same.
_KNOBS: dict[str, tuple[str, Sequence[float]]] = {
    "correlation": ("Label correlation", TENTHS[:-1]),
    "imbalance": ("How many times rarer a swimmer is than the sea", (1, 2, 4, 6, 10, 15, 20)),
    "noise": ("Noise", TENTHS),
    "labels": ("Number of labels", range(2, 9)),
}
_VERDICTS = {
    BETTER: "This is a real gain: the whole band is above 0.",
    WORSE: "This is a real loss: the whole band is below 0.",
    TOO_CLOSE: "This could be luck: the band includes 0.",
    CANNOT_TELL: "One split cannot show whether this is luck.",
}


def knob(lab: Lab, key: str, default: float) -> Any:
    """A slider of the generated photos."""
    label, stops = _KNOBS[key]
    return lab.slide(label, key, stops, default)


def on_own_data(lab: Lab) -> bool:
    """Whether a step leaves its generated example for the lab's data."""
    return lab.choose("Data", "own", {False: "noisy example", True: "chosen data set"}, lab.is_own)


class RowCounts:
    """Several models' hits and yeses in each row, which give micro-F1 on any of the rows."""

    def __init__(self, truth: Labels, predictions: Sequence[Labels]) -> None:
        self.n_true = truth.sum(axis=1)
        self.hits = np.array([(truth & said).sum(axis=1) for said in predictions])
        self.n_said = np.array([said.sum(axis=1) for said in predictions])

    def micro_f1(self, rows: np.ndarray) -> Floats:
        """A value for each model."""
        hits, n_said = self.hits[:, rows].sum(axis=1), self.n_said[:, rows].sum(axis=1)
        return f1(hits, self.n_true[rows].sum(), n_said)


def contest_question(text: str) -> Question:
    return Question(
        text,
        depends("It is clearly better", BETTER, "it wins by more than luck can explain"),
        depends("It is too close to call", TOO_CLOSE, "luck alone could explain the difference"),
        depends("It is clearly worse", WORSE, "it loses by more than luck can explain"),
    )


def contest(lab: Lab, pairs: Sequence[tuple[Recipe, Recipe]], answered: bool) -> Frame:
    """Each challenger against its rival, split by split. The first pair gives the outcome."""
    protocol, joined = lab.protocol, ""
    if protocol.kind == "given":
        # A set's own test file is a single split, which could never tell a gain from luck.
        protocol = replace(protocol, kind="folds", count=5).suited_to(lab.data)
        joined = " Its training and test files are put together for this."
    where = f"Data: {lab.data.name}, with {protocol.describe()}.{joined}"
    first, rival = pairs[0]
    recipes = {recipe.name: recipe for pair in pairs for recipe in pair}
    trials = plan([lab.data], [*recipes.values()] if answered else [rival], protocol, lab.seed)
    by_method = lab.micro_f1("Comparing the methods", trials).groupby(
        np.array([trial.tags["method"] for trial in trials])
    )
    scores = {name: values.to_numpy() for name, values in by_method}
    if not answered:
        known = [Bar(f"split {n}", value) for n, value in enumerate(scores[rival.name][:8], 1)]
        groups = {f"{rival.name}: micro-F1": known, first.name: [Bar("each split", None)]}
        return Frame([pictures.bars(groups, where, top=1)])
    sizes = len(trials[0].split.train), len(trials[0].split.test)
    gaps = {a.name: difference(scores[a.name], scores[b.name], *sizes) for a, b in pairs}
    lanes = [
        Lane(a.name, scores[a.name] - scores[b.name], BLUE, (gaps[a.name].low, gaps[a.name].high))
        for a, b in pairs
    ]
    reading = f"A dot is one split. The true difference is probably inside the band. {where}"
    picture = pictures.lanes(lanes, f"Micro-F1 gained over {rival.name}", reading, at=0)
    return Frame([picture], *verdict(gaps))


def verdict(gaps: Mapping[str, Difference]) -> tuple[str, str]:
    """The result in words, and the outcome of the first gap."""
    sentences = [
        f"{name}: the mean difference is {gap.mean:+z.3f}. {_VERDICTS[gap.word]}"
        for name, gap in gaps.items()
    ]
    word = next(iter(gaps.values())).word
    return " ".join(sentences), TOO_CLOSE if word == CANNOT_TELL else word
