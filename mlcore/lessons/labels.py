"""Lesson 1: what multi-label data is."""

import numpy as np

from mlcore.data.statistics import labelset_counts
from mlcore.lessons import pictures
from mlcore.lessons.examples import knob
from mlcore.lessons.lab import Lab
from mlcore.lessons.lesson import Choice, Frame, Lesson, Question, right
from mlcore.lessons.pictures import BLUE, GREY, ORANGE, Bar, Lane, chips
from mlcore.lessons.rows import names_of, varied_rows
from mlcore.methods.registry import METHODS

_N_PHOTOS = 300

LESSON = Lesson(
    goal="A photo often shows several things. A song, a news story or a medical record can also "
    "have several tags.\n\n**Your goal:** to say what multi-label data is, and why it is hard to "
    "learn.",
    photos=("sea boat sun", "sea beach palm gull", "sun kite"),
    recap=(
        "In multi-label data, a row can have **any number** of labels.",
        "Labels are **correlated**: one label is a clue to another.",
        "Models often miss **rare labels**, and **noise** limits every model.",
        "With many labels, there are more possible **combinations** than rows.",
    ),
    quiz=(
        Question(
            "Which of these tasks is multi-label?",
            Choice("Reading a digit, 0 to 9", "There are ten classes, but each image has one."),
            right("Naming the instruments in a song", "A song can have any number of them."),
            Choice("Telling spam from other mail", "That is a single yes or no."),
        ),
        Question(
            "A model is right about a rare disease in 99% of patients. Is it a good model?",
            right("Not if it always says no", "For a rare label, no is nearly always right."),
            Choice(
                "Yes, it makes very few errors",
                "If 1% of the patients are ill, it can miss them all and still get 99%.",
            ),
        ),
        Question(
            "You have eight labels and add one. What happens to the possible combinations?",
            Choice("There is one more", "There is one more label, but many more combinations."),
            Choice("It depends on the rows", "The rows decide only which combinations we see."),
            right("They double", "Each old combination can come with or without the new label."),
        ),
    ),
)


@LESSON.step(
    "many",
    "Many labels",
    "Each photo is one **row** of our data, and each thing that we can tag is a **label**. A "
    "**model** learns from tagged **training rows**, and then tags new rows. In **multi-class** "
    "learning, a row has exactly one label: its **class**. In **multi-label** learning, it can "
    "have any number.",
    Question(
        "A photo shows a boat at sea, but it gets only the tag “sea”. What does this photo teach a "
        "model about boats?",
        Choice("Nothing", "The model learns from every row. It reads a missing tag as a no."),
        right("That this is not a boat", "A missing tag is read as a no, so the data is wrong."),
        Choice("That boats go with the sea", "To learn that, the model needs both tags."),
    ),
)
def _many(lab: Lab, answered: bool) -> Frame:
    kinds = {"multi-class": "Multi-class", "multi-label": "Multi-label"}
    keeps_one = lab.choose("Tag the photos as", "kind", kinds, "multi-class") == "multi-class"
    data = lab.toy(correlation=0.3, imbalance=2)
    photos = [names_of(data, row) for row in varied_rows(data.Y)]
    if not answered:
        return Frame([pictures.gallery((labels, None) for labels in photos)])
    n_true, n_lost = sum(map(len, photos)), sum(len(labels[1:]) for labels in photos)
    if not keeps_one:
        tagged = pictures.gallery((labels, chips(labels, BLUE)) for labels in photos)
        return Frame([tagged], f"Now these photos keep all of their {n_true} true labels.")
    tagged = pictures.gallery(
        (labels, [chips(labels[:1], BLUE), chips(labels[1:], "lost")]) for labels in photos
    )
    result = f"With one tag each, these photos lose {n_lost} of their {n_true} true labels."
    return Frame([tagged], result)


@LESSON.step(
    "correlation",
    "Labels that come together",
    "A photo from the coast often shows the sea, a beach and boats. Labels that often come "
    "together are **correlated**.",
    Question(
        "You are told that a photo does not show the sea. What does that tell you about a beach?",
        Choice("Nothing: only a yes is a clue", "If a yes raises the chance, a no must lower it."),
        Choice("It is more likely", "Sea and beach do not compete. They come together."),
        right("It is less likely", "The photo is probably not from the coast. A no is a clue too."),
    ),
    further=("data", "See which labels go together in your data", ""),
)
def _correlation(lab: Lab, answered: bool) -> Frame:
    sea, beach = lab.toy(correlation=knob(lab, "correlation", 0.7), imbalance=4).Y.T[:2]
    with_sea, without = beach[sea == 1].mean(), beach[sea == 0].mean()
    photos = pictures.gallery(
        (each, chips(each)) for each in (["sea", "beach"], ["sea"], ["beach"])
    )
    shares = [
        Bar("all photos", beach.mean()),
        Bar("with sea", with_sea if answered else None),
        Bar("without sea", without if answered else None, BLUE),
    ]
    reading = f"{_N_PHOTOS} generated photos."
    return Frame(
        [photos, pictures.bars({"How many show a beach?": shares}, reading, form=".0%", top=1)],
        f"A beach is in {with_sea:.0%} of the photos with sea, and in {without:.0%} of the photos "
        "without sea. At a correlation of 0, the bars differ only by chance.",
    )


