"""Lesson 3: three ways to turn a multi-label problem into ordinary ones."""

from collections.abc import Sequence

from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import set_metrics
from mlcore.lessons import pictures
from mlcore.lessons.examples import knob
from mlcore.lessons.lab import Lab
from mlcore.lessons.lesson import Choice, Frame, Lesson, Picture, Question, right
from mlcore.lessons.pictures import BLUE, GENERATED, GREY, ORANGE, Bar, chips
from mlcore.lessons.rows import names_of
from mlcore.lessons.scene import scene
from mlcore.methods.registry import METHODS
from mlcore.plots.markup import tag

_LABELS = ("sea", "beach", "sun")
_PHOTOS = (("sea", "beach"), ("sun",), ("sea", "beach", "sun"), ("sea",), ("sea", "beach"))
_NEW_PHOTO = ("sea", "sun")
_WITH_NEW = f"{GENERATED} The last photo is new."
_WAYS = {"br": "binary relevance", "cc": "chain", "lp": "label powerset"}
_N_TRAIN, _N_TEST = 300, 1500

LESSON = Lesson(
    goal="An ordinary model, a **classifier**, gives one answer for a row. There are three classic "
    "ways to get several labels from such models.\n\n**Your goal:** to describe all three, and to "
    "say when it helps to learn labels together.",
    photos=("sea beach", "sun", "sea beach sun"),
    recap=(
        "**Binary relevance** trains one model for each label. Each model works alone.",
        "In a **chain**, each model also gets the earlier models' answers, and their errors.",
        "**Label powerset** makes each combination a class. It knows only those that it has seen.",
        "Learning labels together helps when the **whole combination** must be right.",
    ),
    quiz=(
        Question(
            "In which method does the order of the labels matter?",
            Choice("Binary relevance", "Each of its models works alone, so there is no order."),
            right("The chain", "A model sees only the labels that come before its own."),
            Choice("Label powerset", "A combination is the same class in any order."),
        ),
        Question(
            "You have 100 labels and 500 rows. Which method has the bigger problem?",
            right("Label powerset", "Almost every row may be in a class of its own."),
            Choice("Binary relevance", "Each of its models still learns from all 500 rows."),
        ),
        Question(
            "How could label powerset work well with many labels?",
            Choice("Drop the rare combinations", "Then the model can never predict them."),
            right(
                "Use it on a few labels at a time",
                "Three labels make at most 8 classes. This is the idea of lesson 4.",
            ),
        ),
    ),
)


@LESSON.step(
    "br",
    "One model for each label",
    "The simplest way is **binary relevance (BR)**. It trains one yes/no classifier for each "
    "label. That classifier learns the label's column from the photo's features.",
    Question(
        "Sea and beach go together. We delete the sea column and train again. What happens to the "
        "model for beach?",
        Choice("It gets worse: it lost a clue", "It never had that clue. It sees only features."),
        right("Nothing at all", "It never saw the sea column. That is the weak point of BR."),
        Choice("It gets better", "In BR, other labels cannot help a model or harm it."),
    ),
)
def _binary_relevance(lab: Lab, answered: bool) -> Frame:
    target = _target(lab, 1)
    if not answered:
        return Frame([_photos()])
    return Frame(
        [_photos(["target" if label == target else "unseen" for label in range(3)])],
        f"The model for {_LABELS[target]} sees only the features and its own column.",
    )


@LESSON.step(
    "chain",
    "Pass the answers on",
    "A **classifier chain** puts the models in a line: sea, then beach, then sun. Each model also "
    "uses the labels before its own as extra features.",
    Question(
        "A new photo has no labels yet. What does the model for sun get as sea and beach?",
        Choice("The true labels", "We know the true labels only for the training photos."),
        Choice("Empty cells", "The model has learned to use these columns, so it needs values."),
        right("The earlier models' guesses", "So one early error can cause more errors later."),
    ),
)
def _chain(lab: Lab, answered: bool) -> Frame:
    target = _target(lab, 2)
    if not answered:
        return Frame([_photos(new=["?"] * 3)])
    roles = [*["input"] * target, "target", *["unseen"] * (2 - target)]
    table = _photos(roles, [chips(["a guess"], ORANGE)] * target + ["?"] + [""] * (2 - target))
    if not target:
        return Frame([table], "Sea comes first, so its model sees only the features, as in BR.")
    earlier = " and ".join(_LABELS[:target])
    result = f"In training, this model sees the true {earlier}. For a new photo, it gets guesses."
    return Frame([table], result)


