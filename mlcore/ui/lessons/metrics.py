"""Lesson 2: why metrics disagree."""

import re

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Labels
from mlcore.engine.fitting import Fit
from mlcore.evaluation.metrics import METRICS, ranking_metrics, set_metrics
from mlcore.methods.registry import METHODS
from mlcore.plots.markup import Markup, pick, tag
from mlcore.ui.home.picture import varied_rows
from mlcore.ui.home.scene import scene
from mlcore.ui.lessons import metric_arithmetic as arithmetic
from mlcore.ui.lessons import pictures
from mlcore.ui.lessons.lesson import Choice, Lesson, Question, Result, right
from mlcore.ui.lessons.pictures import BLUE, GENERATED, GREY, ORANGE, Bar, chips
from mlcore.ui.shell import address, page, results, state, widgets
from mlcore.ui.shell.glossary import explain

LABELS = ("sea", "beach", "sun", "boat")
# A table is in the address as its cells, row after row.
_CELLS = {"truth": "1100" + "1010" + "1001", "predicted": "1100" + "1110" + "1000"}
_SCORES = {"sea": 0.9, "beach": 0.55, "sun": 0.7, "boat": 0.1}
# By what is true and what is predicted.
_OUTCOMES = {
    (0, 0): ("no", ""),
    (1, 1): ("✓\xa0hit", BLUE),
    (1, 0): ("○\xa0miss", ORANGE),
    (0, 1): ("✕\xa0false alarm", ORANGE),
}

LESSON = Lesson(
    goal="A model that finds the sea but misses the boat is *partly* right. A **metric** turns "
    "that into one number, and each does it differently.\n\n**Your goal:** to choose a metric "
    "that cares about what you care about.",
    photos=("sea boat", "sea boat sunset", "sea beach people"),
    recap=(
        "**Hamming loss** counts wrong cells, so it forgives a model that finds nothing.",
        "**F1** needs hits. Micro-F1 pools all cells; macro-F1 gives each label an equal say.",
        "**Ranking loss** sees only the order of the scores.",
        "The **threshold** trades recall against precision, with no new model.",
    ),
    quiz=(
        Question(
            "The rare labels matter most to you. Which metric do you watch?",
            Choice("Micro-F1", "Common labels fill most of its pool, and drown the rare ones."),
            right("Macro-F1", "A rare label counts as much as a common one."),
            Choice("Hamming loss", "Missing every rare label hardly moves it."),
        ),
        Question(
            "A miss is costly, and a false alarm is cheap. What do you do?",
            right("Lower the threshold", "More scores pass, so fewer true labels are missed."),
            Choice("Raise the threshold", "That gives fewer false alarms, but more misses."),
        ),
        Question(
            "A model has a ranking loss of 0, but a poor F1. What is the likely cause?",
            Choice("Its features are useless", "Then it could not put the true labels on top."),
            right("Its threshold is badly placed", "The order is perfect, so look at the cut."),
        ),
    ),
)


