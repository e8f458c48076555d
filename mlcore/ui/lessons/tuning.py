"""Lesson 6: tuning and doubt."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.runner import run_units
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, TrialResult
from mlcore.evaluation.metrics import f1
from mlcore.evaluation.splits import MAX_SEED, Protocol
from mlcore.methods.registry import METHODS, Value
from mlcore.ui.lessons import pictures
from mlcore.ui.lessons.examples import on_own_data, own_data_switch, toy
from mlcore.ui.lessons.lesson import Choice, Lesson, Question, Result, right
from mlcore.ui.lessons.pictures import BLUE, GREY, ORANGE
from mlcore.ui.shell import results, state, widgets
from mlcore.ui.shell.glossary import explain

LESSON = Lesson(
    goal="To **tune** a method is to try several settings, such as LC-RAKEL's k, and keep the "
    "best. It is also the easiest way to fool yourself.\n\n**Your goal:** to tell a real gain "
    "from a lucky one.",
    photos=("mountain snow forest", "city night fireworks", "sea beach sunset"),
    recap=(
        "Every score is partly **luck**: another seed gives another number.",
        "Trust a difference only if it shows on **most splits**.",
        "The winner of many tries is partly the luckiest, so its own score **flatters** it.",
        "Choose on some rows. Report on **others**, and use those once.",
    ),
    quiz=(
        Question(
            "On one split, A scores 0.712 and B 0.709. What do you do?",
            Choice("Report that A is better", "Another seed could easily turn that round."),
            right("Compare them on more splits", "Only then can you see how large luck is."),
        ),
        Question(
            "You tried 200 settings on the test rows. What is the best score worth?",
            right("It is likely too high", "The test rows chose it, so they are no longer a test."),
            Choice("It is fair: no model learned from them", "But you did, when you chose."),
        ),
        Question(
            "What makes the flattery smaller?",
            Choice("Trying more settings", "More tries give luck more chances."),
            right("Choosing on more rows", "Luck evens out over many rows."),
            Choice("Picking a good seed", "That is one more way of choosing the luckiest."),
        ),
    ),
)


@LESSON.step(
    "seeds",
    "Which k is best?",
    "This curve scores LC-RAKEL at each k, and seems to answer. But chance chose its held-out rows "
    "and its labelsets. A **seed** is the number that fixes such random choices.",
    Question(
        "We keep the data and the method, and change only the seed. What can change?",
        Choice("Nothing that matters", "Other rows are held out, and some are harder than others."),
        Choice("The height, but never the winner", "Luck moves each point, not only the whole."),
        right("The height, and the winner too", "Settings that are close can change places."),
    ),
    further=("tune", "Sweep a setting yourself", "sweep"),
)
def _seeds(shown: bool) -> Result | None:
    data, n_seeds = _data(), widgets.read_number("seeds", 5, 1, 20) if shown else 1
    trials = seed_trials(data, state.current_seed(), n_seeds)
    curves = seed_curves(results.outcomes("lesson", "Sweeping k", trials)).sort_index()
    if not curves.empty:
        named = {f"seed {state.current_seed()}": BLUE}
        reading = f"Data: {data.name}. A line is one seed, with a ring on its best k."
        pictures.curves(curves, named, "Micro-F1", reading, ringed=curves.idxmax().to_dict())
    if not shown:
        return None
    widgets.slider("Seeds", "seeds", 1, 20, 5, 1, help=explain("Seeds"))
    own_data_switch()
    if curves.shape[1] < n_seeds:
        return None
    if n_seeds == 1:
        return Result("One seed cannot show how much of its curve is luck. Add more.")
    if (curves.nunique() == 1).all():
        return Result("On this data no k does better than another, whatever the seed.")
    wins = curves.idxmax().value_counts()
    winners = ", ".join(f"k = {k} under {counted(count, 'seed')}" for k, count in wins.items())
    steady = " Here the winner holds, and that is a reason to trust it." * (len(wins) == 1)
    return Result(
        f"The best is {winners}. At one and the same k, the seeds differ by up to "
        f"{np.ptp(curves.to_numpy(), axis=1).max():.2f}.{steady}"
    )


@LESSON.step(
    "flattery",
    "The best of many",
    "Now we try setting after setting, score each on the same few rows, and keep the best so far. "
    "The winner's score can only climb.",
    Question(
        "We score the final winner on fresh rows. What should we expect?",
        Choice("The same score", "That holds for a setting picked blindly, not for a winner."),
        right("A lower score", "It won by merit and by luck. Only the merit comes along."),
        Choice("A higher score", "It can happen once. On average, a winner's luck runs out."),
    ),
)
def _flattery(shown: bool) -> Result | None:
    data, seed = _data(), state.current_seed()
    trials = grid_trials(data, seed)
    truth = data.Y[trials[0].split.test]
    most = max(len(truth) // 2, 1)
    least, usual = min(10, most), min(20, most)
    n_choosing = widgets.read_number("choosing", usual, least, most)
    predictions = results.computed(
        "lesson",
        [trial.key for trial in trials],
        f"Trying {len(trials)} settings",
        partial(held_out_predictions, trials, state.result_store()),
        list({trial.setting["labelset_size"]: trial.units[0] for trial in trials}.values()),
    )
    if predictions is None:
        return None
    curve = best_of_many(truth, predictions, n_choosing, seed).set_index("tried")
    curve = curve.rename(columns={"choosing": "claimed"}).rename_axis("Settings tried")
    reading = (
        f"Data: {data.name}. “Claimed” is on the {n_choosing} rows that chose the winner. "
        f"The lines are means of {N_DRAWS} repeats."
    )
    colours = {"claimed": ORANGE if shown else GREY, "fresh": BLUE}
    pictures.curves(
        curve if shown else curve[["claimed"]], colours, "The winner's micro-F1", reading
    )
    if not shown:
        return None
    label = "Rows to choose on"
    widgets.slider(label, "choosing", least, most, usual, 1, help=explain(label))
    own_data_switch()
    # Rounded first, so that the sum on screen adds up.
    claimed, fresh = curve.iloc[-1].round(3)
    gap = (
        f"The gap of {claimed - fresh:.3f} is flattery." if claimed > fresh else "No flattery here."
    )
    return Result(f"The winner claims {claimed:.3f}, and gets {fresh:.3f} on fresh rows. {gap}")


def _data() -> Dataset:
    return state.current_data() if on_own_data() else toy(noise=0.4, n_rows=400)


N_DRAWS = 200


def best_of_many(
    truth: Labels, predictions: Sequence[Labels], n_choosing: int, seed: int
) -> pd.DataFrame:
    """Micro-F1 of the winner among the first 1, 2, 3... settings tried, averaged over many draws.

    Each draw tries the settings in a new order and takes ``n_choosing`` new rows to choose the
    winner on. The other rows check it. Columns: ``tried``, ``choosing`` and ``fresh``.
    """
    n_true = truth.sum(axis=1)
    hits = np.array([(truth & said).sum(axis=1) for said in predictions])
    n_said = np.array([said.sum(axis=1) for said in predictions])
    random = np.random.RandomState(seed)
    tried = np.arange(len(predictions))
    totals = np.zeros((2, len(tried)))
    for _ in range(N_DRAWS):
        order = random.permutation(tried)
        choosing, fresh = (
            f1(hits[:, rows].sum(axis=1), n_true[rows].sum(), n_said[:, rows].sum(axis=1))[order]
            for rows in np.split(random.permutation(len(truth)), [n_choosing])
        )
        is_record = choosing > np.r_[-1, np.maximum.accumulate(choosing)[:-1]]
        winner = np.maximum.accumulate(tried * is_record)
        totals += choosing[winner], fresh[winner]
    choosing, fresh = totals / N_DRAWS
    return pd.DataFrame({"tried": tried + 1, "choosing": choosing, "fresh": fresh})


LC_RAKEL = METHODS["lc-rakel"]
_RECIPES = [Recipe(LC_RAKEL.title, LC_RAKEL)]
_HALVES = Protocol("repeats", 1)


def seed_trials(data: Dataset, first_seed: int, n_seeds: int) -> list[Trial]:
    """A sweep of k under each seed, which draws its own 50/50 split and its own labelsets."""
    grid = {"labelset_size": _sweep("labelset_size", data)[:5]}
    seeds = [(first_seed + step) % (MAX_SEED + 1) for step in range(n_seeds)]
    return [trial for seed in seeds for trial in plan([data], _RECIPES, _HALVES, seed, grid)]


def seed_curves(outcomes: Sequence[TrialResult]) -> pd.DataFrame:
    """Micro-F1 with a line for each k and a column for each seed whose curve is complete."""
    curves: dict[int, dict[Value, float]] = {}
    for outcome in outcomes:
        if outcome.metrics:
            k = outcome.trial.setting["labelset_size"]
            curves.setdefault(outcome.trial.seed, {})[k] = outcome.metrics["micro_f1"]
    return pd.DataFrame(curves).dropna(axis="columns").rename_axis("k").add_prefix("seed ")


def grid_trials(data: Dataset, seed: int) -> list[Trial]:
    """Many settings on one 50/50 split. Those that differ only in m and t share a fit."""
    grid = {
        "labelset_size": _sweep("labelset_size", data)[:4],
        "n_models": _sweep("n_models", data)[1:6],
        "threshold": (0.3, 0.4, 0.5, 0.6),
    }
    return plan([data], _RECIPES, _HALVES, seed, grid)


def held_out_predictions(trials: Sequence[Trial], store: ResultStore | None) -> list[Labels]:
    scores = {}
    for finished in run_units([trial.units[0] for trial in trials], store):
        if finished.scores is None:
            raise ValueError(finished.error)
        scores[finished.key] = finished.scores
    return [trial.thresholds([]).apply(scores[trial.units[0].key]) for trial in trials]


def _sweep(name: str, data: Dataset) -> tuple[Value, ...]:
    return LC_RAKEL.parameter(name).sweep_for(data.n_labels)
