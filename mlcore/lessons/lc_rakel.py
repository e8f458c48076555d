"""Lesson 4: from random labelsets to labelsets drawn from balanced clusters."""

from functools import partial
from typing import Any

import numpy as np

from mlcore.api.plans import Recipe
from mlcore.data.statistics import labelset_counts
from mlcore.lessons import pictures
from mlcore.lessons.examples import contest, contest_question
from mlcore.lessons.lab import SWITCH, Lab
from mlcore.lessons.lesson import Choice, Frame, Lesson, Picture, Question, Stage, right
from mlcore.lessons.pictures import BLUE, GREY, ORANGE, Bar, chips
from mlcore.methods.registry import METHODS
from mlcore.plots.ballot import ballot_picture, notable_labels, row_ballot
from mlcore.plots.label_draws import Drawn, draw_labelsets
from mlcore.plots.shelves import shelves_picture
from mlcore.wording import counted

LC_RAKEL = METHODS["lc-rakel"]
_COLUMNS = {"sea": "1111111000", "beach": "1111100000", "kite": "0000000100", "gull": "0000000010"}
_SHELVES = "M10 17H110M10 37H110M10 57H110"
_MOST_MODELS = 12

LESSON = Lesson(
    goal="**RAkEL** stands for *RAndom k-labELsets*. Many small models each learn a few labels, "
    "and then they vote. **LC-RAKEL** adds *Label Clustering*, to choose those few labels better."
    "\n\n**Your goal:** to explain these four stages to a friend.",
    stages=(
        Stage(
            "Cluster",
            "Put similar labels into k groups of about the same size.",
            (_SHELVES, "".join(f"M{x} {y}h14" for x in (18, 53, 88) for y in (9, 29, 49))),
        ),
        Stage(
            "Draw",
            "Take one label from each group. That is a labelset. Repeat m times.",
            (_SHELVES, "M18 9h14L88 29h14L53 49h14"),
        ),
        Stage(
            "Train",
            "For each labelset, one small model learns its labels together.",
            ("M10 12h14M10 30h14M10 48h14M32 12L62 26M32 30H62M32 48L62 34", "M70 14h36v32h-36z"),
        ),
        Stage(
            "Vote",
            "A label is predicted if enough of its models say yes.",
            ("M92 22l16 16m0-16l-16 16", "M8 30l7 8l11-16M36 30l7 8l11-16M64 30l7 8l11-16"),
        ),
    ),
    source="LC-RAKEL: Jin Yongxian, Zhang Weiwei and Zhou Enbo, “An improved RAKEL method for "
    "multilabel classification”, Journal of Zhejiang Normal University, 2016, "
    "doi\\:10.16218/j.issn.1001-5051.2016.04.005. RAkEL: Tsoumakas and Vlahavas, 2007.",
    recap=(
        "**Cluster:** labels that differ on few rows go into one cluster. A cap limits its size.",
        "**Draw:** a labelset takes one label from each cluster, so its labels are *different*.",
        "**Train:** a label powerset model learns the combinations of each labelset.",
        "**Vote:** a label is predicted if its share of yes votes is at least t.",
    ),
    quiz=(
        Question(
            "Sea and beach are in the same cluster. How many LC-RAKEL models have both?",
            Choice("Most of them", "LC-RAKEL does not train one model for each cluster."),
            right("None", "A labelset takes only one label from each cluster."),
            Choice("It is up to chance", "That is true in RAkEL, but not in LC-RAKEL."),
        ),
        Question(
            "What does LC-RAKEL look at when it clusters the labels?",
            Choice("Their names", "The method does not read the names."),
            Choice("The features", "The features are used later, to train the models."),
            right("Which rows have them", "For the method, a label is a column of yes and no."),
        ),
        Question(
            "You raise k from 3 to 8. What is the disadvantage?",
            right("Each model has many more classes", "It has up to 256, each with few examples."),
            Choice("Each label gets fewer votes", "It gets more, as each model has more labels."),
        ),
    ),
)