@LESSON.step(
    "flip",
    "Which error is worse?",
    "A true label is a **hit** if predicted and a **miss** if not. A wrong yes is a **false "
    "alarm**. **Hamming loss** is the share of wrong cells. **F1** weighs hits against errors, "
    "from 0 (no hit) to 1 (no error). **Macro-F1** is the mean of each label's own F1.",
    Question(
        "You may mend one of the two errors. Which helps macro-F1 more?",
        Choice("The false beach", "Beach has a hit already. Boat has none, so its F1 is 0."),
        right("The missed boat", "It is the only boat, so that label's F1 leaps from 0 to 1."),
        Choice("Either: an error is an error", "That is how Hamming loss sees it, not macro-F1."),
    ),
)
def _flip(shown: bool) -> Result | None:
    truth, predicted = _table("truth"), _table("predicted")
    side = widgets.read_choice("flips", list(_CELLS), "predicted")

    def cell(row: int, label: int) -> Markup:
        words, colour = _OUTCOMES[truth[row, label], predicted[row, label]]
        name = f"{LABELS[label]} in photo {row + 1}: {words}"
        return tag("div", chips([words], colour), **pick(4 * row + label, name) if shown else {})

    def flip(place: str) -> None:
        cells = enumerate(_table(side).ravel())
        address.write({side: "".join(str(on ^ (str(n) == place)) for n, on in cells)})

    rows = [
        [scene(np.array(LABELS)[on == 1], row), *(cell(row, label) for label in range(4))]
        for row, on in enumerate(truth)
    ]
    reading = GENERATED + " Click a cell to flip it." * shown
    pictures.table(["Photo", *LABELS], rows, reading, on_pick=flip)
    if not shown:
        return None
    scored = {"as it stands": set_metrics(truth, predicted)}
    for row, label in np.argwhere(truth != predicted)[:3]:
        mended = predicted.copy()
        mended[row, label] = truth[row, label]
        scored[f"mend {LABELS[label]}, photo {row + 1}"] = set_metrics(truth, mended)
    best = max(scored, key=lambda name: scored[name]["macro_f1"])
    macro = [Bar(n, each["macro_f1"], BLUE if n == best else GREY) for n, each in scored.items()]
    hamming = [Bar(name, each["hamming_loss"]) for name, each in scored.items()]
    pictures.bars(
        {"Macro-F1: more is better": macro, "Hamming loss: less is better": hamming}, top=1
    )
    widgets.segments(
        "A click flips", "flips", {"predicted": "the prediction", "truth": "the truth"}
    )
    _working(scored["as it stands"], arithmetic.set_fractions(truth, predicted))
    if len(scored) == 1:
        return Result("No cell is wrong now. Flip one, and see which metrics mind.")
    return Result(
        f"The best mend takes macro-F1 from {scored['as it stands']['macro_f1']:.2f} to "
        f"{scored[best]['macro_f1']:.2f}. Hamming loss falls by the same amount for any mend."
    )


@LESSON.step(
    "ranking",
    "Scores and their order",
    "Most models give each label a **score**, and say yes if it passes a **threshold**, here 0.5. "
    "**Ranking loss** asks something else: how often does a false label score above a true one?",
    Question(
        "The model turns timid, and halves every score. Which metric notices?",
        right("Only Hamming loss", "No score passes the threshold now, but the order is the same."),
        Choice("Only ranking loss", "Halving lets no label overtake another."),
        Choice("Both", "Ranking loss sees only the order, and halving keeps that."),
    ),
    reveal="halve",
)
def _ranking(shown: bool) -> Result | None:
    truth = _table("truth")[:1]
    scores = np.array([[widgets.read_number(f"score-{n}", s, 0, 1) for n, s in _SCORES.items()]])
    ranked = sorted(zip(scores[0], LABELS, truth[0], strict=True), reverse=True)
    bars = [
        Bar(f"{n}: {'true' if on else 'false'}", s, BLUE if on else GREY) for s, n, on in ranked
    ]
    groups = {"The scores for one photo": bars}
    if not shown:
        pictures.gallery([([name for _, name, on in ranked if on], None)])
        pictures.bars(groups, top=1)
        return None
    cases = {"these scores": scores, "halved": scores / 2}
    ranking = [ranking_metrics(truth, each)["ranking_loss"] for each in cases.values()]
    hamming = [((each > 0.5) != truth).mean() for each in cases.values()]
    groups["Ranking loss"] = [Bar(*each) for each in zip(cases, ranking, strict=True)]
    groups["Hamming loss"] = [Bar(*each, ORANGE) for each in zip(cases, hamming, strict=True)]
    pictures.bars(groups, top=1)
    with st.container(horizontal=True):
        for name, score in _SCORES.items():
            widgets.slider(name, f"score-{name}", 0.0, 1.0, score, 0.05, width=120)
    _working(ranking_metrics(truth, scores), arithmetic.ranking_fractions(truth[0], scores[0]))
    return Result(
        f"Ranking loss stays at {ranking[0]:.2f}. Hamming loss is {hamming[0]:.2f} before and "
        f"{hamming[1]:.2f} after. Now slide one score past another."
    )


