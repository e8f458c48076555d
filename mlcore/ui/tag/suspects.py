"""The given tags that look wrong, one at a time."""

from functools import partial
from itertools import compress

import pandas as pd
import streamlit as st

from mlcore.api.plans import digest
from mlcore.models.suspects import Search, Suspects
from mlcore.plots.markup import shorten
from mlcore.ui.predict.pushes import push_bars
from mlcore.ui.predict.rows import known_as, show_text
from mlcore.ui.shell import elements, page, results, state, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.tag.current import Work, store
from mlcore.wording import counted, listing, quoted

N_REASONS = 5
# Where labels are rare, the surest suspects are all removals, and would hide the missing ones.
_CHANGES = {"any": "All", "add": "Add", "remove": "Remove"}

# A position in the file's table, and a label's name.
Pair = tuple[int, str]


def show_suspects(work: Work) -> None:
    page.answer(
        "The tags that look most unlike the rest of your table are the first to check.",
        "Each row is judged by models that learned from other rows.",
    )
    found = _found()
    if found:
        table = found.table.assign(position=found.search.data.positions[found.table["row"]])
        _show_next(work, found, table)
        elements.notes(found.notes)
        listed = found.table.assign(row=table["position"])
        elements.export_csv("Suspect tags (CSV)", listed, "suspect-tags")
    n_accepted = len(work.edits.corrections)
    page.beside().markdown(
        f"**{counted(n_accepted, 'change')}** accepted, "
        f"{len(work.decided.suspects) - n_accepted:,} rejected. Changes go into the table that "
        "you download. Your own file stays as it is."
    )


def proposal(work: Work, pair: Pair) -> str:
    """The change that would turn this tag round, in words."""
    row, label = pair
    name = quoted(shorten(label, 320))
    is_given = work.sheet.given[row, work.sheet.label_names.index(label)] == 1
    return f"Remove {name} from row {row}" if is_given else f"Add {name} to row {row}"


def _found() -> Suspects | None:
    """None while the page shows progress, asks first or refuses."""
    search = Search(state.current_data())
    try:
        units = search.units
    except ValueError as error:
        st.info(literal(error))
        return None
    key = [[unit.key for unit in units], repr(search.data.schema)]
    run = partial(search.run, state.result_store(), with_reasons=True)
    title, button = "Checking the tags", "Check the tags"
    return results.computed("suspects", key, title, run, units, button=button)


def _show_next(work: Work, found: Suspects, table: pd.DataFrame) -> None:
    """The likeliest suspect that is not yet decided, or a later one if the visitor skips."""
    with page.beside():
        change = widgets.segments("Suggestions", "change", _CHANGES)
    if change != "any":
        table = table[table["given"] == (change == "remove")]
    pairs = pd.MultiIndex.from_frame(table[["position", "label"]])
    table = table[~pairs.isin(list(work.decided.suspects))]
    if table.empty:
        page.answer("No suspect is left.", "Each row was judged by models that never saw it.")
        return
    with page.beside():
        hint = f"Step on to skip one. Of the {len(table):,} left, the later are mostly just hard."
        number = widgets.number(
            "Suspect (1 is the likeliest)", "suspect", 1, len(table), 1, help=hint
        )
    data, suspect = found.search.data, table.iloc[number - 1]
    row, position = suspect["row"], int(suspect["position"])
    name = quoted(shorten(suspect["label"], 320))
    has, seldom = ("has", "seldom") if suspect["given"] else ("lacks", "usually")
    page.answer(
        f"Row {position} {has} {name}, which rows like it {seldom} have.",
        f"Models that never saw it score the tag {suspect['score']:.2f}, from 0 to 1. They can be "
        "wrong, so you decide.",
    )
    with st.container(border=True, key="suspect", gap="xsmall"):
        _ask(work, (position, suspect["label"]))
        tags = listing(compress(data.label_names, data.Y[row] == 1))
        st.markdown(f"Row {position}{known_as(data, row)} · Its tags: {literal(tags or 'none')}")
        show_text(data, row)
        _show_reasons(found, row, data.label_names.index(suspect["label"]), name)
    fold = page.details("The whole row")
    if fold:
        with fold:
            cells = work.sheet.data.table.iloc[[position]].astype(str)
            elements.table(cells, key="row", alt="Every column of the row")


def _ask(work: Work, pair: Pair) -> None:
    # With keys of its own, a late second click cannot decide the next suspect.
    key, decide = digest(pair), partial(store, work.decisions, "suspects")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{literal(proposal(work, pair))}?**", width="stretch")
        with st.container(horizontal=True, width="content"):
            st.button(
                "Accept", f"accept-{key}", on_click=decide, args=[{pair: True}], type="primary"
            )
            st.button("Reject", f"reject-{key}", on_click=decide, args=[{pair: False}])


def _show_reasons(found: Suspects, row: int, label: int, name: str) -> None:
    reasons, data = found.reasons(row, label, N_REASONS), found.search.data
    ways = ("remove", "keep") if data.Y[row, label] else ("leave off", "add")
    elements.drawing(
        push_bars(reasons, len(data.texts), ways, with_base=True),
        f"{(data.Y[:, label] == 1).sum():,} of {data.n_rows:,} rows have {literal(name)}. The "
        "reasons are approximate: they come from the simpler of the two models that judge the row.",
        key="suspect-reasons",
        alt=f"What speaks for and against {name}",
        data=reasons,
    )
