"""Lesson 3: three ways to turn a multi-label problem into ordinary ones."""

from collections.abc import Sequence
from functools import lru_cache

from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import set_metrics
from mlcore.methods.registry import METHODS
from mlcore.plots.markup import tag
from mlcore.ui.home.scene import scene
from mlcore.ui.lessons import pictures
from mlcore.ui.lessons.examples import knob, knobs, names_of, toy
from mlcore.ui.lessons.lesson import Choice, Lesson, Question, Result, right
from mlcore.ui.lessons.pictures import BLUE, GENERATED, GREY, ORANGE, Bar, chips
from mlcore.ui.shell import widgets
from mlcore.ui.shell.glossary import explain

_LABELS = ("sea", "beach", "sun")
_PHOTOS = (("sea", "beach"), ("sun",), ("sea", "beach", "sun"), ("sea",), ("sea", "beach"))
_NEW_PHOTO = ("sea", "sun")
_WAYS = {"br": "binary relevance", "cc": "chain", "lp": "label powerset"}
_N_TRAIN, _N_TEST = 300, 1500

LESSON = Lesson(
    goal="An ordinary model, a **classifier**, gives one answer for a row. There are three classic "
    "ways to get several labels out of such models.\n\n**Your goal:** to describe all three, and "
    "to say when it pays to learn labels together.",
    photos=("sea beach", "sun", "sea beach sun"),
    recap=(
        "**Binary relevance** fits one model for each label, and each works alone.",
        "A **chain** hands each model the earlier labels, and so their mistakes too.",
        "**Label powerset** makes each combination a class, and knows only those it has met.",
        "Learning labels together helps when the **whole combination** must be right.",
    ),
    quiz=(
        Question(
            "In which method does the order of the labels matter by design?",
            Choice("Binary relevance", "Its models never meet, so they have no order."),
            right("The chain", "A model sees only the labels before its own."),
            Choice("Label powerset", "A combination is the same class in any order."),
        ),
        Question(
            "You have 100 labels and 500 rows. Which method is in most trouble?",
            right("Label powerset", "Nearly every row may be a class of its own."),
            Choice("Binary relevance", "Each of its models still learns from all 500 rows."),
        ),
        Question(
            "How could label powerset cope with many labels?",
            Choice("Drop the rare combinations", "It helps, but they can then never be predicted."),
            right("Use it on a few labels at a time", "Three make 8 classes at most: lesson 4."),
        ),
    ),
)


@LESSON.step(
    "br",
    "One model for each label",
    "The simplest way is **binary relevance (BR)**. It makes one yes/no problem of each label, and "
    "fits a classifier to each: from the photo's features to that one column.",
    Question(
        "Sea and beach go together. We erase the sea column and fit again. What happens to the "
        "model for beach?",
        Choice("It gets worse: it lost a clue", "It never had that clue. It sees features alone."),
        right("Nothing at all", "It never saw the sea column. That is BR's blind spot."),
        Choice("It gets better: less distracts it", "Other labels cannot distract it, or help it."),
    ),
)
def _binary_relevance(shown: bool) -> Result | None:
    if not shown:
        _photos()
        return None
    target = _target("Target label", 1)
    _photos(["target" if label == target else "unseen" for label in range(3)])
    return Result(f"The model for {_LABELS[target]} learns from the features and its own column.")


@LESSON.step(
    "chain",
    "Pass the answers on",
    "A **classifier chain** puts the models in a line: sea, then beach, then sun. Each also learns "
    "from the labels before its own, as if they were features.",
    Question(
        "A new photo has no labels yet. What does the model for sun get as sea and beach?",
        Choice(
            "The true labels",
            "Those exist only in training. For a new photo, they are the question.",
        ),
        Choice("Blanks", "It has learned to rely on these columns, so they must be filled."),
        right("The earlier models' guesses", "And so an early mistake travels down the chain."),
    ),
)
def _chain(shown: bool) -> Result | None:
    if not shown:
        _photos(new=["?"] * 3)
        return None
    target = _target("Chain link", 2)
    roles = [*["input"] * target, "target", *["unseen"] * (2 - target)]
    _photos(roles, [chips(["a guess"], ORANGE)] * target + ["?"] + [""] * (2 - target))
    if not target:
        return Result("Sea is first in line, so its model has the features alone, as in BR.")
    earlier = " and ".join(_LABELS[:target])
    return Result(f"For {earlier}, this model learns from the truth but must work with guesses.")


