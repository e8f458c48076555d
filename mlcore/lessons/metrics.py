"""Lesson 2: why metrics disagree."""

import re

import numpy as np
import pandas as pd

from mlcore.api.plans import Fit
from mlcore.arrays import Labels
from mlcore.evaluation.metrics import METRICS, ranking_metrics, set_metrics
from mlcore.lessons import metric_arithmetic as arithmetic
from mlcore.lessons import pictures
from mlcore.lessons.examples import TENTHS
from mlcore.lessons.lab import Lab
from mlcore.lessons.lesson import Choice, Frame, Lesson, Picture, Question, right
from mlcore.lessons.pictures import BLUE, GENERATED, GREY, ORANGE, Bar, chips
from mlcore.lessons.rows import names_of, varied_rows
from mlcore.lessons.scene import scene
from mlcore.methods.registry import METHODS
from mlcore.plots.markup import Markup, pick, tag

LABELS = ("sea", "beach", "sun", "boat")
# A table of three photos is written as its cells, row after row.
_TRUTH, _PREDICTED = "110010101001", "110011101000"
_REPAIRS = {_PREDICTED: "nothing", "110010101000": "beach", "110011101001": "boat", _TRUTH: "both"}
# By what is true and what is predicted.
_OUTCOMES = {
    (0, 0): ("no", ""),
    (1, 1): ("✓\xa0hit", BLUE),
    (1, 0): ("○\xa0miss", ORANGE),
    (0, 1): ("✕\xa0false alarm", ORANGE),
}

LESSON = Lesson(
    goal="A model that finds the sea but misses the boat is *partly* right. A **metric** turns "
    "that into one number, and each metric does it in another way.\n\n**Your goal:** to choose the "
    "metric that measures what matters to you.",
    photos=("sea boat", "sea boat sunset", "sea beach people"),
    recap=(
        "**Hamming loss** counts wrong cells. A model that finds nothing can still look good.",
        "**F1** needs hits. Micro-F1 counts all cells together; macro-F1 treats labels equally.",
        "**Ranking loss** looks only at the order of the scores.",
        "A lower **threshold** gives more recall and usually less precision, from the same model.",
    ),
    quiz=(
        Question(
            "The rare labels matter most to you. Which metric do you use?",
            Choice("Micro-F1", "Common labels have most of the hits, so they decide this score."),
            right("Macro-F1", "A rare label counts as much as a common one."),
            Choice("Hamming loss", "It changes very little if every rare label is missed."),
        ),
        Question(
            "A miss is expensive, and a false alarm is cheap. What do you do?",
            right("Lower the threshold", "More scores pass, so fewer true labels are missed."),
            Choice("Raise the threshold", "That gives fewer false alarms, but more misses."),
        ),
        Question(
            "A model has a ranking loss of 0, but a low F1. What is the likely cause?",
            Choice("Its features are useless", "Then it could not put the true labels on top."),
            right("Its threshold is badly placed", "The order of its scores is already perfect."),
        ),
    ),
)


