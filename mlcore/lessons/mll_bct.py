"""Lesson 5: MLL-BCT's three stages, the leak between the last two, and its repair."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlcore.api import plans
from mlcore.api.plans import Recipe, Trial
from mlcore.arrays import dense
from mlcore.evaluation.splits import Protocol
from mlcore.lessons import pictures
from mlcore.lessons.examples import contest, contest_question, on_own_data
from mlcore.lessons.lab import SWITCH, Lab, NoFrame
from mlcore.lessons.lesson import Choice, Frame, Lesson, Picture, Question, Stage, depends, right
from mlcore.lessons.pictures import BLUE, GREY, ORANGE, Bar, chips
from mlcore.plots.boosted_tree import node_table, row_path, tree_picture
from mlcore.plots.cf_tree import entries_picture, leaves_picture
from mlcore.plots.label_study import (
    CROSS_FITTED,
    HELD_OUT,
    MLL_BCT,
    SLIDERS,
    TRAINING,
    LabelStudy,
    cross_fitted_margins,
    cross_fitted_trial,
    for_one_label,
)
from mlcore.plots.leaf_labels import agreement
from mlcore.plots.row_tree import SECONDS_PER_ROW, TREE_PARAMETERS, RowTree
from mlcore.plots.strips import strips_picture
from mlcore.wording import counted

ORIGINAL, CLUSTER, NEW = "the original features", "the row's cluster", "the trees' columns"
_FIRST_TREES, _MOST_LABELS = 20, 8
# A smaller change of the log loss hardly shows in the picture.
_VISIBLE = 0.03

LESSON = Lesson(
    goal="**MLL-BCT** stands for *Multi-Label Learning based on Boosting Clustering Trees*. It "
    "makes new features for each label, and then uses them to predict that label."
    "\n\n**Your goal:** to explain these three stages to a friend, and to find their weak point.",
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
            "T small trees learn each label. Each tree adds one more feature.",
            (
                "".join(f"M{x} 6v12l-11 14m11-14l11 14" for x in (22, 60, 98)),
                "M22 42v14M60 42v14M98 42v14",
            ),
        ),
        Stage(
            "Classify",
            "For each label, a final model reads the old and new features, and decides.",
            (
                "M10 12v36M20 12v36M30 12v36M64 30h20l-6-6m6 6l-6 6",
                "M42 12v36M52 12v36M92 30l7 8l12-16",
            ),
        ),
    ),
    source="Wang Jin, Yu Wei, Sun Kaiwei and Deng Xin, “Multi-label learning based on boosting "
    "clustering trees” (in Chinese), Chongqing University of Posts and Telecommunications.",
    recap=(
        "**Group the rows:** a CF-Tree groups similar rows. The group is a new column.",
        "**Grow features:** each label gets T boosted trees. Each tree sees only some features, "
        "and gives one new column.",
        "**Classify:** a final model for each label reads the old and the new columns.",
        "**The weak point:** the new columns look too good on the training rows. Cross-fitting "
        "fixes that.",
    ),
    quiz=(
        Question(
            "Which stage never looks at a label?",
            right("Group the rows", "It uses only features, so all labels share one CF-Tree."),
            Choice("Grow features", "Each of its trees is trained on a label."),
            Choice("Classify", "It must learn the label in order to predict it."),
        ),
        Question(
            "What does one boosted tree add to a row?",
            Choice("The number of its leaf", "That number is only a name. It has no meaning."),
            Choice("A yes or no", "The tree says more: how strongly it votes for yes or no."),
            right("The value of its leaf", "It says how strongly the tree votes for yes or no."),
        ),
        Question(
            "Why does cross-fitting help the final model?",
            Choice("It makes the columns stronger", "It makes them weaker on the training rows."),
            right(
                "It shows how good the columns really are",
                "The columns are then as good on training rows as they will be on new rows.",
            ),
        ),
    ),
)


@LESSON.step(
    "stages",
    "Features for each label",
    "Every label starts with the same features. MLL-BCT then adds columns to the table: the row's "
    "group, and one column for each of **T** trees. Every label gets its own trees.",
    Question(
        "That is a lot of trees. Why not use one set of trees for all the labels?",
        Choice("One set would be slower", "One set would be much faster."),
        right(
            "Each label has its own clues", "A good clue for one label can be noise for another."
        ),
        Choice("Each label has its own rows", "All labels learn from the same rows."),
    ),
    stages=(1, 2, 3),
    further=("boosted-features", "See the rows by their new features", "space"),
)
def _stages(lab: Lab, answered: bool) -> Frame:
    label = _label(lab)
    study = _study(lab, for_one_label(lab.trial(MLL_BCT), label))
    if not answered:
        bars = [
            Bar(kind, len(gains), GREY if kind == ORIGINAL else BLUE)
            for kind, gains in _final_gains(study).items()
        ]
        reading = f"The blue columns are new. Each cluster gets a yes/no column. {_about(study)}"
        return Frame([pictures.bars({"Columns in the wider table": bars}, reading, form=",.0f")])
    # The other label is a common one that seldom comes with this one.
    Y = lab.data.Y
    other = int((Y[Y[:, label] == 0].sum(axis=0) - (np.arange(Y.shape[1]) == label)).argmax())
    studies = [study, _study(lab, for_one_label(lab.trial(MLL_BCT), other))]
    groups = {
        f"The best clues for {each.name}": [Bar(*clue, colour) for clue in _clues(each)]
        for each, colour in zip(studies, (BLUE, GREY), strict=True)
    }
    reading = "A bar shows how much of the trees' learning comes from that feature."
    best = [f"For {each.name}, the best clue is “{_clues(each)[0][0]}”." for each in studies]
    return Frame([pictures.bars(groups, reading, form=".0%")], " ".join(best))


@LESSON.step(
    "leaves",
    "Group the rows",
    "A **CF-Tree** (clustering feature tree) reads the rows one by one. A row joins the nearest "
    "**entry**, a small group of similar rows. If no entry is near, the row starts a new one. "
    "Similar entries share a **leaf**. At the end, the entries are merged into a few **clusters**, "
    "and the row's cluster becomes a new column.",
    Question(
        "The tree sees features, but never a label. Will the rows in one leaf share labels?",
        depends("Yes, more than by chance", "yes", "similar rows also have similar labels"),
        depends("Only by chance", "no", "the leaves tell us nothing about the labels"),
    ),
    stages=(1,),
    further=("cf-tree", "Watch the tree grow", "growth"),
)
def _leaves(lab: Lab, answered: bool) -> Frame:
    ways = {False: "by the tree", True: "at random"}
    at_random, data = lab.choose("Put the rows into leaves", "dealt", ways, False), lab.data
    setting = {name: lab.setting(MLL_BCT)[name] for name in TREE_PARAMETERS}
    key = [data.fingerprint, data.name, data.label_names, lab.split.key, setting, lab.seed]
    grow = partial(RowTree, data, lab.split, setting, lab.seed)
    seconds = SECONDS_PER_ROW * data.n_rows
    [grown] = lab.run(plans.computing("Growing the CF-Tree", key, grow, seconds, data.n_rows))
    if not answered:
        reading = f"The CF-Tree for {data.name}. A circle is an entry, with its number of rows."
        drawn = partial(entries_picture, grown.birch.tree)
        return Frame([Picture(drawn, "entries", "The CF-Tree and its entries", reading)])
    labels = grown.leaf_labels(grown.dealt_leaves() if at_random else None)
    reading = "The theme of a leaf is a label that is unusually common in its rows."
    drawn = partial(leaves_picture, grown.birch.tree, labels)
    picture = Picture(drawn, "leaves", "The CF-Tree and the labels in its leaves", reading)
    found = agreement(data.Y, grown.leaves, lab.seed)
    if found is None:
        return Frame([picture], "No leaf has two rows, so there is nothing to compare.", "no")
    result = (
        f"Two rows in one of the tree's leaves share {found.shared:.2f} labels on average. Two "
        f"random rows share {found.chance:.2f}."
    )
    if found.p_value > 0.05:
        return Frame([picture], f"{result} This difference could be luck.", "no")
    return Frame([picture], f"{result} So a row's group is a clue to its labels.", "yes")


@LESSON.step(
    "tree",
    "One tree, one new feature",
    "A **decision tree** asks yes/no questions about a row's features, until the row reaches a "
    "leaf. Each leaf has a **value**. A value above 0 is a vote for the label, and a value below 0 "
    "is a vote against it. This value is the row's new feature.",
    Question(
        "Two rows differ in every feature, but they reach the same leaf. What do they get?",
        Choice("Similar values, but not equal", "A leaf has only one value, for all its rows."),
        Choice("It depends on their true labels", "The tree does not see a new row's labels."),
        right("Exactly the same value", "The tree ignores everything that it does not ask about."),
    ),
    stages=(2,),
    further=("boosted-features", "Follow other rows through the trees", "tree"),
)
def _tree(lab: Lab, answered: bool) -> Frame:
    n_trees = lab.setting(MLL_BCT)["n_trees"]
    stops = [stop for stop in (1, 2, 3, 4, 5, 10, 20, 50) if stop < n_trees]
    number = lab.slide("Tree", "tree", [*stops, n_trees], 1)
    study = _study(lab, for_one_label(lab.trial(MLL_BCT), _label(lab)))
    nodes, row = node_table(study, number - 1), study.first_row()
    alt = f"The questions and leaves of tree {number}"
    reading = f"Tree {number} for {study.name}."
    if not answered:
        return Frame([Picture(tree_picture(nodes, []), "boosted-tree", alt, reading, nodes)])
    drawn, name = tree_picture(nodes, row_path(study, number - 1, row)), lab.row_number(row)
    reading += f" The path of row {name} is blue."
    column = study.columns[:, number - 1]
    return Frame(
        [Picture(drawn, "boosted-tree", alt, reading, nodes, [name])],
        f"Row {name} gets {column[row]:+z.2f}, like every row in its leaf. The new column has only "
        f"{counted(len(np.unique(column)), 'different value')} for {len(column):,} rows. One such "
        f"column says little, so each label gets {n_trees} trees.",
    )


@LESSON.step(
    "draws",
    "Each tree sees only some features",
    "Each tree gets a random part of the features, and it can ask only about those. The size of "
    "that part is the **ratio**. The paper uses 0.3, so a tree sees 30% of the features.",
    Question(
        "Why do we hide most of the features from each tree?",
        right("So that the trees differ", "With all features, many trees ask the same questions."),
        Choice("To remove useless features", "The choice is random. It hides good features too."),
        Choice("To make each tree more accurate", "Each tree gets weaker with fewer features."),
    ),
    stages=(2,),
)
def _draws(lab: Lab, answered: bool) -> Frame:
    lab.slide_parameter(MLL_BCT, "feature_ratio")
    label = _label(lab)
    study = _study(lab, for_one_label(lab.trial(MLL_BCT), label))
    if not answered:
        names, drawn = np.array(study.feature_names), study.stages.trees.drawn()[:4]
        rows = [
            [n, [chips(names[on][:6]), f"and {on.sum() - 6:,} more" if on.sum() > 6 else None]]
            for n, on in enumerate(drawn, 1)
        ]
        reading = f"The first trees for {study.name}. There are {len(names):,} features."
        return Frame([pictures.table(["Tree", "Can ask about"], rows, reading)])
    whole = _study(lab, for_one_label(lab.trial(MLL_BCT, feature_ratio=1.0), label))
    some, every = _first_questions(study), _first_questions(whole)
    groups = {
        "If each tree sees all features": [Bar(name, n, ORANGE) for name, n in every[:3].items()],
        f"If each tree sees {study.model.feature_ratio:.0%} of them": [
            Bar(name, n, BLUE) for name, n in some[:5].items()
        ],
    }
    count = min(_FIRST_TREES, study.model.n_trees)
    reading = (
        f"The most common first questions of the first {count} trees for {study.name}. A bar "
        "counts the trees that start with that feature."
    )
    return Frame(
        [pictures.bars(groups, reading, form=".0f", top=count)],
        f"With all features, these {count} trees start with "
        f"{counted(len(every), 'different feature')}. With a random part, they start with "
        f"{len(some)}.",
    )


@LESSON.step(
    "residuals",
    "Boosting",
    "The trees grow one after another. Each tree learns to correct the errors of the trees before "
    "it. That is **boosting**. The **loss** measures how wrong all the trees are together. On the "
    "training rows, the loss goes down as we add trees.",
    Question(
        "What will the loss do on held-out rows, as we add trees?",
        depends("Keep falling", "falls", "the later trees still find real patterns"),
        depends("Stay flat in the end", "levels", "the later trees change very little"),
        depends("Rise in the end", "rises", "the later trees learn noise (overfitting)"),
    ),
    stages=(2,),
)
def _residuals(lab: Lab, answered: bool) -> Frame:
    study = _study(lab, _noisy_trial(lab))
    each = np.logaddexp(0, study.margins * np.where(study.y, -1, 1)[:, None])
    losses = pd.DataFrame({part: each[rows].mean(axis=0) for part, rows in study.parts.items()})
    held_out = losses[HELD_OUT].to_numpy()
    picture = pictures.curves(
        losses.rename_axis("Trees")[[TRAINING, HELD_OUT] if answered else [TRAINING]],
        {TRAINING: GREY, HELD_OUT: BLUE},
        "Loss: less is better",
        _about(study),
        ringed={HELD_OUT: int(held_out.argmin())},
    )
    return Frame([picture], *loss_result(held_out))


def loss_result(losses: np.ndarray) -> tuple[str, str]:
    """The result and the outcome, from the held-out loss with no tree, with one, and so on."""
    best, halfway, last = int(losses.argmin()), losses[len(losses) // 2], losses[-1]
    if last - losses[best] > _VISIBLE:
        return (
            f"The held-out loss is lowest after {counted(best, 'tree')}, at {losses[best]:.2f}. "
            f"Then it rises to {last:.2f}. The later trees only memorise the training rows."
        ), "rises"
    if halfway - last > _VISIBLE:
        return f"The later trees still lower the loss, from {halfway:.2f} to {last:.2f}.", "falls"
    return f"The held-out loss stays near {last:.2f}. The later trees add very little.", "levels"


@LESSON.step(
    "final",
    "Classify",
    "Now a final model learns the label from the wider table. This model is **XGBoost**, a "
    "well-known program for boosted trees. It can use any of the columns.",
    Question(
        "Which columns will the final model use most?",
        depends("The original features", ORIGINAL, "the new columns add nothing useful"),
        depends("The row's cluster", CLUSTER, "the cluster alone almost tells the label"),
        depends("The trees' columns", NEW, "those columns match the training rows best"),
    ),
    stages=(3,),
)
def _final(lab: Lab, answered: bool) -> Frame:
    study = _study(lab, for_one_label(lab.trial(MLL_BCT), _label(lab)))
    if not answered:
        return Frame([_wider_table(lab, study)])
    gains = pd.Series({kind: each.sum() for kind, each in _final_gains(study).items()})
    top = str(gains.idxmax())
    bars = [Bar(str(kind), share, BLUE if kind == top else GREY) for kind, share in gains.items()]
    heading = f"What the final model for {study.name} learns from"
    return Frame(
        [pictures.bars({heading: bars}, form=".1%", top=1)],
        f"{gains[top]:.1%} of its learning comes from {top}. The next step checks whether it can "
        "trust the trees' columns.",
        top,
    )


@LESSON.step(
    "leak",
    "The weak point",
    "The sum of a row's new columns is the trees' score for that row. The picture shows this score "
    "for the training rows. The final model learns only from these rows.",
    Question(
        "Why should the final model not trust this picture?",
        Choice("There are too few trees", "With more trees, the picture would look even better."),
        right(
            "The trees knew these rows' answers",
            "The answers are hidden in the new columns. That is a leak. Cross-fitting fixes it: "
            "each training row gets its columns from trees that never saw that row.",
        ),
        Choice("It can trust the picture", "The trees were trained on exactly these rows."),
    ),
    stages=(2, 3),
    further=("boosted-features", "See the leak in your data", "leak"),
)
def _leak(lab: Lab, answered: bool) -> Frame:
    study = _study(lab, _noisy_trial(lab))
    margins = study.margins[:, -1]
    panels = {"Training rows": (margins, TRAINING)}
    if not answered:
        return Frame([_strips(study, panels)])
    paper = study.auc(margins)
    fit = lab.fitted(cross_fitted_trial(study.trial, lab.setting(CROSS_FITTED)))
    repaired = cross_fitted_margins(fit)
    panels["Held-out rows"] = margins, HELD_OUT
    if np.isnan(paper[HELD_OUT]) or repaired is None:
        result = f"There are too few rows with or without {study.name} to measure the leak."
        return Frame([_strips(study, panels)], result)
    panels["Training, cross-fitted"] = repaired, TRAINING
    ours = study.auc(repaired)
    result = (
        f"The paper's columns get {paper[TRAINING]:.0%} on the training rows and "
        f"{paper[HELD_OUT]:.0%} on the held-out rows. Cross-fitted columns get "
        f"{ours[TRAINING]:.0%} and {ours[HELD_OUT]:.0%}."
    )
    if paper[TRAINING] - paper[HELD_OUT] < 0.05:
        result += " Here the leak is small."
    return Frame([_strips(study, panels)], result)


def _strips(study: LabelStudy, panels: dict[str, tuple[np.ndarray, str]]) -> Picture:
    reading = (
        "A dot is a row. “In order” is how often a row with the label scores above a row without "
        f"it. Guessing gives 50%. Data: {study.data.name}."
    )
    return Picture(partial(strips_picture, study, panels), "strips", "The trees' scores", reading)


@LESSON.step(
    "verdict",
    "Do the new columns help?",
    "For a fair test, we compare MLL-BCT with **stage 3 alone**: the same final model, with only "
    "the original features. We score both on the same splits, with micro-F1.",
    contest_question("How will the paper's MLL-BCT compare with stage 3 alone?"),
    stages=(1, 2, 3),
    further=("compare", "Compare more methods", ""),
)
def _verdict(lab: Lab, answered: bool) -> Frame:
    paper, alone = lab.setting(MLL_BCT), Recipe("br-xgboost", name="Stage 3 alone")
    pairs = [(Recipe(MLL_BCT.name, paper, MLL_BCT.title), alone)]
    if lab.choose("Also test cross-fitting", "cross-fitted", SWITCH, False):
        setting = lab.setting(CROSS_FITTED) | {name: paper[name] for name in SLIDERS}
        pairs.append((Recipe(CROSS_FITTED.name, setting, "Cross-fitted"), alone))
    return contest(lab, pairs, answered)


def _label(lab: Lab) -> int:
    """A choice among the most even labels, which have the most rows to learn from."""
    even = np.argsort(np.abs(lab.data.Y.mean(axis=0) - 0.5), kind="stable")[:_MOST_LABELS].tolist()
    return lab.choose("Label", "label", {j: lab.data.label_names[j] for j in even}, even[0])


def _noisy_trial(lab: Lab) -> Trial:
    """The example has few training rows and weak clues, so there is much to learn by heart."""
    kinds = {False: "real", True: "random"}
    shuffled, trial = lab.choose("The label is", "shuffled", kinds, False), lab.trial(MLL_BCT)
    if on_own_data(lab):
        return for_one_label(trial, _label(lab), shuffled=shuffled)
    data = lab.toy(noise=0.8, n_rows=600, n_labels=8)
    [split] = Protocol("repeats", 1, 0.75).splits(data, lab.seed)
    return for_one_label(replace(trial, data=data, split=split), 0, shuffled=shuffled)


def _study(lab: Lab, trial: Trial) -> LabelStudy:
    fit = lab.fitted(trial)
    if fit.model.label_models_[0] is None:
        name = trial.data.label_names[0]
        raise NoFrame(f"No tree can grow: there are too few training rows with or without {name}.")
    return LabelStudy(fit)


def _about(study: LabelStudy) -> str:
    return f"Label: {study.name}. Data: {study.data.name}."


def _wider_table(lab: Lab, study: LabelStudy) -> Picture:
    """Three held-out rows, turned on their side so that they fit a phone."""
    rows, model = np.unique([study.first_row(), *study.split.test[:2]]), study.model
    X, numbers = study.data.X[rows], [lab.row_number(row) for row in rows]
    clusters = model.row_grouper_.predict(model.scaler_.transform(X)) + 1
    given = zip(study.data.feature_names, dense(X[:, :3]).T, strict=False)
    lines = [[chips([name]), *(f"{x:.3g}" for x in values)] for name, values in given]
    lines.append([chips(["cluster"], BLUE), *clusters])
    for tree, values in enumerate(study.columns[rows, :3].T, 1):
        lines.append([chips([f"tree {tree}"], BLUE), *(f"{x:+z.2f}" for x in values)])
    reading = f"A few of the columns. The blue ones are new. {_about(study)}"
    table = pictures.table(["Column", *(f"row {n}" for n in numbers)], lines, reading)
    return table._replace(rows=numbers)


def _gain_shares(booster: Any) -> np.ndarray:
    """Each column's share of all that the trees gained."""
    found = booster.get_score(importance_type="total_gain")
    gains = np.array([found.get(f"f{column}", 0.0) for column in range(booster.num_features())])
    return gains / (gains.sum() or 1)


def _final_gains(study: LabelStudy) -> dict[str, np.ndarray]:
    """The shares of stage 3's columns, by their kind."""
    shares = _gain_shares(study.stages.final)
    kinds = np.split(shares, [len(study.feature_names), len(shares) - len(study.stages.kept)])
    return dict(zip((ORIGINAL, CLUSTER, NEW), kinds, strict=True))


def _clues(study: LabelStudy) -> list[tuple[str, float]]:
    """The three features that the trees gain most from, with their shares."""
    shares = _gain_shares(study.stages.trees.booster)
    return [(study.feature_names[n], shares[n]) for n in np.argsort(-shares, kind="stable")[:3]]


def _first_questions(study: LabelStudy) -> pd.Series:
    """How many of the first trees open with each feature."""
    asking = [tree for tree in study.trees[:_FIRST_TREES] if tree["left_children"][0] >= 0]
    names = [study.feature_names[tree["split_indices"][0]] for tree in asking]
    return pd.Series(names, dtype=object).value_counts()
