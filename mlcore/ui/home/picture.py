"""One held-out row beside the model's scores for it, and what a threshold makes of them."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.dataset import Dataset
from mlcore.lessons.rows import names_of
from mlcore.lessons.scene import can_draw, scene
from mlcore.plots import markup
from mlcore.plots.markup import Markup, tag
from mlcore.wording import counted

MOST_BARS = 12
HIT, MISS, FALSE_ALARM, NO, UNKNOWN = "hit", "miss", "false alarm", "correct no", "unknown"
_SIGNS = {HIT: "✓", MISS: "○", FALSE_ALARM: "✕", UNKNOWN: "?"}
_MOST_CHARACTERS = 280
_STYLE = markup.sheet(files("mlcore.ui.home").joinpath("picture.css").read_text("utf-8"))


def outcomes(truth: Labels, scores: Floats, threshold: float) -> NDArray[np.str_]:
    said = scores > threshold
    cases = [np.isnan(truth), (truth == 1) & said, truth == 1, said]
    return np.select(cases, [UNKNOWN, HIT, MISS, FALSE_ALARM], NO)


def noun(data: Dataset) -> str:
    return "photo" if can_draw(data.label_names) else "row"


def headline(results: NDArray[np.str_], what: str) -> str:
    """What one row's ``outcomes`` come to."""
    count = Counter(results.tolist())
    hits, n_true = count[HIT], count[HIT] + count[MISS]
    alarms = counted(count[FALSE_ALARM], "false alarm") if count[FALSE_ALARM] else "no false alarm"
    if not n_true:
        return f"This {what} has no label, and the model gives {alarms}."
    if n_true == 1:
        found = f"{'finds' if hits else 'misses'} this {what}’s one label"
    else:
        share = {0: "none", n_true: "all"}.get(hits, hits)
        found = f"finds {share} of this {what}’s {n_true} labels"
    return f"The model {found}, with {alarms}."


def tally(results: NDArray[np.str_]) -> str:
    count = Counter(results.ravel().tolist())
    misses = counted(count[MISS], "miss", "misses")
    return (
        f"{counted(count[HIT], 'hit')}, {misses} and {counted(count[FALSE_ALARM], 'false alarm')}"
    )


def playground(
    data: Dataset, rows: Sequence[int], chosen: int, scores: Floats, threshold: float
) -> Markup:
    """``scores`` are those of ``rows[chosen]``. A thumbnail reports its place in ``rows``."""
    thumbnails = [
        tag(
            "div",
            _thumbnail(data, row, place),
            **markup.pick(place, f"{noun(data).title()} {place + 1}", place == chosen),
        )
        for place, row in enumerate(rows)
    ]
    example = tag("div", _example(data, rows[chosen]), tag("div", thumbnails, class_="thumbnails"))
    bars = _bars(data.label_names, data.Y[rows[chosen]], scores, threshold)
    return tag("div", _STYLE, example, bars, class_="playground")


def _thumbnail(data: Dataset, row: int, place: int) -> Markup:
    return scene(names_of(data, row), row) if can_draw(data.label_names) else tag("b", place + 1)


def _example(data: Dataset, row: int) -> Markup:
    labels = names_of(data, row)
    sees = f"The model sees only {counted(data.n_features, 'number')}."
    if can_draw(data.label_names):
        picture = tag("div", scene(labels, row), class_="photo")
        return markup.join(picture, tag("p", f"A generated drawing of the true labels. {sees}"))
    chips = [tag("li", label, title=label) for label in labels[:MOST_BARS]]
    if len(labels) > MOST_BARS:
        chips.append(tag("li", f"and {len(labels) - MOST_BARS} more"))
    card = tag(
        "div",
        tag("p", f"One row of {data.name}"),
        _text(data, row),
        tag("p", "Its true labels:" if labels else "It has no label."),
        tag("ul", chips),
        class_="row-card",
    )
    return markup.join(card, tag("p", "The model has never seen this row or its labels."))


def _text(data: Dataset, row: int) -> Markup:
    """The row's own words or, if it has none, its first values."""
    cells = data.take(np.array([row])).frame().iloc[0].dropna()
    roles = {name: data.roles[name] for name in cells.index}
    words = " ".join(str(cells[name]) for name in roles if roles[name] == "text")
    if words:
        cut = "…" if len(words) > _MOST_CHARACTERS else ""
        return tag("blockquote", words[:_MOST_CHARACTERS] + cut)
    values = [
        f"{name} = {_cell_text(cells[name], role)}"
        for name, role in roles.items()
        if role in ("number", "category") and cells[name] not in (0, "0")
    ]
    shown = [markup.shorten(value, 330) for value in values[:3]]
    if len(values) > 3:
        shown.append("…")
    return tag("blockquote", (tag("div", value) for value in shown))


def _cell_text(cell: Any, role: str) -> str:
    """A number with a decimal comma comes as text, and stays as it was written."""
    return f"{cell:.3g}" if role == "number" and not isinstance(cell, str) else str(cell)


def _shown_labels(truth: Labels, scores: Floats) -> Integers:
    """The true labels and the best scored of the others, highest score first."""
    order = np.argsort(-scores, kind="stable")
    true = order[truth[order] == 1][: MOST_BARS - 3]
    shown = [*true, *order[~np.isin(order, true)]][:MOST_BARS]
    return order[np.isin(order, shown)]


def _bars(names: Sequence[str], truth: Labels, scores: Floats, threshold: float) -> Markup:
    results, shown = outcomes(truth, scores, threshold), _shown_labels(truth, scores)
    lines = [_bar(label, names[label], scores[label], str(results[label])) for label in shown]
    control = tag(
        "div",
        tag(
            "input", type="range", aria_label="Threshold", min=0, max=1, step=0.01, value=threshold
        ),
        tag("span", "◂ Threshold ", tag("output", f"{threshold:.2f}"), " ▸", aria_hidden=True),
        class_="threshold",
    )
    rest = np.delete(results, shown)
    note = "Drag the threshold. The model says yes to every score above it."
    if len(rest):
        among = f", with {tally(rest)}" if np.isin(rest, [HIT, MISS, FALSE_ALARM]).any() else ""
        note += f" Not shown: {counted(len(rest), 'more label')}{among}."
    longest = max(8, *(len(names[label]) for label in shown))
    return tag(
        "div",
        tag("div", control, tag("ul", lines), class_="scores"),
        tag("p", note),
        style={"--names": f"min({longest + 1}ch, 38%)", "--start": threshold},
    )


def _bar(label: int, name: str, score: float, result: str) -> Markup:
    bar = tag("i", key=f"bar-{label}", style={"width": f"{100 * score:.1f}%"})
    return tag(
        "li",
        tag("span", name, title=name),
        tag("span", bar, role="img", aria_label=f"score {score:.2f}", title=f"{score:.2f}"),
        tag("span", f"{_SIGNS[result]} {result}" if result in _SIGNS else None),
        key=f"label-{label}",
        data_outcome=result,
    )