@LESSON.step(
    "flip",
    "Which error is worse?",
    "A true label is a **hit** if the model finds it, and a **miss** if not. A wrong yes is a "
    "**false alarm**. **Hamming loss** is the share of wrong cells in the table. **F1** goes from "
    "0 (no hit) to 1 (no error). **Macro-F1** gives each label its own F1, and takes their mean.",
    Question(
        "You can fix one of the two errors. Which fix helps macro-F1 more?",
        Choice("The false beach", "Beach already has a hit, so its F1 can rise only a little."),
        right("The missed boat", "It is the only boat, so the F1 of boat jumps from 0 to 1."),
        Choice("Both help equally", "That is true for Hamming loss, but not for macro-F1."),
    ),
)
def _flip(lab: Lab, answered: bool) -> Frame:
    repairs = dict(_REPAIRS)
    if re.fullmatch("[01]{12}", lab.positions.get("predicted", "")):
        repairs.setdefault(lab.positions["predicted"], "your clicks")
    cells = lab.choose("Fix", "predicted", repairs, _PREDICTED)
    truth, predicted, can_click = _table(_TRUTH), _table(cells), answered and lab.is_live

    def cell(row: int, label: int) -> Markup:
        words, colour = _OUTCOMES[truth[row, label], predicted[row, label]]
        place = len(LABELS) * row + label
        flipped = f"predicted={cells[:place]}{1 - int(cells[place])}{cells[place + 1 :]}"
        click = pick(flipped, f"{LABELS[label]} in photo {row + 1}: {words}") if can_click else {}
        return tag("div", chips([words], colour), class_="cell", **click)

    rows = [
        [scene(np.array(LABELS)[on == 1], row), *(cell(row, label) for label in range(4))]
        for row, on in enumerate(truth)
    ]
    reading = f"{GENERATED} Click a cell to change the prediction." if can_click else GENERATED
    table = pictures.table(["Photo", *LABELS], rows, reading)
    if not answered:
        return Frame([table])
    scored = {"now": set_metrics(truth, predicted)}
    for row, label in np.argwhere(truth != predicted)[:3]:
        fixed = predicted.copy()
        fixed[row, label] = truth[row, label]
        scored[f"fix {LABELS[label]}, photo {row + 1}"] = set_metrics(truth, fixed)
    best = max(scored, key=lambda name: scored[name]["macro_f1"])
    macro = [Bar(n, each["macro_f1"], BLUE if n == best else GREY) for n, each in scored.items()]
    hamming = [Bar(name, each["hamming_loss"]) for name, each in scored.items()]
    groups = {"Macro-F1: more is better": macro, "Hamming loss: less is better": hamming}
    result = "No cell is wrong now, so both metrics are perfect."
    if len(scored) > 1:
        result = (
            f"The best fix raises macro-F1 from {scored['now']['macro_f1']:.2f} to "
            f"{scored[best]['macro_f1']:.2f}. Every fix lowers Hamming loss by the same amount."
        )
    working = _working(scored["now"], arithmetic.set_fractions(truth, predicted))
    return Frame([table, pictures.bars(groups, top=1)], result, working=working)


@LESSON.step(
    "ranking",
    "Scores and their order",
    "Most models give each label a **score**. They say yes if the score is above a **threshold**, "
    "here 0.5. **Ranking loss** does not use the threshold. It asks how often a false label has a "
    "higher score than a true label.",
    Question(
        "We divide every score by two. Which metric changes?",
        right("Only Hamming loss", "No score is above the threshold now. The order is the same."),
        Choice("Only ranking loss", "Dividing all scores by two does not change their order."),
        Choice("Both", "Ranking loss looks only at the order, and the order stays the same."),
    ),
)
def _ranking(lab: Lab, answered: bool) -> Frame:
    beach = lab.slide("The score of beach", "score-beach", TENTHS, 0.6)
    truth, scores = _table(_TRUTH)[:1], np.array([[0.9, beach, 0.75, 0.15]])
    ranked = sorted(zip(scores[0], LABELS, truth[0], strict=True), reverse=True)
    bars = [
        Bar(f"{name}: {'true' if on else 'false'}", score, BLUE if on else GREY)
        for score, name, on in ranked
    ]
    groups = {"The scores for one photo": bars}
    if not answered:
        return Frame([pictures.gallery([(LABELS[:2], None)]), pictures.bars(groups, top=1)])
    cases = {"these scores": scores, "divided by two": scores / 2}
    ranking = [ranking_metrics(truth, each)["ranking_loss"] for each in cases.values()]
    hamming = [((each > 0.5) != truth).mean() for each in cases.values()]
    groups["Ranking loss"] = [Bar(*each) for each in zip(cases, ranking, strict=True)]
    groups["Hamming loss"] = [Bar(*each, ORANGE) for each in zip(cases, hamming, strict=True)]
    fractions = arithmetic.ranking_fractions(truth[0], scores[0])
    return Frame(
        [pictures.bars(groups, top=1)],
        f"Ranking loss stays at {ranking[0]:.2f}. Hamming loss is {hamming[0]:.2f} before and "
        f"{hamming[1]:.2f} after. Now move the score of beach past the score of sun.",
        working=_working(ranking_metrics(truth, scores), fractions),
    )


