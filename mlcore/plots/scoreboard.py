"""Metrics by methods on one screen, each cell shaded by its gap to the best."""

from collections.abc import Sequence

import numpy as np

from mlcore.arrays import Floats
from mlcore.evaluation.differences import BEST, LEADING, UNFINISHED, Placing
from mlcore.evaluation.ranking import Standings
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


def scoreboard(per_metric: Sequence[Standings]) -> Markup:
    """One data set's means, or the average ranks over several. A metric's name reports itself."""
    methods, groups = per_metric[0].mean.columns, []
    for uses_ranking, title in _GROUPS.items():
        rows = [_row(each) for each in per_metric if each.metric.uses_ranking == uses_ranking]
        if rows:
            heading = tag("th", title, colspan=len(methods) + 1, scope="rowgroup")
            groups.append(tag("tbody", tag("tr", heading), rows))
    corner = "Average rank" if per_metric[0].is_of_several else "Mean score"
    head = tag("thead", tag("tr", (tag("th", name, scope="col") for name in [corner, *methods])))
    table = tag("table", head, groups, style={"--columns": len(methods)})
    kind = "board crowded" if len(methods) > 5 else "board"
    return join(sheet(_STYLE), tag("div", table, class_=kind))


def board_reading(per_metric: Sequence[Standings]) -> str:
    """How to read the scoreboard. It names only the marks that are drawn."""
    if per_metric[0].is_of_several:
        return "1 is first. The bluer a cell, the more often it is at or near the best."
    places = {place for standings in per_metric for place in standings.places.to_numpy().flat}
    if not places.intersection(LEADING):
        return "The bluer a cell, the nearer it is to the best score. No gap has been tested."
    reading = "Bold: no other method is clearly better. The less blue, the further from the best."
    return f"★ is clearly the best. {reading}" if BEST in places else reading


def _row(standings: Standings) -> Markup:
    metric, placings = standings.metric, list(standings.placings.values())
    with_arrow = f"{metric.title}\N{NBSP}{metric.heading[-1]}"
    heading = metric.title if standings.is_of_several else with_arrow
    name = tag("span", heading, title=metric.help, **pick(metric.name))
    nearness = np.mean([_nearness(placed) for placed in placings], axis=0)
    cells = []
    for at, method in enumerate(standings.mean.columns):
        leads = [placed.standings[at] in LEADING for placed in placings]
        if standings.is_of_several:
            value = standings.average_ranks.get(method, np.nan)
            text, told = f"{value:.1f}", f"not clearly beaten on {sum(leads)} of {len(leads)}"
        else:
            value, told = placings[0].means[at], placings[0].standings[at]
            text = f"{value:.3f}" + {BEST: "★", UNFINISHED: "†"}.get(told, "")
        look = {"class_": "leading" if all(leads) else None, "style": {"--near": nearness[at]}}
        cells.append(tag("td", "–" if np.isnan(value) else text, title=told, **look))
    return tag("tr", tag("th", name, scope="row"), cells)


def _nearness(placed: Placing) -> Floats:
    """1 where nothing is clearly better. The others fade from 0.4, and the furthest has nothing."""
    if placed.top is None:
        return np.zeros(len(placed.means))
    ranked = np.not_equal(placed.standings, UNFINISHED)
    gaps = np.nan_to_num(np.abs(placed.means - placed.means[placed.top])) * ranked
    behind = 0.4 * (1 - gaps / (gaps.max() or 1)) * ranked
    return np.where(np.isin(placed.standings, LEADING), 1, behind)
