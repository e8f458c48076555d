"""Lesson 4: from random labelsets to labelsets drawn from balanced clusters."""

from dataclasses import replace

import numpy as np

from mlcore.data.errors import counted
from mlcore.data.statistics import labelset_counts
from mlcore.engine.recipe import Recipe
from mlcore.evaluation.differences import BETTER, TOO_CLOSE, WORSE
from mlcore.methods.registry import METHODS
from mlcore.plots.labelset_tables import cluster_of_label
from mlcore.ui.label_clusters.ballot import ballot_picture, row_ballot
from mlcore.ui.label_clusters.clusters import show_shelves
from mlcore.ui.label_clusters.current import LC_RAKEL, current_draws
from mlcore.ui.label_clusters.steps import show_steps
from mlcore.ui.lessons import pictures
from mlcore.ui.lessons.examples import contest
from mlcore.ui.lessons.lesson import Choice, Lesson, Question, Result, Stage, right
from mlcore.ui.lessons.pictures import BLUE, GREY, ORANGE, Bar, chips
from mlcore.ui.shell import address, controls, elements, results, state, widgets
from mlcore.ui.shell.glossary import explain

_COLUMNS = {"sea": "1111111000", "beach": "1111100000", "kite": "0000000100", "gull": "0000000010"}
_SHELVES = "M10 17H110M10 37H110M10 57H110"

