"""Lesson 6: tuning and doubt."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.api.plans import Recipe, plan
from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import MAX_SEED, Protocol
from mlcore.lessons import pictures
from mlcore.lessons.examples import RowCounts, on_own_data
from mlcore.lessons.lab import Lab
from mlcore.lessons.lesson import Choice, Frame, Lesson, Question, right
from mlcore.lessons.pictures import BLUE, GREY, ORANGE
from mlcore.methods.registry import METHODS, Value
from mlcore.wording import counted, joined

N_DRAWS = 200
LC_RAKEL = METHODS["lc-rakel"]
_RECIPES = [Recipe(LC_RAKEL.name, name=LC_RAKEL.title)]
_HALVES = Protocol("repeats", 1)

LESSON = Lesson(
    goal="To **tune** a method, you try several settings, such as LC-RAKEL's k, and keep the best "
    "one. But the best setting may only have been lucky.\n\n**Your goal:** to know whether a gain "
    "is real or only luck.",
    photos=("mountain snow forest", "city night fireworks", "sea beach sunset"),
    recap=(
        "Every score is partly **luck**: another seed gives another number.",
        "Trust a difference only if you see it on **most splits**.",
        "The best of many settings was also lucky, so its own score is **too high**.",
        "Choose the setting on some rows. Report its score on **other rows**, and only once.",
    ),
    quiz=(
        Question(
            "On one split, A scores 0.712 and B scores 0.709. What do you do?",
            Choice("Report that A is better", "With another seed, B could easily win."),
            right("Compare them on more splits", "Then you can see how much of it is luck."),
        ),
        Question(
            "You tried 200 settings on the test rows. Can you trust the best score?",
            right("No: it is likely too high", "You used these rows to choose, so it is no test."),
            Choice("Yes: no model learned from them", "You learned from them when you chose."),
        ),
        Question(
            "What brings the winner's score closer to the truth?",
            Choice("Trying more settings", "With more tries, one is more likely to be lucky."),
            right("Choosing on more rows", "Luck matters less with many rows."),
            Choice("Picking a good seed", "That is just another way to choose a lucky result."),
        ),
    ),
)


@LESSON.step(
    "seeds",
    "Which k is best?",
    "This curve shows LC-RAKEL's score for each k. But its held-out rows and its labelsets were "
    "chosen at random. A **seed** is a number that decides these random choices.",
    Question(
        "We keep the data and the method, and change only the seed. What can change?",
        Choice("Nothing important", "Other rows are held out, and some rows are harder."),
        Choice("The scores, but never the best k", "Luck moves each point by a different amount."),
        right("The scores, and also the best k", "Settings with close scores can change places."),
    ),
    further=("tune", "Try settings yourself", ""),
)
def _seeds(lab: Lab, answered: bool) -> Frame:
    n_seeds, data = lab.slide("Seeds", "seeds", (1, 2, 3, 4, 5, 7, 10), 5), _data(lab)
    seeds = [(lab.seed + step) % (MAX_SEED + 1) for step in range(n_seeds if answered else 1)]
    sizes = _sweep("labelset_size", data)[:5]
    protocol, grid = _HALVES.suited_to(data), {"labelset_size": sizes}
    trials = [trial for seed in seeds for trial in plan([data], _RECIPES, protocol, seed, grid)]
    scores = lab.micro_f1("Trying each k", trials).to_numpy().reshape(len(seeds), -1)
    curves = pd.DataFrame(scores.T, pd.Index(sizes, name="k"), [f"seed {seed}" for seed in seeds])
    reading = f"Data: {data.name}. A line is one seed. The ring marks its best k."
    named, best = {f"seed {lab.seed}": BLUE}, curves.idxmax()
    shown = [pictures.curves(curves, named, "Micro-F1", reading, ringed=best.to_dict())]
    if len(seeds) == 1:
        return Frame(shown, "With one seed, we cannot see how much is luck. Add more seeds.")
    if (curves.nunique() == 1).all():
        return Frame(shown, "On this data, every k gives the same score.")
    wins = [f"k = {k} wins with {counted(n, 'seed')}" for k, n in best.value_counts().items()]
    result = (
        f"Here {joined(wins)}. For the same k, the seeds differ by up to "
        f"{np.ptp(scores, axis=0).max():.2f}."
    )
    if len(wins) == 1:
        result += " The winner never changes, so we can trust it more."
    return Frame(shown, result)


@LESSON.step(
    "flattery",
    "The best of many",
    "Now we try many settings, one after another. We score each on the same few rows, and keep the "
    "best so far. So the winner's score can only go up.",
    Question(
        "We score the final winner on new rows. What should we expect?",
        Choice("The same score", "We chose the winner for its high score, which was partly luck."),
        right("A lower score", "It won because it is good and lucky. The luck does not repeat."),
        Choice("A higher score", "That can happen sometimes, but on average the score is lower."),
    ),
)
def _flattery(lab: Lab, answered: bool) -> Frame:
    n_rows = lab.slide("Rows to choose on", "choosing", (10, 20, 40, 60, 80, 100), 20)
    data = _data(lab)
    # Settings that differ only in m and t share a fit.
    grid = {
        "labelset_size": _sweep("labelset_size", data)[:4],
        "n_models": _sweep("n_models", data)[1:6] or _sweep("n_models", data),
        "threshold": (0.3, 0.4, 0.5, 0.6),
    }
    trials = plan([data], _RECIPES, _HALVES.suited_to(data), lab.seed, grid)
    predictions = lab.predictions(f"Trying {len(trials)} settings", trials)
    truth = data.Y[trials[0].split.test]
    n_rows = min(n_rows, max(len(truth) // 2, 1))
    curve = best_of_many(truth, predictions, n_rows, lab.seed)
    picture = pictures.curves(
        curve if answered else curve[["same rows"]],
        {"same rows": ORANGE if answered else GREY, "new rows": BLUE},
        "The winner's micro-F1",
        f"Data: {data.name}. “Same rows” are the {n_rows} rows that chose the winner. Each line is "
        f"the mean of {N_DRAWS} repeats.",
    )
    # Rounded first, so that the sum on screen adds up.
    claimed, fresh = curve.iloc[-1].round(3)
    result = (
        f"The winner scores {claimed:.3f} on the rows that chose it, and {fresh:.3f} on new rows."
    )
    if claimed > fresh:
        result += f" So its first score was {claimed - fresh:.3f} too high."
    return Frame([picture], result)


def best_of_many(
    truth: Labels, predictions: Sequence[Labels], n_choosing: int, seed: int
) -> pd.DataFrame:
    """Micro-F1 of the winner among the first 1, 2, 3... settings tried, averaged over many draws.

    Each draw tries the settings in a new order and takes ``n_choosing`` random rows to choose the
    winner on. It is scored on those ``same rows``, and on the others, the ``new rows``.
    """
    counts, random = RowCounts(truth, predictions), np.random.RandomState(seed)
    tried = np.arange(len(predictions))
    totals = np.zeros((2, len(tried)))
    for _ in range(N_DRAWS):
        order = random.permutation(tried)
        parts = np.split(random.permutation(len(truth)), [n_choosing])
        choosing, fresh = (counts.micro_f1(rows)[order] for rows in parts)
        is_record = choosing > np.r_[-1, np.maximum.accumulate(choosing)[:-1]]
        winner = np.maximum.accumulate(np.where(is_record, tried, 0))
        totals += choosing[winner], fresh[winner]
    index = pd.Index(tried + 1, name="Settings tried")
    return pd.DataFrame(totals.T / N_DRAWS, index, ["same rows", "new rows"])


def _data(lab: Lab) -> Dataset:
    return lab.data if on_own_data(lab) else lab.toy(noise=0.4, n_rows=400)


def _sweep(name: str, data: Dataset) -> tuple[Value, ...]:
    return LC_RAKEL.parameter(name).sweep_for(data.n_labels)