@LESSON.step(
    "imbalance",
    "Rare labels",
    "Some labels are common and others are rare. That is **imbalance**. A model learns from these "
    "photos, and it gets an equally good clue for every label. Then we show it new photos.",
    Question(
        "Which label will the model miss more often: the sea or a swimmer?",
        right("A swimmer", "When a label is rare and the model is unsure, no is the safer answer."),
        Choice("The sea", "The model has many more examples of the sea to learn from."),
        Choice("Both equally often", "The model also learns how common each label is."),
    ),
    further=("data", "See the rare labels of your data", ""),
)
def _imbalance(lab: Lab, answered: bool) -> Frame:
    data = lab.toy(imbalance=knob(lab, "imbalance", 10), noise=0.3, n_rows=5 * _N_PHOTOS)
    (X, new_X), (Y, new_Y) = (np.split(each, [_N_PHOTOS]) for each in (data.X, data.Y))
    counts = dict(zip(data.label_names, Y.sum(axis=0), strict=True))
    if not answered:
        bars = [Bar(name, count) for name, count in counts.items()]
        heading = f"How many of {_N_PHOTOS} generated photos have the label?"
        return Frame([pictures.bars({heading: bars}, form=".0f")])
    said = METHODS["br"].build(n_jobs=1).fit(X, Y).predict(new_X)
    missed = 1 - (said * new_Y).sum(axis=0) / new_Y.sum(axis=0)
    bars = [
        Bar(f"{name} ({count})", share, ORANGE if name == "swimmer" else GREY)
        for (name, count), share in zip(counts.items(), missed, strict=True)
    ]
    groups = {"How often is the label missed in new photos?": bars}
    reading = "Generated photos. In brackets: how many examples the model learned from."
    return Frame(
        [pictures.bars(groups, reading, form=".0%", top=1)],
        f"The model misses the sea in {missed[0]:.0%} of the photos that show it, and a swimmer in "
        f"{missed[-1]:.0%}.",
    )


@LESSON.step(
    "noise",
    "Unclear clues",
    "A model never sees the photo. It gets a few numbers, called **features**, such as how blue "
    "the photo is. Blue is a clue to the sea, but a clear sky is blue too. Anything that makes a "
    "clue less clear is **noise**.",
    Question(
        "Our rule says “sea” if blue is above some limit. It makes errors. What could remove them?",
        Choice("A better limit", "Moving the limit removes some errors, but it adds others."),
        Choice("More photos to learn from", "Photos with and without sea would still overlap."),
        right(
            "Only better features",
            "Two photos can be equally blue when only one shows the sea. No limit separates them.",
        ),
    ),
)
def _noise(lab: Lab, answered: bool) -> Frame:
    data = lab.toy(noise=knob(lab, "noise", 0.4), n_rows=240)
    blue, sea = data.X[:, 0], data.Y[:, 0] == 1
    if not answered:
        photos = ((names_of(data, row), f"blue = {blue[row]:z.1f}") for row in range(6))
        return Frame([pictures.gallery(photos)])
    errors = ((blue > blue[:, None]) != sea).sum(axis=1)
    lanes = [Lane("Photos with sea", blue[sea], BLUE), Lane("Photos without sea", blue[~sea])]
    reading = "A dot is a generated photo. The line is the best possible limit."
    return Frame(
        [pictures.lanes(lanes, "How blue the photo is", reading, at=blue[errors.argmin()])],
        f"The best limit gets {errors.min()} of {data.n_rows} photos wrong. Move the noise, and "
        "watch where the two groups overlap.",
    )


@LESSON.step(
    "labelsets",
    "Too many combinations",
    "All the labels of a row are its **combination**. Here is a shortcut: treat each combination "
    "as one class. Then we can use any multi-class model.",
    Question(
        f"We have eight labels and {_N_PHOTOS} photos. Why does this shortcut work badly?",
        Choice("It forgets which labels go together", "A class keeps exactly that information."),
        right("Most classes have too few examples", "Each label doubles the possible classes."),
        Choice("A photo would be in several classes", "A photo has exactly one combination."),
    ),
)
def _combinations(lab: Lab, answered: bool) -> Frame:
    data = lab.toy(n_labels=knob(lab, "labels", 8), correlation=0.3, imbalance=4)
    if not answered:
        photos = [names_of(data, row) for row in varied_rows(data.Y)]
        return Frame([pictures.gallery((labels, " + ".join(labels)) for labels in photos)])
    counts, possible = labelset_counts(data.Y)[1], 2**data.n_labels
    bars = [
        Bar("5 photos or more", (counts >= 5).sum(), BLUE),
        Bar("2 to 4 photos", ((counts > 1) & (counts < 5)).sum()),
        Bar("one photo", (counts == 1).sum()),
        Bar("no photo", possible - len(counts), ORANGE),
    ]
    groups = {f"Of the {possible} possible combinations, how many have…": bars}
    known = {row.tobytes() for row in lab.data.Y[lab.split.train]}
    new = sum(row.tobytes() not in known for row in lab.data.Y[lab.split.test])
    return Frame(
        [pictures.bars(groups, f"{_N_PHOTOS} generated photos.", form=".0f", top=possible)],
        f"{bars[0].value} of the {possible} combinations have five photos or more. In the data set "
        f"{lab.data.name}, {new} of {len(lab.split.test):,} new rows have a combination that no "
        "training row has.",
    )