@LESSON.step(
    "nothing",
    "The model that does nothing",
    "We test a model on **held-out rows**: rows that it did not learn from. Its rival is a lazy "
    "model that says no to everything. **Micro-F1** is one F1 over all the cells together.",
    Question(
        "Which metric shows plainly that the lazy model is useless?",
        Choice("The share of right cells", "Every cell that is truly no counts in its favour."),
        Choice("Neither", "One of them gives no credit at all for a right no."),
        right("Micro-F1", "F1 gives no credit for a right no. With no hit, it is 0."),
    ),
)
def _nothing(shown: bool) -> Result | None:
    if not (fit := _model()):
        return None
    data, truth = fit.trial.data, fit.truth
    if not shown:
        rows = (
            [
                fit.trial.split.test[row],
                chips(np.array(data.label_names)[truth[row] == 1][:5]),
                "none",
            ]
            for row in varied_rows(truth)
        )
        pictures.table(["Row", "True labels", "Lazy model"], rows, f"Held-out rows of {data.name}.")
        return None
    lazy, real = (set_metrics(truth, said) for said in (0 * truth, fit.predicted))
    cells = [1 - each["hamming_loss"] for each in (lazy, real)]
    values = {
        "Right cells (1 − Hamming loss)": cells,
        "Micro-F1": [lazy["micro_f1"], real["micro_f1"]],
    }
    groups = {
        title: [Bar("lazy model", a, ORANGE), Bar("real model", b, BLUE)]
        for title, (a, b) in values.items()
    }
    pictures.bars(groups, _about(fit), top=1)
    return Result(
        f"The lazy model gets {cells[0]:.0%} of the cells right without finding one label. The "
        "rarer the labels, the better it looks."
    )


@LESSON.step(
    "threshold",
    "Move the threshold",
    "**Recall** is the share of the true labels that the model finds. **Precision** is the share "
    "of its yeses that are true. Both depend on where we put the threshold.",
    Question(
        "You lower the threshold, and leave the model as it is. What can never fall?",
        Choice("Precision", "The new yeses are the doubtful ones, so it usually falls."),
        right("Recall", "Every hit stays a hit, and some misses become hits."),
        Choice("Micro-F1", "It needs precision as well, and false alarms drag that down."),
    ),
)
def _threshold(shown: bool) -> Result | None:
    if not (fit := _model()):
        return None
    if not shown:
        scores, names = fit.scores[varied_rows(fit.truth)[0]], fit.trial.data.label_names
        bars = [
            Bar(f"{names[j]}: {'yes' if scores[j] > 0.5 else 'no'}", scores[j])
            for j in np.argsort(-scores)[:8]
        ]
        pictures.bars({"One row's scores, at a threshold of 0.5": bars}, _about(fit), top=1)
        return None
    stops = [step / 20 for step in range(1, 20)]
    at = widgets.read_choice("threshold", stops, 0.5)
    said = pd.Series({stop: (fit.scores > stop).sum() for stop in stops})
    hits = pd.Series({stop: fit.truth[fit.scores > stop].sum() for stop in stops})
    n_true = max(fit.truth.sum(), 1)
    lines = {
        "recall": hits / n_true,
        "precision": hits / said,
        "micro-F1": 2 * hits / (said + n_true),
    }
    colours = {"recall": BLUE, "precision": ORANGE, "micro-F1": GREY}
    table = pd.DataFrame(lines).rename_axis("Threshold")
    pictures.curves(table, colours, "More is better", _about(fit), at=at)
    widgets.stops("Threshold", "threshold", stops, 0.5, help=explain("Threshold"))
    return Result(
        f"At {at}, the model finds {hits[at]:,} of {fit.truth.sum():,} true labels. False alarms: "
        f"{said[at] - hits[at]:,}. The best threshold for micro-F1 is "
        f"{table['micro-F1'].idxmax()}, but one picked on these very rows flatters: see lesson 6."
    )


def _model() -> Fit | None:
    """ML-kNN, because it is quick and its scores run from 0 to 1."""
    return results.fitted("lesson", state.current_trial(METHODS["ml-knn"]))


def _about(fit: Fit) -> str:
    return f"Held-out rows of {fit.trial.data.name}. The model goes by the most similar rows."


def _table(key: str) -> Labels:
    text = address.read(key) or ""
    cells = text if re.fullmatch("[01]{12}", text) else _CELLS[key]
    return np.array(list(cells), dtype=int).reshape(-1, len(LABELS))


def _working(values: dict[str, float], fractions: dict[str, arithmetic.Fractions]) -> None:
    if fold := page.details("More metrics, worked out"):
        rows = (
            [
                [tag("b", METRICS[name].heading), tag("br"), arithmetic.COUNTED[name]],
                f"{arithmetic.written(terms)} = {values[name]:.2f}" if terms else "no true label",
            ]
            for name, terms in fractions.items()
        )
        with fold:
            pictures.table(["Metric", "Working"], rows, key="working")
