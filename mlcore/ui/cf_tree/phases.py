"""The CF-Tree's four phases on a flat map of the rows."""

from functools import partial

from mlcore.methods.boosting.cf_tree import count
from mlcore.plots.row_map import MOST_MARKS, phase_map
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.current import (
    MLL_BCT,
    current_tree,
    more_settings,
    raised_threshold,
    size_control,
)
from mlcore.ui.shell import controls, elements, page, widgets
from mlcore.wording import counted

_PHASES = {1: "1 Grow", 2: "2 Condense", 3: "3 Cluster", 4: "4 Assign"}


def phases_view() -> None:
    phase = widgets.segments("Phase", "phase", _PHASES, label_visibility="collapsed")
    study = current_tree()
    if study:
        reading = "a row" if phase == 4 else "an entry, and a larger one holds more rows"
        reading = f"Each mark is {reading}. The map is flat, so groups can seem to overlap."
        if len(study.points) > MOST_MARKS:
            reading += f" At most {MOST_MARKS:,} marks are drawn."
        picture = partial(phase_map, study, phase)
        elements.drawing(picture, reading, key="four-phases", alt=reading)
        elements.notes(study.grouper.notes_ if phase > 2 else [])
        page.answer(*_answer(study, phase))
    with page.beside():
        if phase == 2:
            size_control()
        else:
            controls.parameter_control(MLL_BCT, "cf_threshold" if phase == 1 else "n_clusters")
        more_settings()
        page.try_this("Go through the four phases, and watch the marks merge.")


def _answer(study: RowTree, phase: int) -> tuple[str, str]:
    birch = study.birch
    first, last = (counted(n, "entry", "entries") for _, n in (birch.rounds[0], birch.rounds[-1]))
    clusters, n_aside = counted(len(birch.centres), "cluster"), int(count(birch.outliers).sum())
    aside = f" A × marks outliers: {counted(n_aside, 'row')} in all." if n_aside else ""
    condensed = f"Close entries merge, and {first} become {birch.rounds[-1][1]}."
    if first == last:
        condensed = f"With {first}, the tree is small enough already."
    return {
        1: (
            f"The {len(study.split.train):,} training rows go in one by one, and make {first}.",
            "An entry is a small group of similar rows. The threshold says how wide it may be.",
        ),
        2: (condensed, raised_threshold(study) + aside),
        3: (
            f"The closest entries are joined, and {last} become {clusters}.",
            "Each cluster has its own colour and shape." + aside,
        ),
        4: (
            "Every row goes to the nearest cluster.",
            "The row's cluster then becomes a new feature, for training rows and new rows alike.",
        ),
    }[phase]
