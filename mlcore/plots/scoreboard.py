"""Metrics by methods on one screen, each cell shaded by its gap to the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlcore.arrays import Floats
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.ties import BEST, LEADING, UNFINISHED, Placing
from mlcore.plots.markup import Markup, join, pick, sheet, tag

_GROUPS = {False: "Choosing labels", True: "Ranking labels"}
_STYLE = """
.board {overflow-x: auto}
.board table {width: 100%; table-layout: fixed; border-collapse: separate; border-spacing: 2px;
  margin: 0; font-variant-numeric: tabular-nums; min-width: calc(var(--columns) * 40px)}
.board :is(th, td) {padding: 2px 0; border: 0; text-align: center; border-radius: 3px}
.board thead th {vertical-align: bottom; overflow-wrap: anywhere; font-weight: 600}
.board tr > :first-child {width: 10.5em; text-align: left; font-weight: 400}
.board th[colspan] {color: var(--muted); font-size: 13px; font-weight: 600; letter-spacing: .06em;
  text-transform: uppercase; padding: 5px 0 0}
.board td {background: color-mix(in srgb, var(--accent) calc(var(--near) * 30%), transparent)}
.board .leading {font-weight: 700}
.board [data-pick] {display: block; color: var(--accent); text-decoration: underline dotted;
  text-underline-offset: 4px}
@container (max-width: 500px) {
  .board table {font-size: 13px}
  .board tr > :first-child {width: 7.6em; line-height: 1.1}
  .board tbody :is(td, [scope=row]) {height: 32px}
  .board.crowded tr {display: grid; grid: auto / repeat(var(--columns), minmax(0, 1fr)); gap: 2px}
  .board.crowded tr > :first-child {grid-column: 1 / -1; width: auto}
  .board.crowded tbody :is(td, [scope=row]) {height: auto; padding: 4px 0}
}"""


class Line(NamedTuple):
    """One metric's placing on each data set. Over several, ``ranks`` are what is printed."""

    metric: Metric
    placings: Sequence[Placing]
    ranks: Floats | None = None

    @property
    def leads(self) -> np.ndarray:
        """Data sets x methods: whether it is within noise of the best."""
        return np.isin([placed.standings for placed in self.placings], LEADING)


def scoreboard(methods: Sequence[str], lines: Sequence[Line], *, picks: bool = True) -> Markup:
    """With ``picks``, a metric's name reports itself."""
    groups = [
        tag(
            "tbody",
            tag("tr", tag("th", title, colspan=len(methods) + 1, scope="rowgroup")),
            (_row(line, picks) for line in members),
        )
        for uses_ranking, title in _GROUPS.items()
        if (members := [line for line in lines if line.metric.uses_ranking == uses_ranking])
    ]
    corner = "Mean score" if lines[0].ranks is None else "Average rank"
    head = tag("thead", tag("tr", (tag("th", name, scope="col") for name in [corner, *methods])))
    look = {"class_": "board" + " crowded" * (len(methods) > 5), "tabindex": None if picks else 0}
    table = tag("table", head, groups, style={"--columns": len(methods)})
    return join(sheet(_STYLE), tag("div", table, **look))


def board_reading(lines: Sequence[Line]) -> str:
    """How to read a scoreboard of one data set. It names only the marks that are drawn."""
    standings = {standing for line in lines for standing in line.placings[0].standings}
    if not standings.intersection(LEADING):
        return "The bluer a cell, the nearer it is to the best score. No gap has been tested."
    star = " ★ beats all the rest," * (BEST in standings)
    return f"Bold is within noise of the best,{star} and less blue is further off."


def _row(line: Line, picks: bool) -> Markup:
    metric, first = line.metric, line.placings[0]
    heading = f"{metric.title}\N{NBSP}{metric.heading[-1]}" if line.ranks is None else metric.title
    name = tag("span", heading, title=metric.help, **(pick(metric.name) if picks else {}))
    nearness = np.mean([_nearness(placed) for placed in line.placings], axis=0)
    cells = []
    for at, leads in enumerate(column.all() for column in line.leads.T):
        if line.ranks is None:
            value, standing = first.means[at], first.standings[at]
            text = f"{value:.3f}" + {BEST: "★", UNFINISHED: "†"}.get(standing, "")
        else:
            value, text = line.ranks[at], f"{line.ranks[at]:.1f}"
            standing = f"within noise of the best on {line.leads[:, at].sum()} of {len(line.leads)}"
        look = {"class_": "leading" if leads else None, "style": {"--near": nearness[at]}}
        cells.append(tag("td", "–" if np.isnan(value) else text, title=standing, **look))
    return tag("tr", tag("th", name, scope="row"), cells)


def _nearness(placed: Placing) -> Floats:
    """1 within noise of the best. The others fade from 0.4, and the furthest has nothing."""
    if placed.top is None:
        return np.zeros(len(placed.means))
    ranked = np.not_equal(placed.standings, UNFINISHED)
    gaps = np.nan_to_num(np.abs(placed.means - placed.means[placed.top])) * ranked
    behind = 0.4 * (1 - gaps / (gaps.max() or 1)) * ranked
    return np.where(np.isin(placed.standings, LEADING), 1, behind)
