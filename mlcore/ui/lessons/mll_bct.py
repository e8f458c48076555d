"""Lesson 5: MLL-BCT's three stages, the leak between the last two, and its repair."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.errors import counted
from mlcore.engine.recipe import Recipe
from mlcore.engine.units import Trial
from mlcore.evaluation.differences import BETTER, TOO_CLOSE, WORSE
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS, Value
from mlcore.plots.cf_tree import agreement
from mlcore.plots.icicle import entries_picture
from mlcore.ui.boosted_features.current import CROSS_FITTED, cross_fitted_setting
from mlcore.ui.boosted_features.draws import feature_draws
from mlcore.ui.boosted_features.final_stage import (
    CLUSTER,
    NEW,
    ORIGINAL,
    column_gains,
    kind_shares,
    widened_rows,
)
from mlcore.ui.boosted_features.leak import cross_fitted_margins
from mlcore.ui.boosted_features.study import (
    HELD_OUT,
    TRAINING,
    LabelStudy,
    for_one_label,
)
from mlcore.ui.boosted_features.tree import node_table, row_path, tree_picture
from mlcore.ui.cf_tree.current import MLL_BCT, current_tree
from mlcore.ui.cf_tree.leaves import show_icicle
from mlcore.ui.lessons import pictures
from mlcore.ui.lessons.examples import contest, on_own_data, own_data_switch, toy
from mlcore.ui.lessons.lesson import Choice, Lesson, Question, Result, Stage, right
from mlcore.ui.lessons.pictures import BLUE, GREY, ORANGE, Bar, Lane, chips
from mlcore.ui.shell import controls, elements, results, state, widgets
from mlcore.ui.shell.glossary import explain

_KINDS = {ORIGINAL: "original features", CLUSTER: "the row's cluster", NEW: "the trees' columns"}
_FIRST_TREES = 20
# A smaller change of the log loss hardly shows in the picture.
_VISIBLE = 0.03

LESSON = Lesson(
    carried={"boosted-features": lambda: {"label": _label()}},
    goal="**MLL-BCT** stands for *Multi-Label Learning based on Boosting Clustering Trees*. Before "
    "it decides on a label, it gives each row new features that are made for that label."
    "\n\n**Your goal:** to explain these three stages to a friend, and to spot their weak point.",
    stages=(
        Stage(
            "Group the rows",
            "Similar rows are put into groups. A row's group becomes a new feature.",
            (
                "M20 24h0M32 20h0M26 34h0M38 32h0M82 30h0M94 26h0M90 40h0",
                "M8 28a21 21 0 1 0 42 0a21 21 0 1 0-42 0M68 32a21 21 0 1 0 42 0a21 21 0 1 0-42 0",
            ),
        ),
        Stage(
            "Grow features",
            "For each label, T small trees learn it. Each tree adds one more feature.",
            (
                "".join(f"M{x} 6v12l-11 14m11-14l11 14" for x in (22, 60, 98)),
                "M22 42v14M60 42v14M98 42v14",
            ),
        ),
        Stage(
            "Classify",
            "For each label, a last model reads all the features, old and new, and decides.",
            (
                "M10 12v36M20 12v36M30 12v36M64 30h20l-6-6m6 6l-6 6",
                "M42 12v36M52 12v36M92 30l7 8l12-16",
            ),
        ),
    ),
    source="Wang Jin, Yu Wei, Sun Kaiwei and Deng Xin, “Multi-label learning based on boosting "
    "clustering trees” (in Chinese), Chongqing University of Posts and Telecommunications.",
    recap=(
        "**Group the rows:** a CF-Tree clusters them by features. The cluster is a new column.",
        "**Grow features:** for each label, T boosted trees each see a share of the features. The "
        "values of a row's leaves are T new columns.",
        "**Classify:** one more model for each label reads the old and the new columns.",
        "**The weak point:** the new columns flatter on training rows. Cross-fitting mends that.",
    ),
    quiz=(
        Question(
            "Which stage never looks at a label?",
            right("Group the rows", "It goes by features alone, so one tree serves all labels."),
            Choice("Grow features", "Each of its trees is fitted to a label."),
            Choice("Classify", "It has to learn the label in order to predict it."),
        ),
        Question(
            "What does one boosted tree add to a row?",
            Choice("The number of its leaf", "That would be a mere name. The value has a meaning."),
            Choice("A yes or no", "It is finer than that: how far to lean to yes or to no."),
            right("The value of its leaf", "It says how far to lean to yes or to no."),
        ),
        Question(
            "Why does cross-fitting help the last model?",
            Choice(
                "It makes the columns stronger", "In training they look weaker, and rightly so."
            ),
            right("It shows their true worth", "Training rows then look as new rows will."),
        ),
    ),
)


@LESSON.step(
    "stages",
    "Features for each label",
    "Every label starts from the same features. MLL-BCT then adds more columns to the table: the "
    "row's group, and one column for each of **T** trees. It grows those trees anew for every "
    "label.",
    Question(
        "That is a lot of trees. Why not grow one set for all the labels?",
        Choice("One set would be slower", "It would be far quicker. The gain must lie elsewhere."),
        right("Each label has its own clues", "What gives one label away can be noise to another."),
        Choice("Each label has its own rows", "All labels learn from the very same rows."),
    ),
    stages=(1, 2, 3),
    further=("boosted-features", "See the rows by their new features", "space"),
)
def _stages(shown: bool) -> Result | None:
    if not (study := _study(_own_trial())):
        _without_trees()
        return None
    if not shown:
        _column_counts(study)
        return None
    # The other label is a common one that seldom comes with this one.
    Y, label = state.current_data().Y, _label()
    other = int((Y[Y[:, label] == 0].sum(axis=0) - (np.arange(Y.shape[1]) == label)).argmax())
    studies = [study, *filter(None, [_study(_own_trial(other), "other-label")])]
    groups = {
        f"The trees for {each.name} rely on": [Bar(*clue, colour) for clue in _clues(each)]
        for each, colour in zip(studies, (BLUE, GREY), strict=False)
    }
    pictures.bars(groups, "Each feature's share of all that the label's trees learned.", form=".0%")
    _label_control()
    best = [f"{each.name} is {_clues(each)[0][0]}" for each in studies]
    return Result(f"The best clue to {', and to '.join(best)}.")


@LESSON.step(
    "leaves",
    "Group the rows",
    "A **CF-Tree** (clustering feature tree) takes the rows one by one. A row joins the nearest "
    "**entry**, a tight group kept as just a count and two sums, or else starts its own. Near "
    "entries share a **leaf**. At the end they merge into a few **clusters**, and a row's cluster "
    "becomes a new column.",
    Question(
        "The tree sees features, but never a label. Will the rows of one leaf share labels?",
        Choice(
            "Yes, more than by chance",
            "That holds if rows that look alike are tagged alike.",
            "yes",
        ),
        Choice("Only by chance", "That holds if looking alike says nothing of the labels.", "no"),
    ),
    stages=(1,),
    further=("cf-tree", "Watch the tree grow", "growth"),
)
def _leaves(shown: bool) -> Result | None:
    if not (study := current_tree()):
        return None
    if not shown:
        name = elements.literal(study.data.name)
        reading = f"The tree of {name}. A bar is an entry, as tall as its rows."
        picture = partial(entries_picture, study.birch.tree)
        elements.drawing(picture, reading, key="entries", alt="The CF-Tree over its entries")
        return None
    show_icicle(study, shuffled=widgets.read_choice("dealt", (True, False), False))
    widgets.toggle("Deal the rows at random instead", "dealt", help=explain("Chance"))
    found = agreement(study.data.Y, study.leaves, state.current_seed())
    if found is None:
        return Result("No leaf has two rows, so there is nothing to share.", "no")
    themed = found.p_value <= 0.05
    return Result(
        f"Two rows of one leaf share {found.shared:.2f} labels on average, against "
        f"{found.chance:.2f} by chance. "
        + ("So a row's group is a clue to its labels." if themed else "That could well be luck."),
        "yes" if themed else "no",
    )


@LESSON.step(
    "tree",
    "One tree, one new feature",
    "A **decision tree** asks yes/no questions about a row's features, until the row ends in a "
    "leaf. Each leaf has a **value**: above 0 it speaks for the label, and below 0 against. That "
    "value is the row's new feature.",
    Question(
        "Two rows differ in every feature, yet end in the same leaf. What do they get?",
        Choice("Similar values, but not equal", "A leaf has one value, whoever arrives."),
        Choice("It depends on their true labels", "A new row has none. Only its answers count."),
        right(
            "The very same value", "The tree keeps what matters to this label, and drops the rest."
        ),
    ),
    stages=(2,),
    further=("boosted-features", "See all of a row's new features", "row"),
)
def _tree(shown: bool) -> Result | None:
    if not (study := _study(_own_trial())):
        _without_trees()
        return None
    tree = widgets.read_number("tree", 1, 1, study.n_trees) - 1
    row = widgets.read_number("row", study.first_row(), 0, study.data.n_rows - 1)
    nodes = node_table(study, tree)
    way = f" Row {row}'s way is shaded." * shown
    elements.drawing(
        tree_picture(nodes, row_path(study, tree, row) if shown else []),
        f"Tree {tree + 1} for {elements.literal(study.name)}. A leaf's bar is how many of its "
        f"training rows have that label.{way}",
        key="boosted-tree",
        alt=f"The questions and leaves of tree {tree + 1}",
        data=nodes,
    )
    if not shown:
        return None
    with st.container(horizontal=True):
        widgets.slider("Tree", "tree", 1, study.n_trees, 1, 1, help=explain("Boosted tree"))
        widgets.number("Row", "row", 0, study.data.n_rows - 1, study.first_row(), width=140)
    column = study.columns[:, tree]
    return Result(
        f"Row {row} gets {column[row]:+.3f}, like every row in its leaf. All {len(column):,} rows "
        f"share just {counted(len(np.unique(column)), 'value')}. One such column is crude, so a "
        f"label gets {study.n_trees}."
    )


@LESSON.step(
    "draws",
    "Each tree sees only some features",
    "Before a tree grows, it draws a random share of the features, and may ask only about those. "
    "That share is the **ratio**. The paper uses 0.3.",
    Question(
        "Why hide most of the features from each tree?",
        right("So that the trees differ", "Else they keep asking the same, and repeat each other."),
        Choice("To get rid of useless features", "The draw is blind: it hides good ones as often."),
        Choice("To make each tree more accurate", "Each gets weaker. Together they cover more."),
    ),
    stages=(2,),
    further=("boosted-features", "See every tree's draw", "draws"),
)
def _draws(shown: bool) -> Result | None:
    if not (study := _study(_own_trial())):
        _without_trees()
        return None
    if not shown:
        draws = feature_draws(study)
        names, more = (
            np.array(draws.names),
            [f"and {draws.per_tree - 6:,} more"] * (draws.per_tree > 6),
        )
        rows = ([n, chips([*names[on][:6], *more])] for n, on in enumerate(draws.drawn[:4], 1))
        reading = f"The first trees for {study.name}. There are {len(names):,} features."
        pictures.table(["Tree", "May ask about"], rows, reading)
        return None
    if not (whole := _study(_own_trial(feature_ratio=1.0), "all-features")):
        return None
    some, every = _first_questions(study), _first_questions(whole)
    groups = {
        "If each tree sees all features": [Bar(name, n, ORANGE) for name, n in every[:3].items()],
        f"If each sees {study.model.feature_ratio:.0%}": [
            Bar(name, n, BLUE) for name, n in some[:5].items()
        ],
    }
    count = min(_FIRST_TREES, study.n_trees)
    reading = f"What the first {count} trees for {study.name} ask about first, and how many do."
    reading += " Rarer questions are left out." * (len(every) > 3 or len(some) > 5)
    pictures.bars(groups, reading, form=".0f", top=count)
    controls.parameter_control(MLL_BCT, "feature_ratio")
    return Result(
        f"Seeing everything, these {count} trees open with {counted(len(every), 'feature')}. With "
        f"the draws, they open with {len(some)}."
    )


@LESSON.step(
    "residuals",
    "Boosting",
    "The trees grow one after another. Each is fitted to the **residuals**: what the trees before "
    "it still get wrong. That is **boosting**. The **loss** measures how wrong they are together, "
    "and on the training rows it keeps falling.",
    Question(
        "What will the loss do on held-out rows, as trees are added?",
        Choice("Keep falling", "It does so only while each tree finds a real pattern.", "falls"),
        Choice("Level off", "It does so if later trees neither help nor harm.", "levels"),
        Choice("Turn, and rise", "It does so once trees learn accidents: overfitting.", "rises"),
    ),
    stages=(2,),
    further=("boosted-features", "See the residuals in your data", "residuals"),
)
def _residuals(shown: bool) -> Result | None:
    if not (study := _study(_noisy_trial())):
        _without_trees(own_switch=True)
        return None
    losses = study.losses.rename_axis("Trees")
    held_out, best = losses[HELD_OUT].to_numpy(), int(losses[HELD_OUT].argmin())
    drawn, colours = losses if shown else losses[[TRAINING]], {TRAINING: GREY, HELD_OUT: BLUE}
    pictures.curves(drawn, colours, "Loss: less is better", _about(study), ringed={HELD_OUT: best})
    if not shown:
        return None
    _example_controls()
    return loss_result(held_out)


def loss_result(losses: np.ndarray) -> Result:
    """From the held-out loss with no tree, with one, and so on."""
    best, last = int(losses.argmin()), losses[-1]
    if last - losses[best] > _VISIBLE:
        return Result(
            f"It is lowest, {losses[best]:.2f}, after {counted(best, 'tree')}, and climbs to "
            f"{last:.2f}. The later trees learn the training rows by heart.",
            "rises",
        )
    halfway = losses[len(losses) // 2]
    if halfway - last > _VISIBLE:
        return Result(
            f"It still falls in the second half, from {halfway:.2f} to {last:.2f}.", "falls"
        )
    return Result(f"It levels off near {last:.2f}. The later trees add next to nothing.", "levels")


@LESSON.step(
    "final",
    "Classify",
    "Now one last model learns the label from the widened table. It is **XGBoost**, a well-known "
    "program for boosted trees, and it is free to use whichever columns serve it best.",
    Question(
        "Which columns will it rely on most?",
        Choice(
            "The original features", "They hold all there is to know, but undigested.", ORIGINAL
        ),
        Choice("The row's cluster", "It was made without a glance at this label.", CLUSTER),
        Choice("The trees' columns", "They were made to match this label on these very rows.", NEW),
    ),
    stages=(3,),
    further=("boosted-features", "See what it relies on, column by column", "reliance"),
)
def _final(shown: bool) -> Result | None:
    if not (study := _study(_own_trial())):
        _without_trees()
        return None
    if not shown:
        _widened_table(study)
        return None
    gains = kind_shares(column_gains(study))["gain"]
    top = str(gains.idxmax())
    bars = [
        Bar(words, gains[kind], BLUE if kind == top else GREY) for kind, words in _KINDS.items()
    ]
    heading = f"Where the last model for {study.name} gets what it learns"
    pictures.bars({heading: bars}, form=".1%", top=1)
    _label_control()
    return Result(f"{gains[top]:.1%} comes from {_KINDS[top]}. Is such trust deserved?", top)


@LESSON.step(
    "leak",
    "The weak point",
    "Add up a row's new columns, and you have the trees' verdict on it. Here it is for the "
    "training rows, which is all that the last model gets to see.",
    Question(
        "The verdict looks excellent. Why should the last model be wary?",
        Choice("There are too few trees", "More trees would make it look better still."),
        right(
            "The trees knew these rows' answers",
            "The answers have leaked into the columns. Our repair is cross-fitting: each training "
            "row gets its columns from trees that never saw it.",
        ),
        Choice("No need: good is good", "It is good on the rows that the trees were fitted to."),
    ),
    stages=(2, 3),
    further=("boosted-features", "See the leak in your data", "leak"),
)
def _leak(shown: bool) -> Result | None:
    if not (study := _study(trial := _noisy_trial())):
        _without_trees(own_switch=True)
        return None
    margins = study.margins[:, -1]
    lanes = [
        Lane(f"{part} rows {word} {study.name}", margins[rows[study.y[rows] == has]], colour)
        for part, rows in study.parts.items()
        for has, word, colour in ((1, "with", BLUE), (0, "without", GREY))
        if shown or part == TRAINING
    ]
    pictures.lanes(lanes, "The trees' verdict: no ← → yes", _about(study))
    if not shown:
        return None
    # Only stage 2 is drawn, and the ridge score has no part in it.
    setting = cross_fitted_setting() | {"use_ridge": False}
    fit = results.fitted("cross-fitted", replace(trial, method=CROSS_FITTED, setting=setting))
    if fit is None:
        return None
    paper = study.auc(margins)
    if np.isnan(paper[HELD_OUT]) or fit.model.fold_trees_[0] is None:
        _example_controls()
        return Result(f"Too few rows have {study.name}, or lack it, to measure the leak.")
    ours = study.auc(cross_fitted_margins(fit.model, study.data.X, study.split))
    groups = {
        title: [
            Bar("promised in training", auc[TRAINING], ORANGE),
            Bar("held-out", auc[HELD_OUT], BLUE),
        ]
        for title, auc in {"The paper's columns": paper, "Cross-fitted": ours}.items()
    }
    reading = "How often a row with the label scores above one without. Guessing gives 50%."
    pictures.bars(groups, reading, form=".0%", top=1)
    _example_controls()
    small = " So here the leak is small." * bool(paper[TRAINING] - paper[HELD_OUT] < 0.05)
    return Result(
        f"The paper's columns promise {paper[TRAINING]:.0%} and deliver {paper[HELD_OUT]:.0%}."
        f"{small} Cross-fitted, they promise {ours[TRAINING]:.0%} and deliver "
        f"{ours[HELD_OUT]:.0%}."
    )


@LESSON.step(
    "verdict",
    "Do the new columns help?",
    "The fair rival is stage 3 alone: the same last model, on the original features only. We score "
    "both on the same splits, by micro-F1.",
    Question(
        "What will we be able to say of the paper's MLL-BCT against that rival?",
        Choice(
            "It is clearly better", "The new columns would have to outweigh their leak.", BETTER
        ),
        Choice("It is too close to call", "A gap counts only if it outgrows the noise.", TOO_CLOSE),
        Choice(
            "It is clearly worse", "The leak would have to do harm on split after split.", WORSE
        ),
    ),
    stages=(1, 2, 3),
    further=("compare", "Compare more methods", "results"),
)
def _verdict(shown: bool) -> Result | None:
    alone = Recipe("Stage 3 alone", METHODS["br-xgboost"])
    paper = Recipe(MLL_BCT.title, MLL_BCT, state.current_setting(MLL_BCT))
    ours = Recipe("Cross-fitted", CROSS_FITTED, cross_fitted_setting())
    both = widgets.read_choice("cross-fitted", (True, False), False)
    result = contest([(paper, alone), *[(ours, alone)] * both], shown)
    if shown:
        widgets.toggle("Add our cross-fitted form", "cross-fitted", help=CROSS_FITTED.summary)
    return result


def _own_trial(label: int | None = None, shuffled: bool = False, **changes: Value) -> Trial:
    trial = state.current_trial(MLL_BCT, state.current_setting(MLL_BCT) | changes)
    return for_one_label(trial, _label() if label is None else label, shuffled=shuffled)


def _noisy_trial() -> Trial:
    """Few training rows and weak clues, so that there is much to learn by heart."""
    shuffled = widgets.read_choice("shuffled", (True, False), False)
    if on_own_data():
        return _own_trial(shuffled=shuffled)
    data, seed = toy(noise=0.8, n_rows=600, n_labels=8), state.current_seed()
    [split] = Protocol("repeats", 1, 0.75).splits(data, seed)
    trial = Trial(data, MLL_BCT, state.current_setting(MLL_BCT), split, seed)
    return for_one_label(trial, 0, shuffled=shuffled)


def _study(trial: Trial, slot: str = "lesson") -> LabelStudy | None:
    """None while it is fitted, or if the label has no trees."""
    fit = results.fitted(slot, trial)
    if fit and fit.model.label_models_[0] is None:
        name = elements.literal(trial.data.label_names[0])
        st.info(f"Too few training rows have **{name}**, or lack it, for a tree to grow.")
        return None
    return LabelStudy(fit.encoded, trial.split, fit.model) if fit else None


def _without_trees(own_switch: bool = False) -> None:
    """The ways to a label that has some."""
    if own_switch:
        own_data_switch()
    if not own_switch or on_own_data():
        _label_control()


def _example_controls() -> None:
    with st.container(horizontal=True):
        widgets.toggle("Shuffle the label", "shuffled", help=explain("Shuffle the label"))
        own_data_switch()
    if on_own_data():
        _label_control()


def _most_even_label() -> int:
    return int(np.abs(state.current_data().Y.mean(axis=0) - 0.5).argmin())


def _label() -> int:
    return widgets.read_number("label", _most_even_label(), 0, state.current_data().n_labels - 1)


def _label_control() -> None:
    data = state.current_data()
    names = dict(enumerate(data.label_names))
    widgets.select("Label", "label", names, _most_even_label(), help=explain("Boosted label"))


def _about(study: LabelStudy) -> str:
    return f"Label: {study.name}. Data: {study.data.name}."


def _column_counts(study: LabelStudy) -> None:
    counts = kind_shares(column_gains(study))["count"]
    kinds = [("given", ORIGINAL, GREY), ("stage 1", CLUSTER, BLUE), ("stage 2", NEW, BLUE)]
    bars = [Bar(f"{by}: {_KINDS[kind]}", counts[kind], colour) for by, kind, colour in kinds]
    reading = f"{_about(study)} Each cluster gets a yes/no column."
    pictures.bars({"The columns of the widened table": bars}, reading, form=",.0f")


def _widened_table(study: LabelStudy) -> None:
    """Turned on its side, so that it fits a phone."""
    wide = widened_rows(study, n_rows=3, n_each=3)
    stages = {"Given": ("", ".3g"), "Stage 1": (BLUE, "d"), "Stage 2": (BLUE, "+.3f")}
    rows = [
        [chips([name], stages[stage][0]), *(format(x, stages[stage][1]) for x in wide[stage, name])]
        for stage, name in wide.columns[1:]
        if stage in stages
    ]
    header = ["Column", *(f"row {row}" for row in wide.iloc[:, 0])]
    pictures.table(header, rows, f"A few of the columns; the blue ones are new. {_about(study)}")


def _clues(study: LabelStudy) -> list[tuple[str, float]]:
    """The three features that the trees gain most from, with their shares."""
    found = study.stages.trees.booster.get_score(importance_type="total_gain")
    gains = pd.Series([found.get(f"f{n}", 0.0) for n in range(len(study.feature_names))])
    shares = (gains / (gains.sum() or 1)).nlargest(3)
    return [(study.feature_names[n], shares[n]) for n in shares.index]


def _first_questions(study: LabelStudy) -> pd.Series:
    """How many of the first trees open with each feature."""
    asking = [tree for tree in study.trees[:_FIRST_TREES] if tree["left_children"][0] >= 0]
    names = [study.feature_names[tree["split_indices"][0]] for tree in asking]
    return pd.Series(names, dtype=object).value_counts()
