"""What several lessons share: example data with its sliders, and a contest between methods."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.evaluation.differences import (
    BETTER,
    CANNOT_TELL,
    TOO_CLOSE,
    WORSE,
    Difference,
    difference,
)
from mlcore.evaluation.splits import Protocol
from mlcore.ui.lessons import pictures
from mlcore.ui.lessons.lesson import Result
from mlcore.ui.lessons.pictures import BLUE, Bar, Lane
from mlcore.ui.lessons.toy_photos import CLUES, toy_photos
from mlcore.ui.shell import address, results, state, widgets
from mlcore.ui.shell.glossary import explain

# Label, lowest, highest and step. At a correlation of 1 all the labels would be one and the same.
_SLIDERS: dict[str, tuple[str, Any, Any, Any]] = {
    "correlation": ("Label correlation", 0.0, 0.9, 0.05),
    "imbalance": ("Imbalance", 1, 20, 1),
    "noise": ("Noise", 0.0, 1.0, 0.05),
    "labels": ("Toy labels", 2, len(CLUES), 1),
}
_VERDICTS = {
    BETTER: "a real gain: the whole band is above 0",
    WORSE: "a real loss: the whole band is below 0",
    TOO_CLOSE: "too close to call: the band includes 0",
    CANNOT_TELL: "from one split, which cannot tell a gain from luck",
}
_toy_photos = lru_cache(maxsize=32)(toy_photos)


def toy(**setting: Any) -> Dataset:
    """Generated photos, at the current seed."""
    return _toy_photos(**setting, seed=state.current_seed())


def knob(key: str, default: Any) -> Any:
    """Where the slider of the generated photos stands. ``knobs`` draws it."""
    return widgets.read_number(key, default, *_SLIDERS[key][1:3])


def knobs(**defaults: Any) -> None:
    for key, default in defaults.items():
        label, low, high, step = _SLIDERS[key]
        widgets.slider(label, key, low, high, default, step, help=explain(label))


def names_of(data: Dataset, row: int) -> list[str]:
    return [data.label_names[label] for label in np.flatnonzero(data.Y[row])]


def on_own_data() -> bool:
    """Whether a step leaves its example for the sidebar's data: at first, if that was chosen."""
    return widgets.read_choice("own", (True, False), _has_chosen_data())


def own_data_switch() -> None:
    widgets.toggle("Use the data set chosen in the sidebar", "own", _has_chosen_data())


def _has_chosen_data() -> bool:
    return bool(address.read("data") or address.read("label"))


def contest(pairs: Sequence[tuple[Recipe, Recipe]], shown: bool) -> Result | None:
    """Each challenger against its rival, split by split. The first pair gives the outcome."""
    data, protocol = state.current_data(), state.current_protocol()
    # A set's own test file is a single split, which could never tell a gain from luck.
    if pooled := protocol.kind == "given" and address.read("protocol") != "given":
        protocol = Protocol("folds", 5, split_by=protocol.split_by)
    first, rival = pairs[0]
    recipes = {recipe.name: recipe for pair in pairs for recipe in pair}
    trials = plan([data], [*recipes.values()] if shown else [rival], protocol, state.current_seed())
    outcomes = results.outcomes("lesson", "Comparing the methods", trials)
    if sum(bool(outcome.metrics) for outcome in outcomes) < len(trials):
        return None
    table = results_table(outcomes).query("metric == 'micro_f1'")
    scores = table.pivot(index="split", columns="method", values="value")
    where = f"Data: {data.name}, by {protocol.describe()}."
    where += " Its training and test files are pooled." * pooled
    if not shown:
        known = [Bar(f"split {split + 1}", value) for split, value in scores[rival.name].items()]
        groups = {f"{rival.name}: micro-F1": known[:8], first.name: [Bar("each split", None)]}
        pictures.bars(groups, where, top=1)
        return None
    sizes = len(trials[0].split.train), len(trials[0].split.test)
    gaps = [difference(scores[a.name], scores[b.name], *sizes) for a, b in pairs]
    lanes = [
        Lane(a.name, (scores[a.name] - scores[b.name]).to_numpy(), BLUE, (gap.low, gap.high))
        for (a, b), gap in zip(pairs, gaps, strict=True)
    ]
    reading = f"A dot is one split. The true gap is likely within the band (95%). {where}"
    pictures.lanes(lanes, f"Micro-F1 gained over {rival.name}", reading, at=0)
    return verdict({lane.name: gap for lane, gap in zip(lanes, gaps, strict=True)})


def verdict(gaps: Mapping[str, Difference]) -> Result:
    """The first gap gives the outcome."""
    text = " ".join(
        f"{name}: {gap.mean:+z.3f}, {_VERDICTS[gap.word]}." for name, gap in gaps.items()
    )
    word = next(iter(gaps.values())).word
    return Result(text, TOO_CLOSE if word == CANNOT_TELL else word)