@LESSON.step(
    "nothing",
    "The model that does nothing",
    "We test a model on **held-out rows**: rows that it did not learn from. We compare it with a "
    "lazy model, which says no to every label. **Micro-F1** is one F1 for all the cells together.",
    Question(
        "Which metric shows clearly that the lazy model is useless?",
        Choice("The share of right cells", "The lazy model is right wherever the truth is no."),
        Choice("Neither", "One of the two gives no points for a correct no."),
        right("Micro-F1", "F1 gives no points for a correct no. With no hit, it is 0."),
    ),
)
def _nothing(lab: Lab, answered: bool) -> Frame:
    truth = lab.data.Y[lab.split.test]
    if not answered:
        examples = {lab.row_number(row): row for row in lab.split.test[varied_rows(truth)]}
        rows = ([n, chips(names_of(lab.data, row)[:5]), "none"] for n, row in examples.items())
        header = ["Row", "True labels", "Lazy model"]
        table = pictures.table(header, rows, f"Held-out rows of {lab.data.name}.")
        return Frame([table._replace(rows=list(examples))])
    lazy, real = (set_metrics(truth, said) for said in (0 * truth, _model(lab).predicted))
    cells = [1 - each["hamming_loss"] for each in (lazy, real)]
    values = {
        "Right cells (1 − Hamming loss)": cells,
        "Micro-F1": [lazy["micro_f1"], real["micro_f1"]],
    }
    groups = {
        title: [Bar("lazy model", a, ORANGE), Bar("real model", b, BLUE)]
        for title, (a, b) in values.items()
    }
    return Frame(
        [pictures.bars(groups, _about(lab), top=1)],
        f"The lazy model finds no label, but it gets {cells[0]:.0%} of the cells right. It looks "
        "even better when the labels are rarer.",
    )


@LESSON.step(
    "threshold",
    "Move the threshold",
    "**Recall** asks: how many of the true labels does the model find? **Precision** asks: how "
    "many of its yes answers are true? Both depend on the threshold.",
    Question(
        "You lower the threshold, and keep the same model. Which number can never go down?",
        Choice("Precision", "The model is less sure of the new yes answers, so it usually falls."),
        right("Recall", "Every hit stays a hit, and some misses become hits."),
        Choice("Micro-F1", "It also depends on precision, which false alarms bring down."),
    ),
)
def _threshold(lab: Lab, answered: bool) -> Frame:
    stops = [step / 20 for step in range(1, 20)]
    at, fit = lab.slide("Threshold", "threshold", stops, 0.5), _model(lab)
    if not answered:
        place, names = varied_rows(fit.truth)[0], lab.data.label_names
        scores, row = fit.scores[place], lab.row_number(lab.split.test[place])
        bars = [
            Bar(f"{names[j]}: {'yes' if scores[j] > 0.5 else 'no'}", scores[j])
            for j in np.argsort(-scores)[:8]
        ]
        groups = {f"The scores of row {row}, at a threshold of 0.5": bars}
        return Frame([pictures.bars(groups, _about(lab), top=1)._replace(rows=[row])])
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
    return Frame(
        [pictures.curves(table, colours, "More is better", _about(lab), at=at)],
        f"At {at}, the model finds {hits[at]:,} of {fit.truth.sum():,} true labels. False alarms: "
        f"{said[at] - hits[at]:,}. Micro-F1 is highest at {table['micro-F1'].idxmax()}. Lesson 6 "
        "shows why you should not report that highest score.",
    )


def _model(lab: Lab) -> Fit:
    """ML-kNN, because it is quick and its scores run from 0 to 1."""
    return lab.fitted(lab.trial(METHODS["ml-knn"]))


def _about(lab: Lab) -> str:
    return f"Held-out rows of {lab.data.name}. The model looks at the most similar training rows."


def _table(cells: str) -> Labels:
    return np.array(list(cells), dtype=int).reshape(-1, len(LABELS))


def _working(values: dict[str, float], fractions: dict[str, arithmetic.Fractions]) -> Picture:
    rows = (
        [
            [tag("b", METRICS[name].heading), tag("br"), arithmetic.COUNTED[name]],
            f"{arithmetic.written(terms)} = {values[name]:.2f}",
        ]
        for name, terms in fractions.items()
    )
    table = pictures.table(["Metric", "Calculation"], rows)
    return table._replace(key="working", alt="More metrics, step by step")