@LESSON.step(
    "rakel",
    "RAkEL, and its many small models",
    "**Label powerset** treats each combination of labels as one **class**. With many labels, "
    "there are too many classes. So RAkEL picks **m** small groups of **k** labels, called "
    "**labelsets**, and trains one such model for each. Every model then has a **vote** on its "
    "own labels.",
    Question(
        "RAkEL picks its labelsets at random. What is the risk?",
        Choice("A model gets too many classes", "Any three labels make at most 8 classes."),
        right(
            "Some labels get few votes",
            "Chance picks some labels less often. A label with no vote is never predicted.",
        ),
        Choice("Common labels are picked most", "Every label has the same chance to be picked."),
    ),
    stages=(2, 3),
    further=("label-clusters", "See every model", "labelsets"),
)
def _random_labelsets(lab: Lab, answered: bool) -> Frame:
    lab.slide_parameter(LC_RAKEL, "n_models")
    lab.slide_parameter(LC_RAKEL, "labelset_size")
    draw = _drawn(lab).random
    names, votes = np.array(lab.data.label_names), draw.votes
    if not answered:
        rows = [[n, chips(names[labels])] for n, labels in enumerate(draw.labelsets[:6], 1)]
        reading = f"{len(rows)} of the {len(draw.labelsets)} labelsets for {lab.data.name}."
        return Frame([pictures.table(["Model", "Its labelset"], rows, reading)])
    order, reading = np.argsort(-votes, kind="stable"), ""
    if len(order) > 12:
        reading = f"Of {len(order):,} labels, those with the most and the fewest votes."
        order = np.r_[order[:4], order[-4:]]
    bars = [
        Bar(names[j], votes[j], ORANGE if votes[j] < votes.mean() / 2 + 1 else GREY) for j in order
    ]
    picture = pictures.bars({"Votes for each label": bars}, reading, form=".0f")
    if votes.min() == votes.max():
        return Frame([picture], "At this setting, all labels get the same number of votes.")
    return Frame(
        [picture],
        f"The label {names[order[0]]} gets {counted(votes.max(), 'vote')}, but "
        f"{names[order[-1]]} gets {votes.min() or 'none'}. RAkEL also ignores how the labels are "
        "related. LC-RAKEL looks at that first.",
    )


@LESSON.step(
    "similar",
    "What makes labels similar",
    "For LC-RAKEL, a label is only a yes or a no in each training row. Two labels are **similar** "
    "if they differ on few rows.",
    Question(
        "Kite and gull are never in the same photo. Are they similar for LC-RAKEL?",
        Choice("No: they never meet", "They also agree when both are no, and that is common."),
        Choice("Yes: both fly", "That is not the reason. The method does not know their meaning."),
        right("Yes: both are nearly always no", "For this reason, all rare labels look similar."),
    ),
    stages=(1,),
)
def _similar(lab: Lab, answered: bool) -> Frame:
    rows = (
        [name, *("●" if on == "1" else "·" for on in cells)] for name, cells in _COLUMNS.items()
    )
    reading = "Ten invented photos. A large dot is a yes."
    table = pictures.table(["Photo", *range(1, 11)], rows, reading)
    if not answered:
        return Frame([table])
    apart = {
        f"{a}, {b}": sum(x != y for x, y in zip(_COLUMNS[a], _COLUMNS[b], strict=True))
        for a, b in (("sea", "beach"), ("kite", "gull"), ("beach", "kite"), ("sea", "gull"))
    }
    bars = [Bar(pair, n, BLUE if n == min(apart.values()) else GREY) for pair, n in apart.items()]
    return Frame(
        [table, pictures.bars({"On how many photos do they differ?": bars}, form="d", top=10)],
        f"Kite and gull differ on only {apart['kite, gull']} photos, the same as sea and beach.",
    )


