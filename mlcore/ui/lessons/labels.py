"""Lesson 1: what multi-label data is."""

import numpy as np

from mlcore.data.statistics import labelset_counts
from mlcore.methods.registry import METHODS
from mlcore.ui.home.picture import varied_rows
from mlcore.ui.lessons import pictures
from mlcore.ui.lessons.examples import knob, knobs, names_of, toy
from mlcore.ui.lessons.lesson import Choice, Lesson, Question, Result, right
from mlcore.ui.lessons.pictures import BLUE, GREY, ORANGE, Bar, Lane, chips
from mlcore.ui.shell import state, widgets

_N_PHOTOS = 300

LESSON = Lesson(
    goal="A photo rarely shows just one thing. Neither does a song, a news story or a medical "
    "record.\n\n**Your goal:** to say what multi-label data is, and what makes it hard to learn.",
    photos=("sea boat sun", "sea beach palm gull", "sun kite"),
    recap=(
        "In multi-label data, a row has **any number** of labels.",
        "Labels are **correlated**: one is a clue to another.",
        "**Rare labels** are the first to be missed, and **noise** limits every model.",
        "Possible **combinations** soon outnumber the rows.",
    ),
    quiz=(
        Question(
            "Which of these tasks is multi-label?",
            Choice("Reading a digit, 0 to 9", "There are ten classes, but each image has one."),
            right("Naming the instruments in a song", "A song can have any number of them."),
            Choice("Telling spam from other mail", "That is a single yes or no."),
        ),
        Question(
            "A model is right about a rare disease in 99% of patients. Is it good?",
            right("Not if it always says no", "For a rare label, no is nearly always right."),
            Choice("Yes, it hardly ever errs", "If 1% are ill, it can miss them all and get 99%."),
        ),
        Question(
            "You add a ninth label to eight. What happens to the possible combinations?",
            Choice("There is one more", "That counts labels, and not their combinations."),
            Choice("It depends on the rows", "The rows decide which are seen, not which can be."),
            right("They double", "Each old one now comes with and without the new label."),
        ),
    ),
)


@LESSON.step(
    "many",
    "Many labels",
    "Each photo is one **row** of our data, and each thing that we can tag is a **label**. A "
    "**model** learns from tagged **training rows** to tag new ones. **Multi-class** learning "
    "allows a row exactly one label, its **class**. **Multi-label** learning allows any number.",
    Question(
        "A photo shows a boat at sea, but may keep only the tag “sea”. What does it teach a model "
        "about boats?",
        Choice("Nothing", "If only. The model takes every row at its word."),
        right("That this is not a boat", "A missing tag is read as a no, so the data now lies."),
        Choice("That boats go with the sea", "It could learn that only if both tags were kept."),
    ),
    reveal="one-class",
)
def _many(shown: bool) -> Result | None:
    data = toy(correlation=0.3, imbalance=2)
    photos = [names_of(data, row) for row in varied_rows(data.Y)]
    if not shown:
        pictures.gallery((labels, None) for labels in photos)
        return None
    kinds = {"multi-class": "Multi-class", "multi-label": "Multi-label"}
    kept = 1 if widgets.segments("Tag the photos as", "kind", kinds) == "multi-class" else None
    pictures.gallery(
        (labels, [chips(labels[:kept], BLUE), chips(labels[1:] if kept else [], "lost")])
        for labels in photos
    )
    n_true, n_lost = sum(map(len, photos)), sum(len(labels[1:]) for labels in photos)
    return Result(f"With one tag each, these photos lose {n_lost} of their {n_true} true labels.")


@LESSON.step(
    "correlation",
    "Labels keep company",
    "A day at the seaside puts sea, beach and boats into one photo. Labels that tend to come "
    "together are **correlated**.",
    Question(
        "You learn that a photo does not show the sea. What does that tell you about a beach?",
        Choice("Nothing: only a yes is a clue", "If a yes raises the chance, a no must lower it."),
        Choice("It is more likely", "So it would be if labels competed, as classes do."),
        right("It is less likely", "No sea hints at no seaside. A no is a clue too."),
    ),
    further=("data", "See which labels go together in your data", "co-occurrence"),
)
def _correlation(shown: bool) -> Result | None:
    sea, beach = toy(correlation=knob("correlation", 0.7), imbalance=4).Y.T[:2]
    with_sea, without = beach[sea == 1].mean(), beach[sea == 0].mean()
    pictures.gallery((labels, chips(labels)) for labels in (["sea", "beach"], ["sea"], ["beach"]))
    shares = [
        Bar("all photos", beach.mean()),
        Bar("with sea", with_sea if shown else None),
        Bar("without sea", without if shown else None, BLUE),
    ]
    reading = f"{_N_PHOTOS} generated photos."
    pictures.bars({"How many show a beach?": shares}, reading, form=".0%", top=1)
    if not shown:
        return None
    knobs(correlation=0.7)
    return Result(
        f"A beach is in {with_sea:.0%} of the photos with sea, and in {without:.0%} of those "
        "without. At a correlation of 0, only chance parts the bars."
    )