@LESSON.step(
    "powerset",
    "One class for each combination",
    "**Label powerset (LP)** is the shortcut from lesson 1. Each combination of labels in the "
    "training rows becomes one class. A single classifier chooses one of these classes.",
    Question(
        "The new photo shows sea and sun, but no beach. Can LP get it exactly right?",
        right("No, even if the photo is clear", "No training photo has that combination."),
        Choice("Yes: it has seen both labels", "LP knows whole classes, not the labels in them."),
        Choice("Yes, by choosing two classes", "A classifier chooses exactly one class."),
    ),
)
def _powerset(lab: Lab, answered: bool) -> Frame:
    if not answered:
        return Frame([_photos(new=["?"] * 3)])
    classes = {labels: f"class {n}" for n, labels in enumerate(dict.fromkeys(_PHOTOS), 1)}
    rows = [
        [
            scene(labels, number),
            " + ".join(labels),
            chips([classes[labels]], BLUE) if labels in classes else chips(["none"], ORANGE),
        ]
        for number, labels in enumerate([*_PHOTOS, _NEW_PHOTO])
    ]
    return Frame(
        [pictures.table(["Photo", "Combination", "Class"], rows, _WITH_NEW)],
        f"LP must choose one of its {len(classes)} classes. All are wrong for the new photo.",
    )


@LESSON.step(
    "dependence",
    "When learning together helps",
    "In these photos the labels often come together, for a reason that the features do not show. "
    "Hamming loss checks each label alone. **Subset accuracy** counts a photo as right only if all "
    "of its labels are right.",
    Question(
        "LP knows which labels go together, and BR does not. On which metric will LP beat BR?",
        Choice("On Hamming loss", "BR already makes the best guess for each label alone."),
        right(
            "On subset accuracy",
            "LP chooses a likely combination. BR's separate guesses often do not fit together.",
        ),
        Choice("On both", "When LP chooses a wrong combination, many labels are wrong at once."),
    ),
)
def _dependence(lab: Lab, answered: bool) -> Frame:
    correlation = knob(lab, "correlation", 0.8)
    data = lab.toy(correlation=correlation, noise=0.1, n_rows=_N_TRAIN + _N_TEST, n_labels=4)
    if not answered:
        photos = [names_of(data, row) for row in range(6)]
        return Frame([pictures.gallery((labels, chips(labels)) for labels in photos)])
    scored, groups = _scores(data), {}
    for metric, title, best in (
        ("subset_accuracy", "Subset accuracy: more is better", max),
        ("hamming_loss", "Hamming loss: less is better", min),
    ):
        values = {name: round(each[metric], 2) for name, each in scored.items()}
        top = best(values.values())
        groups[title] = [
            Bar(n, v, BLUE if abs(v - top) < 0.025 else GREY) for n, v in values.items()
        ]
    reading = (
        f"Generated photos: {_N_TRAIN} for training and {_N_TEST:,} held out. The best are blue."
    )
    br, lp = (scored[_WAYS[way]]["subset_accuracy"] for way in ("br", "lp"))
    return Frame(
        [pictures.bars(groups, reading, top=1)],
        f"LP gets {lp:.0%} of the photos completely right, and BR gets {br:.0%}. "
        f"{'Lower' if lp > br else 'Raise'} the correlation, and compare them again.",
    )


@per_dataset
def _scores(data: Dataset) -> dict[str, dict[str, float]]:
    X, Y = data.X[:_N_TRAIN], data.Y[:_N_TRAIN]
    models = {title: METHODS[name].build(n_jobs=1).fit(X, Y) for name, title in _WAYS.items()}
    return {
        title: set_metrics(data.Y[_N_TRAIN:], model.predict(data.X[_N_TRAIN:]))
        for title, model in models.items()
    }


def _target(lab: Lab, default: int) -> int:
    return lab.choose("The model for", "target", dict(enumerate(_LABELS)), default)


def _photos(roles: Sequence[str] = ("", "", ""), new: Sequence[object] = ()) -> Picture:
    """The training photos, with what each label's column is to one model."""
    looks = {"target": BLUE, "unseen": "lost"}
    columns = list(zip(_LABELS, roles, strict=True))
    rows: list[list[object]] = [
        [
            scene(labels, number),
            *(chips(["yes" if n in labels else "no"], looks.get(role, "")) for n, role in columns),
        ]
        for number, labels in enumerate(_PHOTOS)
    ]
    if new:
        rows.append([scene(_NEW_PHOTO, len(rows)), *new])
    heads = [("Features", "input" if any(roles) else ""), *columns]
    header = [
        [name, tag("br"), chips([role], looks.get(role, "").replace("lost", ORANGE))]
        if role
        else name
        for name, role in heads
    ]
    return pictures.table(header, rows, _WITH_NEW if new else GENERATED)