@LESSON.step(
    "powerset",
    "One class for each combination",
    "**Label powerset (LP)** is lesson 1's shortcut. Each combination of labels in the training "
    "rows becomes one class, and a single classifier chooses among the classes.",
    Question(
        "The new photo shows sea and sun, with no beach. Can LP get it exactly right?",
        right("No, however clear the photo", "No training photo has that combination."),
        Choice("Yes: it has met both labels", "It has met classes, and does not see their parts."),
        Choice("Yes, by choosing two classes", "A classifier chooses exactly one."),
    ),
    reveal="classes",
)
def _powerset(shown: bool) -> Result | None:
    if not shown:
        _photos(new=["?"] * 3)
        return None
    classes = {labels: f"class {n}" for n, labels in enumerate(dict.fromkeys(_PHOTOS), 1)}
    rows = [
        [
            scene(labels, number),
            " + ".join(labels),
            chips([classes[labels]], BLUE) if labels in classes else chips(["none"], ORANGE),
        ]
        for number, labels in enumerate([*_PHOTOS, _NEW_PHOTO])
    ]
    pictures.table(["Photo", "Combination", "Class"], rows, f"{GENERATED} The last photo is new.")
    return Result(f"LP must answer with one of its {len(classes)} classes, and each is wrong here.")


@LESSON.step(
    "dependence",
    "When learning together pays",
    "In these photos, one hidden cause switches the labels on and off together, and no feature "
    "records it. Hamming loss judges each label alone. **Subset accuracy** counts a photo only if "
    "its whole combination is right.",
    Question(
        "LP knows which labels go together, and BR does not. Where will LP beat BR?",
        Choice("On Hamming loss", "For one label alone, BR's own best guess is hard to beat."),
        right("On subset accuracy", "LP bets on whole combinations. BR's guesses often clash."),
        Choice("On both", "Betting on a whole combination gets more single labels wrong."),
    ),
    reveal="cost",
)
def _dependence(shown: bool) -> Result | None:
    correlation = knob("correlation", 0.8)
    data = toy(correlation=correlation, noise=0.1, n_rows=_N_TRAIN + _N_TEST, n_labels=4)
    if not shown:
        pictures.gallery((names_of(data, row), chips(names_of(data, row))) for row in range(6))
        return None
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
    reading = f"Generated photos: {_N_TRAIN} to learn from, {_N_TEST:,} held out. Blue leads."
    pictures.bars(groups, reading, top=1)
    knobs(correlation=0.8)
    br, lp = (scored[_WAYS[way]]["subset_accuracy"] for way in ("br", "lp"))
    advice = "Lower the correlation" if lp > br else "Raise the correlation"
    return Result(
        f"LP gets {lp:.0%} of the photos wholly right, and BR {br:.0%}. {advice}, and watch them "
        "change places."
    )


@lru_cache(maxsize=32)
def _scores(data: Dataset) -> dict[str, dict[str, float]]:
    X, Y = data.X[:_N_TRAIN], data.Y[:_N_TRAIN]
    models = {title: METHODS[name].build(n_jobs=1).fit(X, Y) for name, title in _WAYS.items()}
    return {
        title: set_metrics(data.Y[_N_TRAIN:], model.predict(data.X[_N_TRAIN:]))
        for title, model in models.items()
    }


def _target(title: str, default: int) -> int:
    names = dict(enumerate(_LABELS))
    return widgets.segments("The model for", "target", names, default, help=explain(title))


def _photos(roles: Sequence[str] = ("", "", ""), new: Sequence[object] = ()) -> None:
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
    rows += [[scene(_NEW_PHOTO, len(rows)), *new]] if new else []
    heads = [("Features", "input" if any(roles) else ""), *columns]
    header = [
        [name, tag("br"), chips([role], looks.get(role, "").replace("lost", ORANGE))]
        if role
        else name
        for name, role in heads
    ]
    pictures.table(header, rows, GENERATED + " The last photo is new." * bool(new))