LESSON = Lesson(
    goal="**RAkEL** stands for *RAndom k-labELsets*: many small models each learn a few labels, "
    "and then vote. **LC-RAKEL** adds *Label Clustering*, to choose those few labels with care."
    "\n\n**Your goal:** to explain these four stages to a friend.",
    stages=(
        Stage(
            "Cluster",
            "Sort the labels into k groups of similar ones, none too large.",
            (_SHELVES, "".join(f"M{x} {y}h14" for x in (18, 53, 88) for y in (9, 29, 49))),
        ),
        Stage(
            "Draw",
            "Take one label from each group. That is a labelset. Draw m of them.",
            (_SHELVES, "M18 9h14L88 29h14L53 49h14"),
        ),
        Stage(
            "Fit",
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
        "**Cluster:** labels that differ on few rows share a cluster. A cap limits its size.",
        "**Draw:** a labelset takes one label from each cluster, so it joins *unlike* labels.",
        "**Fit:** a label powerset model learns each labelset's combinations, rare ones too.",
        "**Vote:** a label needs a share t of its votes. RAkEL is the same, with random labelsets.",
    ),
    quiz=(
        Question(
            "Sea and beach share a cluster. How many LC-RAKEL models hold both?",
            Choice("Most of them", "That would be one model for each cluster: another method."),
            right("None", "A labelset takes just one label from a cluster."),
            Choice("It is up to chance", "It is in RAkEL. Here a cluster gives just one label."),
        ),
        Question(
            "What does LC-RAKEL look at to cluster the labels?",
            Choice("Their names", "To the method, names mean nothing."),
            Choice("The features", "Features come in only when the models are fitted."),
            right("Which rows have them", "A label is its column of yes and no."),
        ),
        Question(
            "You raise k from 3 to 8. What is the price?",
            right("Each model has many more classes", "Up to 256, each with few examples."),
            Choice("Each label gets fewer votes", "It gets more: each model holds more labels."),
        ),
    ),
)


@LESSON.step(
    "rakel",
    "RAkEL, and its many small models",
    "**Label powerset** learns labels together: it picks one **class** for a row, and each "
    "combination of labels is a class. Many labels make too many. So RAkEL draws **m** groups of "
    "just **k** labels, called **labelsets**, and fits such a model to each. Every model then gets "
    "a **vote** on its own labels.",
    Question(
        "RAkEL draws its labelsets at random. What is the risk?",
        Choice("A model gets too many classes", "Three labels make at most 8, whichever they are."),
        right("Some labels get few votes", "Chance deals unevenly. With no vote, it is always no."),
        Choice("Common labels are drawn most", "The draw never looks at how common a label is."),
    ),
    stages=(2, 3),
    reveal="votes",
    further=("label-clusters", "See every model", "labelsets"),
)
def _random_labelsets(shown: bool) -> Result | None:
    data, draw = state.current_data(), current_draws().random
    names, votes = np.array(data.label_names), draw.votes
    if not shown:
        rows = [[n, chips(names[labels])] for n, labels in enumerate(draw.labelsets[:6], 1)]
        reading = f"{len(rows)} of the {len(draw.labelsets)} labelsets drawn for {data.name}."
        pictures.table(["Model", "Its labelset"], rows, reading)
        return None
    order = np.argsort(-votes, kind="stable")
    ends = order if len(order) <= 12 else np.r_[order[:4], order[-4:]]
    bars = [
        Bar(names[j], votes[j], ORANGE if votes[j] < votes.mean() / 2 + 1 else GREY) for j in ends
    ]
    cut = f"The most and the fewest, of {len(order):,} labels." * (len(ends) < len(order))
    pictures.bars({"Votes for each label": bars}, cut, form=".0f")
    controls.parameter_controls(LC_RAKEL, ["labelset_size", "n_models"])
    if votes.min() == votes.max():
        return Result("At this setting, every label happens to get as many votes as the others.")
    return Result(
        f"Here {names[order[0]]} gets {counted(votes.max(), 'vote')}, and {names[order[-1]]} "
        f"{votes.min() or 'none'}. Nor does the draw ask how labels are related. LC-RAKEL does."
    )


@LESSON.step(
    "similar",
    "What makes labels similar",
    "LC-RAKEL knows nothing of a label but its yes or no in each training row. The fewer the rows "
    "on which two labels differ, the more **similar** they are.",
    Question(
        "Kite and gull never share a photo. Are they similar, by this measure?",
        Choice("No: they never meet", "A shared no is agreement too, and they have many."),
        Choice("Yes: both fly", "They are similar, but not for that. Meaning plays no part."),
        right(
            "Yes: both are nearly always no", "So rare labels all look alike, and crowd together."
        ),
    ),
    stages=(1,),
    further=("label-clusters", "See the distances in your data", "distances"),
)
def _similar(shown: bool) -> Result | None:
    rows = (
        [name, *("●" if on == "1" else "·" for on in cells)] for name, cells in _COLUMNS.items()
    )
    pictures.table(["Photo", *range(1, 11)], rows, "Ten made-up photos. A large dot is a yes.")
    if not shown:
        return None
    apart = {
        f"{a}, {b}": sum(x != y for x, y in zip(_COLUMNS[a], _COLUMNS[b], strict=True))
        for a, b in (("sea", "beach"), ("kite", "gull"), ("beach", "kite"), ("sea", "gull"))
    }
    bars = [Bar(pair, n, BLUE if n == min(apart.values()) else GREY) for pair, n in apart.items()]
    pictures.bars({"On how many photos do they differ?": bars}, form="d", top=10)
    return Result(f"They differ on {apart['kite, gull']} photos, just as sea and beach do.")


@LESSON.step(
    "clusters",
    "Clusters with a cap",
    "A **cluster** is a group of similar labels, drawn here as a shelf. **k-means** makes k of "
    "them: each label joins the cluster whose average is most like it, again and again. LC-RAKEL "
    "adds a **cap** on the size. An overfull cluster sends its least similar label elsewhere.",
    Question(
        "Each model will take one label from every shelf. Why cap the shelves?",
        right("A crowded shelf starves its labels", "Its labels must share the same m votes."),
        Choice("To make the clusters tighter", "The cap loosens them: it moves labels away."),
        Choice("To drop the rarest labels", "No label is dropped. It only moves to another shelf."),
    ),
    stages=(1,),
    reveal="cap",
    further=("label-clusters", "Watch it move by move", "steps"),
)
def _clusters(shown: bool) -> Result | None:
    drawn = current_draws()
    arcs = "Arcs join labels that occur together."
    if not shown:
        show_shelves(drawn, balanced=False, reading=f"With no cap. {arcs}")
        return None
    if address.read("move"):
        show_steps()
    else:
        capped = widgets.read_choice("capped", (True, False), True)
        reading = f"{'With the' if capped else 'With no'} cap. It moves the tagged labels. {arcs}"
        show_shelves(drawn, balanced=capped, mark_displaced=True, reading=reading)
        widgets.toggle("Cap the shelves", "capped", True, help=explain("Cluster cap"))
    crowd, most = (max(map(len, each)) for each in (drawn.plain_clusters, drawn.clusters))
    if crowd <= most:
        return Result(f"Here no shelf was over the cap of {drawn.cap} to begin with.")
    return Result(
        f"With no cap, {crowd} labels share one shelf, so each gets into about one labelset in "
        f"{crowd}. With the cap, it is one in {most}."
    )


@LESSON.step(
    "labelsets",
    "One label from each cluster",
    "You might expect one model for each cluster. LC-RAKEL does the opposite: each labelset takes "
    "**one label from every cluster**, at random. So its labels tend to be *unlike*.",
    Question(
        "Why would anyone join labels from different clusters?",
        Choice("Similar labels confuse a model", "No: label powerset handles those with ease."),
        Choice("It is sure to be more accurate", "Nothing makes that sure. We will test it."),
        right(
            "So that rare combinations are learned too",
            "That is the paper's argument. Unlike labels seldom meet, and random draws neglect "
            "their combinations. Here each gets to be a class.",
        ),
    ),
    stages=(2, 3),
    reveal="possible",
    further=("label-clusters", "See every model", "labelsets"),
)
def _clustered_labelsets(shown: bool) -> Result | None:
    drawn = current_draws()
    labelsets = drawn.clustered.labelsets
    model = widgets.read_number("model", 1, 1, len(labelsets))
    if not shown:
        show_shelves(drawn, model=model - 1, reading=f"The thread is model {model}'s labelset.")
        return None
    labels = labelsets[model - 1]
    names = np.array(drawn.facts.names)[labels]
    classes, counts = labelset_counts(drawn.Y[:, labels])
    bars = [
        Bar(" + ".join(names[on == 1]) or "none of them", count, BLUE if on.sum() > 1 else GREY)
        for on, count in zip(classes, counts, strict=True)
    ]
    heading = f"The classes of model {model} ({', '.join(names)}), and their training rows"
    joint = [bar for bar in bars if bar.colour == BLUE]
    reading = "A class is a combination that some row has."
    reading += " A blue one joins labels from different shelves." * bool(joint)
    reading += " Some are left out." * (len(bars) > 8)
    pictures.bars({heading: bars[:4] + bars[4:][-4:]}, reading, form=",.0f")
    widgets.slider("Model", "model", 1, len(labelsets), 1, 1)
    if not joint:
        return Result("This model's labels never meet in training, so no class of it joins them.")
    return Result(
        f"{joint[-1].value:,} of the {len(drawn.Y):,} training rows had {joint[-1].name}, and this "
        "model has a class for just that."
    )


@LESSON.step(
    "ballot",
    "The vote",
    "A new row goes to all m models, and each says yes or no to its own k labels. A label is "
    "predicted if its share of yes is **at least t**, usually one half. A share of exactly t is a "
    "**tie**, and so counts as yes.",
    Question(
        "Suppose that ties counted as no. Which error could become more common?",
        Choice(
            "False alarms: a wrong yes",
            "A false alarm needs a yes, and there would be fewer of those.",
        ),
        right("Misses: a wrong no", "Every true label that only tied would now be lost."),
        Choice("Neither: a tie cannot happen", "Any label with an even number of votes can tie."),
    ),
    stages=(4,),
    reveal="ties",
    further=("label-clusters", "See more ballots", "ballot"),
)
def _ballot(shown: bool) -> Result | None:
    if not (fit := results.fitted("lesson", state.current_trial(LC_RAKEL))):
        return None
    data, test = fit.trial.data, fit.trial.split.test
    t = float(fit.trial.setting["threshold"] or 0)
    first = int(test[((fit.scores == 0.5) & (fit.truth == 1)).any(axis=1).argmax()])
    row = widgets.read_number("row", first, 0, data.n_rows - 1)
    ballot = row_ballot(fit.model, data, row, fit.thresholds, fit.pipeline.encoder)
    labels, homes = (
        ballot.notable_labels(),
        cluster_of_label(fit.model.label_clusters_, data.n_labels),
    )
    if not shown:
        ballot = replace(ballot, tally=ballot.tally.assign(predicted=0, true=0))
    elements.drawing(
        ballot_picture(ballot, labels, homes, t),
        f"Row {row} of {elements.literal(data.name)}. A dot is one model's vote: filled for yes."
        + f" {len(labels)} of {data.n_labels:,} labels are shown." * (len(labels) < data.n_labels),
        key="ballot",
        alt=f"The votes on each label of row {row}",
        data=ballot.tally if shown else None,
    )
    if not shown:
        return None
    controls.parameter_controls(LC_RAKEL, ["strict", "threshold"])
    widgets.number("Row", "row", 0, data.n_rows - 1, first, help=explain("Ballot row"), width=160)
    tied = fit.truth[fit.scores == t]
    if not len(tied):
        return Result(f"At t = {t:g}, no held-out row has a tie, so the rule changes nothing here.")
    return Result(
        f"The held-out rows have {counted(len(tied), 'tie')}. Counting them as no adds "
        f"{counted(tied.sum(), 'miss', 'misses')} and spares "
        f"{counted(len(tied) - tied.sum(), 'false alarm')}."
    )


@LESSON.step(
    "verdict",
    "Does clustering help?",
    "The paper reports gains of 1 to 2% over RAkEL. To check, we divide the rows several times "
    "into training rows and held-out rows, and score both methods on each such **split**. The "
    "score, **micro-F1**, runs from 0 to a perfect 1.",
    Question(
        "Look at how RAkEL's score varies. What will we be able to say of LC-RAKEL?",
        Choice(
            "It is clearly better", "That takes a gain which holds from split to split.", BETTER
        ),
        Choice("It is too close to call", "A gap counts only if it outgrows the noise.", TOO_CLOSE),
        Choice("It is clearly worse", "That takes a loss which holds from split to split.", WORSE),
    ),
    stages=(1, 2, 3, 4),
    reveal="gain",
    further=("compare", "Compare more methods", "results"),
)
def _verdict(shown: bool) -> Result | None:
    rakel = METHODS["rakel"]

    def pair(rule: str, strict: bool) -> tuple[Recipe, Recipe]:
        setting = state.current_setting(LC_RAKEL) | {"strict": strict}
        alike = {p.name: setting[p.name] for p in rakel.parameters if p.name in setting}
        ours = Recipe(LC_RAKEL.title + rule, LC_RAKEL, setting)
        return ours, Recipe(rakel.title + rule, rakel, alike)

    return contest([pair("", False), pair(", if both count ties as no", True)], shown)