@LESSON.step(
    "clusters",
    "Clusters with a cap",
    "A **cluster** is a group of similar labels. We draw it as a shelf. The **k-means** algorithm "
    "makes k clusters: each label goes to the cluster that is most similar to it. LC-RAKEL adds a "
    "**cap**, a limit on the size. If a cluster is too full, its least similar label must move.",
    Question(
        "Each model will take one label from every shelf. Why do we limit the size of a shelf?",
        right("Labels on a full shelf get few votes", "The labels of one shelf share m votes."),
        Choice("To make the clusters tighter", "The cap makes them less tight: it moves labels."),
        Choice("To drop the rarest labels", "No label is dropped. It only moves to another shelf."),
    ),
    stages=(1,),
    further=("label-clusters", "Watch it move by move", "steps"),
)
def _clusters(lab: Lab, answered: bool) -> Frame:
    is_capped, drawn = lab.choose("Use the cap", "capped", SWITCH, True), _drawn(lab)
    reading = "Curved lines join labels that often come together."
    if not answered:
        return Frame([_shelves(drawn, f"Clusters with no cap. {reading}", is_capped=False)])
    moves = {
        label: f"from {before + 1}" if is_capped else f"to {after + 1}"
        for label, (before, after) in drawn.displaced.items()
    }
    if moves:
        reading = f"The cap moves the orange labels. {reading}"
    picture = _shelves(drawn, reading, is_capped, marked=moves)
    crowd, most = (max(map(len, each)) for each in (drawn.plain_clusters, drawn.clusters))
    if crowd <= most:
        return Frame([picture], f"On this data, no shelf has more than the cap of {drawn.cap}.")
    return Frame(
        [picture],
        f"With no cap, {crowd} labels share one shelf, so each is in about 1 of {crowd} labelsets. "
        f"With the cap, each is in about 1 of {most}.",
    )


@LESSON.step(
    "labelsets",
    "One label from each cluster",
    "You might expect one model for each cluster. LC-RAKEL does the opposite: each labelset takes "
    "**one label from every cluster**, at random. So the labels of one model are *not* similar.",
    Question(
        "Why does LC-RAKEL put labels from different clusters together?",
        Choice("Similar labels confuse a model", "Label powerset learns similar labels easily."),
        Choice("It is always more accurate", "That is not certain. We will test it soon."),
        right(
            "To learn rare combinations too",
            "That is the paper's reason. Labels from different clusters are rarely in one row. "
            "Here such a rare combination gets its own class.",
        ),
    ),
    stages=(2, 3),
    further=("label-clusters", "See every model", "labelsets"),
)
def _clustered_labelsets(lab: Lab, answered: bool) -> Frame:
    drawn = _drawn(lab)
    labelsets = drawn.clustered.labelsets[:_MOST_MODELS]
    model = lab.slide("Model", "model", range(1, len(labelsets) + 1), 1)
    labels = labelsets[model - 1]
    if not answered:
        reading = f"The blue labels are the labelset of model {model}."
        return Frame([_shelves(drawn, reading, is_capped=True, chosen=labels)])
    names = np.array(drawn.facts.names)[labels]
    classes, counts = labelset_counts(drawn.Y[:, labels])
    bars = [
        Bar(" + ".join(names[on == 1]) or "none of them", count, BLUE if on.sum() > 1 else GREY)
        for on, count in zip(classes, counts, strict=True)
    ]
    heading = f"Training rows in each class of model {model} ({', '.join(names)})"
    reading = "A class is blue if it has labels from different shelves."
    if len(bars) > 8:
        reading += " Some classes are not shown."
    picture = pictures.bars({heading: bars[:4] + bars[4:][-4:]}, reading, form=",.0f")
    joint = [bar for bar in bars if bar.colour == BLUE]
    if not joint:
        return Frame([picture], "No training row has two of this model's labels. Try another one.")
    return Frame(
        [picture],
        f"The combination {joint[-1].name} is in {joint[-1].value:,} of the {len(drawn.Y):,} "
        "training rows. This model has a class for it.",
    )


