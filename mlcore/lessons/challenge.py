"""The open challenge: beat LC-RAKEL's default in a few tries, then meet the held-out rows."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from mlcore.api.plans import Trial, computing
from mlcore.data.dataset import Dataset
from mlcore.evaluation.differences import BETTER, WORSE, difference
from mlcore.evaluation.splits import Split
from mlcore.lessons import pictures
from mlcore.lessons.examples import TENTHS, RowCounts
from mlcore.lessons.lab import Control, Lab, held_out_predictions
from mlcore.lessons.lesson import Frame, Picture
from mlcore.lessons.pictures import BLUE, ORANGE, Bar
from mlcore.methods.registry import METHODS

N_TRIES, _N_TRAIN, _N_TUNING, _N_HELD_OUT, _N_PARTS = 5, 150, 20, 1000, 10
TITLE = "Can you beat the default?"
SAYS = (
    f"Tune LC-RAKEL in {N_TRIES} tries, then hand in your best setting. Each try is scored on "
    f"{_N_TUNING} **tuning rows**. The final score is micro-F1 on {_N_HELD_OUT:,} **held-out "
    "rows**, and you see it only once."
)
_SLIDERS: dict[str, tuple[str, Sequence[Any]]] = {
    "k": ("k: labels in a labelset", range(1, 7)),
    "m": ("m: models", range(4, 33, 4)),
    "t": ("t: share of votes for a yes", TENTHS[1:-1]),
}
_VERDICTS = {BETTER: "You beat the default", WORSE: "The default wins"}
_SECONDS = 2.0


class Try(NamedTuple):
    k: int = 3
    m: int = 16
    t: float = 0.5

    def __str__(self) -> str:
        return f"k {self.k}, m {self.m}, t {self.t:.1f}"


# Every setting that the sliders reach, by its words.
TRIES = {
    str(Try(*values)): Try(*values)
    for values in product(*(stops for _, stops in _SLIDERS.values()))
}


def sliders(lab: Lab) -> list[Control]:
    lab.controls = []
    for key, (label, stops) in _SLIDERS.items():
        lab.slide(label, key, stops, getattr(Try(), key))
    return lab.controls


class Grid:
    """Micro-F1 of every try: on the tuning rows, on the held-out rows, and on parts of those."""

    def __init__(self, data: Dataset) -> None:
        split = Split(np.arange(_N_TRAIN), np.arange(_N_TRAIN, data.n_rows))
        settings = (
            {"labelset_size": k, "n_models": m, "threshold": t} for k, m, t in TRIES.values()
        )
        trials = [Trial(data, METHODS["lc-rakel"], setting, split, 0) for setting in settings]
        counts = RowCounts(data.Y[split.test], held_out_predictions(trials, None))
        tuning, held_out = np.split(np.arange(len(split.test)), [_N_TUNING])
        parts = np.array([counts.micro_f1(rows) for rows in np.split(held_out, _N_PARTS)]).T
        self.tuning, self.held_out, self.parts = (
            dict(zip(TRIES.values(), values, strict=True))
            for values in (counts.micro_f1(tuning), counts.micro_f1(held_out), parts)
        )

    def bar(self, attempt: Try) -> Bar:
        return Bar(str(attempt), self.tuning[attempt], BLUE)

    def board(self, tries: Sequence[Try]) -> Picture:
        """The default's tuning score, then a line for each try, made or not."""
        bars = [Bar(f"default: {Try()}", self.tuning[Try()]), *map(self.bar, tries)]
        bars += [Bar(f"try {n + 1}", None) for n in range(len(tries), N_TRIES)]
        reading = f"Generated photos with 8 labels. Each model learns from {_N_TRAIN} other photos."
        return pictures.bars({"Micro-F1 on the tuning rows": bars}, reading, form=".3f", top=1)

    def ending(self, final: Try) -> Frame:
        """What comes of handing in ``final``. The outcome is the word for its difference."""
        # Both models are fixed and the parts share no row, so the interval needs no widening.
        word = difference(self.parts[final], self.parts[Try()], 1, 0).word
        claimed, real = round(self.tuning[final], 3), round(self.held_out[final], 3)
        luck = "This time, your tuning score was not too high."
        if claimed > real:
            luck = f"Your tuning score was {claimed - real:.3f} too high."
        groups = {
            f"{whose}: {each}": [
                Bar("tuning rows", self.tuning[each], ORANGE),
                Bar("held-out rows", self.held_out[each], BLUE),
            ]
            for whose, each in {"Yours": final, "The default": Try()}.items()
        }
        return Frame(
            [pictures.bars(groups, "Micro-F1 on generated photos.", form=".3f", top=1)],
            f"{_VERDICTS.get(word, 'Too close to call')}: you score {real:.3f}, and the default "
            f"scores {self.held_out[Try()]:.3f}. {luck}",
            word,
        )


def grid(lab: Lab) -> Grid:
    n_rows = _N_TRAIN + _N_TUNING + _N_HELD_OUT
    data = lab.toy(noise=0.3, correlation=0.1, imbalance=2, n_labels=8, n_rows=n_rows)
    score = partial(_shared_grid, data)
    return lab.run(computing("Preparing the challenge", lab.seed, score, _SECONDS, 0))[0]


# The photos are generated, so a whole class can share one grid.
_shared_grid = lru_cache(maxsize=32)(Grid)