@LESSON.step(
    "imbalance",
    "Rare labels",
    "Some labels are everywhere and others are rare. That is **imbalance**. We let a model learn "
    "from these photos, with an equally good clue to every label, and then show it new ones.",
    Question(
        "Which will it overlook more readily: the sea or a swimmer?",
        right("A swimmer: no is the safe bet", "For a rare label, a doubtful yes is mostly wrong."),
        Choice("The sea: there is more to miss", "But it also has far more examples of the sea."),
        Choice(
            "Neither: the clues are as good", "A model also learns how often to expect a label."
        ),
    ),
    further=("data", "See the rare labels of your data", "frequencies"),
)
def _imbalance(shown: bool) -> Result | None:
    data = toy(imbalance=knob("imbalance", 10), noise=0.3, n_rows=5 * _N_PHOTOS)
    (X, new_X), (Y, new_Y) = (np.split(each, [_N_PHOTOS]) for each in (data.X, data.Y))
    counts = dict(zip(data.label_names, Y.sum(axis=0), strict=True))
    if not shown:
        bars = [Bar(name, count) for name, count in counts.items()]
        pictures.bars({f"Of {_N_PHOTOS} generated photos, how many show it?": bars}, form=".0f")
        return None
    said = METHODS["br"].build(n_jobs=1).fit(X, Y).predict(new_X)
    missed = 1 - (said * new_Y).sum(axis=0) / new_Y.sum(axis=0)
    bars = [
        Bar(f"{name} ({count})", share, ORANGE if name == "swimmer" else GREY)
        for (name, count), share in zip(counts.items(), missed, strict=True)
    ]
    reading = "Generated photos. In brackets: how many examples the model learned from."
    pictures.bars({"How often is it overlooked in new photos?": bars}, reading, form=".0%", top=1)
    knobs(imbalance=10)
    return Result(f"It overlooks {missed[0]:.0%} of the seas and {missed[-1]:.0%} of the swimmers.")


@LESSON.step(
    "noise",
    "Blurred clues",
    "A model never sees the photo. It gets a few numbers, called **features**, such as how blue "
    "the photo is. Blue is a clue to the sea, but a clear sky is blue too. Whatever blurs a clue "
    "is **noise**.",
    Question(
        "The rule “sea, if blue is above some line” makes mistakes. What would end them?",
        Choice("A better place for the line", "Moving it only trades one error for another."),
        Choice("More photos to learn from", "They would place the line well, yet still overlap."),
        right("Only better features", "Equally blue photos differ in truth. No line parts them."),
    ),
)
def _noise(shown: bool) -> Result | None:
    data = toy(noise=knob("noise", 0.4), correlation=knob("correlation", 0.0), n_rows=240)
    blue, sea = data.X[:, 0], data.Y[:, 0] == 1
    if not shown:
        pictures.gallery((names_of(data, row), f"blue = {blue[row]:z.1f}") for row in range(6))
        return None
    errors = ((blue > blue[:, None]) != sea).sum(axis=1)
    lanes = [Lane("Photos with sea", blue[sea], BLUE), Lane("Photos without", blue[~sea])]
    reading = "A dot is a generated photo. The line is the best there is."
    pictures.lanes(lanes, "How blue the photo is", reading, at=blue[errors.argmin()])
    knobs(noise=0.4)
    return Result(
        f"The best line gets {errors.min()} of {data.n_rows} photos wrong. Take the noise to 0 and "
        "back, and watch the overlap."
    )


@LESSON.step(
    "labelsets",
    "The long tail",
    "All of a row's labels together are its **combination**. Here is a tempting shortcut: call "
    "each combination one class, and we are back to multi-class learning.",
    Question(
        f"We have eight labels and {_N_PHOTOS} photos. Why does the shortcut disappoint?",
        Choice("It forgets which labels go together", "That is the one thing it keeps perfectly."),
        right("Most classes have hardly an example", "Each label doubles the possible classes."),
        Choice("A photo would be in several classes", "A photo has exactly one combination."),
    ),
    reveal="unseen",
    further=("data", "See the combinations of your data", "labelsets"),
)
def _combinations(shown: bool) -> Result | None:
    setting = {"correlation": knob("correlation", 0.3), "imbalance": knob("imbalance", 4)}
    data = toy(n_labels=knob("labels", 8), **setting)
    if not shown:
        photos = [names_of(data, row) for row in varied_rows(data.Y)]
        pictures.gallery((labels, " + ".join(labels)) for labels in photos)
        return None
    counts, possible = labelset_counts(data.Y)[1], 2**data.n_labels
    bars = [
        Bar("5 photos or more", (counts >= 5).sum(), BLUE),
        Bar("2 to 4 photos", ((counts > 1) & (counts < 5)).sum()),
        Bar("one photo", (counts == 1).sum()),
        Bar("no photo", possible - len(counts), ORANGE),
    ]
    heading = f"Of the {possible} possible combinations, how many have…"
    pictures.bars({heading: bars}, f"{_N_PHOTOS} generated photos.", form=".0f", top=possible)
    knobs(labels=8)
    own, split = state.current_data(), state.current_split()
    known = {row.tobytes() for row in own.Y[split.train]}
    new = sum(row.tobytes() not in known for row in own.Y[split.test])
    return Result(
        f"Only {bars[0].value} of {possible} have five photos or more. In the data set {own.name}, "
        f"{new or 'none'} of {len(split.test):,} new rows would need a class that was never seen."
    )