@LESSON.step(
    "ballot",
    "The vote",
    "A new row goes to all m models. Each model says yes or no to its own k labels. A label is "
    "predicted if its share of yes votes is **at least t**, usually one half. A share of exactly t "
    "is a **tie**, and a tie counts as yes.",
    Question(
        "Imagine that a tie counts as no. Which error can become more common?",
        Choice("False alarms: a wrong yes", "There would be fewer yes answers, not more."),
        right("Misses: a wrong no", "A true label with a tie would now be missed."),
        Choice("Neither: a tie cannot happen", "Any label with an even number of votes can tie."),
    ),
    stages=(4,),
    further=("label-clusters", "See the votes for other rows", "ballot"),
)
def _ballot(lab: Lab, answered: bool) -> Frame:
    lab.choose("A tie counts as", "lc-rakel.strict", {False: "yes", True: "no"}, False)
    lab.slide_parameter(LC_RAKEL, "threshold")
    fit, data, t = lab.fitted(lab.trial(LC_RAKEL)), lab.data, lab.setting(LC_RAKEL)["threshold"]
    # A row with a tie, on a true label if there is one. It stays while t moves.
    interest = np.where(fit.scores == 0.5, 1 + fit.truth, 0).max(axis=1)
    row = int(lab.split.test[interest.argmax()])
    tally, number = row_ballot(fit, row), lab.row_number(row)
    shown = notable_labels(tally)
    if not answered:
        shown = shown.assign(predicted=0, true=0)
    reading = f"Row {number} of {data.name}. A dot is one model's vote. A filled dot is a yes."
    if len(shown) < data.n_labels:
        reading += f" {len(shown)} of {data.n_labels:,} labels are shown."
    drawn, alt = ballot_picture(shown, t), f"The votes for row {number}"
    picture = Picture(drawn, "ballot", alt, reading, tally if answered else None, [number])
    tied = fit.truth[fit.scores == t]
    if not len(tied):
        return Frame([picture], f"At t = {t:g}, no held-out row has a tie, so nothing changes.")
    return Frame(
        [picture],
        f"The held-out rows have {counted(len(tied), 'tie')}. Counting a tie as no adds "
        f"{counted(tied.sum(), 'miss', 'misses')} and removes "
        f"{counted(len(tied) - tied.sum(), 'false alarm')}.",
    )


@LESSON.step(
    "verdict",
    "Does clustering help?",
    "The paper reports that LC-RAKEL beats RAkEL by 1 to 2%. To check this, we divide the rows "
    "into training rows and held-out rows several times. Each division is a **split**. We score "
    "both methods on each split with **micro-F1**, where 1 is perfect.",
    contest_question("RAkEL's score changes from split to split. How will LC-RAKEL compare?"),
    stages=(1, 2, 3, 4),
    further=("compare", "Compare more methods", ""),
)
def _verdict(lab: Lab, answered: bool) -> Frame:
    lab.choose("In both, a tie counts as", "lc-rakel.strict", {False: "yes", True: "no"}, False)
    rakel, setting = METHODS["rakel"], lab.setting(LC_RAKEL)
    alike = {each.name: setting[each.name] for each in rakel.parameters if each.name in setting}
    pair = Recipe(LC_RAKEL.name, setting, LC_RAKEL.title), Recipe(rakel.name, alike, rakel.title)
    return contest(lab, [pair], answered)


def _shelves(drawn: Drawn, reading: str, is_capped: bool, **marks: Any) -> Picture:
    clusters = drawn.clusters if is_capped else drawn.plain_clusters
    alt = f"The labels on {counted(len(clusters), 'shelf', 'shelves')}"
    draw = partial(shelves_picture, drawn.facts, clusters, **marks)
    return Picture(draw, "shelves", alt, reading)


def _drawn(lab: Lab) -> Drawn:
    return draw_labelsets(lab.data, lab.protocol, lab.seed, lab.setting(LC_RAKEL))
