"""The labels that look wrong, one at a time, and the table with those that were corrected."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Integers
from mlcore.data import limits
from mlcore.data.assembly import labelled_tables
from mlcore.data.corrections import corrected_file
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.saving import mulan_zip
from mlcore.data.sources.decisions import Decisions, Verdicts, change_list, corrected_labels
from mlcore.models.suspects import Search, Suspects
from mlcore.plots.markup import shorten
from mlcore.ui.predict.pushes import push_bars
from mlcore.ui.predict.rows import known_as, show_text
from mlcore.ui.shell import address, elements, page, results, sources, state, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor

MOST_LISTED = 500
N_REASONS = 5
N_LATEST = 3
FLATTERY = (
    "A score on labels that a model helped to correct flatters it. For an honest one, test on "
    "rows that were labelled without its help."
)
# Where labels are rare, the surest suspects are all removals, and would hide the missing ones.
_CHANGES = {"any": "All", "add": "Add", "remove": "Remove"}
_REFUSAL = "decision-refusal"


def show_suspects(figure: DeltaGenerator, controls: DeltaGenerator) -> None:
    # Decisions are about the whole table, even while the page works on a sample of it.
    data, whole = state.current_data(), sources.load(state.current_source())
    decisions = Decisions(visitor(), whole)
    page.answer(
        "Those that look most unlike the rest of your table are the first to check.",
        "Each row is judged by models that learned from other rows.",
    )
    with figure:
        if refusal := st.session_state.pop(_REFUSAL, None):
            st.error(literal(refusal))
        try:
            verdicts = decisions.read()
        except DatasetError as error:
            st.error(literal(error))
            st.button("Start again", on_click=decisions.kept.delete)
            return
        found = _found(data)
    if found:
        places = _places(whole, data.n_rows)
        table = found.table.assign(row=places[found.table["row"]])
        with figure:
            row = _show_one(found, table, decisions, verdicts, controls)
            elements.notes(found.notes)
        elements.export_csv("Suspect labels (CSV)", table, "suspect-labels")
    with controls:
        _downloads(whole, verdicts)
    with figure:
        _show_decisions(decisions, verdicts)
    if found and row is not None and (fold := page.details("The whole row, and the whole list")):
        with fold:
            cells = whole.take(np.array([row])).frame().iloc[0].astype(str)
            shown = pd.DataFrame({"column": cells.index, "value": cells.to_numpy()})
            elements.table(shown, key="row", alt="Every column of the row", height=248)
            listed = table.head(MOST_LISTED).round(3)
            elements.table(listed, key="suspects", alt="The likeliest mistakes", height=248)


def _found(data: Dataset) -> Suspects | None:
    """None while the page shows progress, asks first or refuses."""
    search = Search(data, state.current_seed(), state.current_protocol().split_by)
    try:
        units = search.units
    except ValueError as error:
        st.info(literal(error))
        return None
    key = [[unit.key for unit in units], repr(data.schema)]
    work = partial(search.run, state.result_store(), with_reasons=True)
    title, button = "Checking the labels", "Check the labels"
    return results.computed("suspects", key, title, work, units, button=button)


@lru_cache(maxsize=4)
def _places(whole: Dataset, n_rows: int) -> Integers:
    """Where a sample's rows are in the whole table."""
    numbered = replace(whole, identifiers={"": np.arange(whole.n_rows).astype(object)})
    return numbered.sample(n_rows).identifiers[""].astype(int)


def _show_one(
    found: Suspects,
    table: pd.DataFrame,
    decisions: Decisions,
    verdicts: Verdicts,
    controls: DeltaGenerator,
) -> int | None:
    """The suspect that the address names, or the likeliest that is still open. Gives its row."""
    data = decisions.data
    with controls:
        change = widgets.segments("Suggestions", "change", _CHANGES, instead=_show_only)
    if change != "any":
        table = table[table["given"] == (change == "remove")]
    if table.empty:
        wrong = {"any": "wrong", "add": "missing", "remove": "wrongly given"}[change]
        page.answer(f"No label looks {wrong}.", "Each row was judged by models that never saw it.")
        return None
    labels = pd.Index(data.label_names).get_indexer(table["label"])
    pairs = list(zip(table["row"].tolist(), labels.tolist(), strict=True))
    still_open = [number for number, pair in enumerate(pairs, 1) if pair not in verdicts]
    with controls:
        title, first = "Suspect (1 is the likeliest)", min(still_open, default=1)
        hint = f"Step on to skip one. Of all {len(pairs):,}, the later ones are mostly just hard."
        number = widgets.number(title, "suspect", 1, len(pairs), first, help=hint)
    (row, label), score = pairs[number - 1], table["score"].iloc[number - 1]
    name, is_given = quoted(shorten(data.label_names[label], 320)), data.Y[row, label]
    page.answer(
        f"Row {row} {'has' if is_given else 'lacks'} {name}, which rows like it "
        f"{'seldom' if is_given else 'usually'} have.",
        f"Models that never saw it score the label {score:.2f}, from 0 to 1. They can be wrong, "
        "so you decide." + " You have been through the whole list." * (not still_open),
    )
    decide = partial(_decide, decisions, row, label)
    following = next((later for later in still_open if later > number), None)
    with st.container(border=True, key="suspect", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(_change(data, row, label))}?**", width="stretch")
            with st.container(horizontal=True, vertical_alignment="center", width="content"):
                if (row, label) in verdicts:
                    st.markdown("Accepted." if verdicts[row, label] else "Rejected.")
                    st.button("Undo", on_click=decide, args=(None, number))
                else:
                    # With keys of its own, a late second click cannot decide the next suspect.
                    key, yes, no = f"{row}-{label}", (True, following), (False, following)
                    st.button("Accept", f"accept-{key}", on_click=decide, args=yes, type="primary")
                    st.button("Reject", f"reject-{key}", on_click=decide, args=no)
        has = listing(np.array(data.label_names, dtype=object)[data.Y[row] == 1]) or "none"
        st.markdown(f"Row {row}{known_as(data, row)} · Its labels: {literal(has)}")
        show_text(data, row)
        _show_reasons(found, int(found.table.loc[table.index[number - 1], "row"]), label, name)
    return row


def _show_only(change: str) -> None:
    address.write({"change": None if change == "any" else change, "suspect": None})


def _show_reasons(found: Suspects, row: int, label: int, name: str) -> None:
    reasons = found.reasons(row, label, N_REASONS)
    data = found.search.data
    ways = ("remove", "keep") if data.Y[row, label] else ("leave off", "add")
    elements.drawing(
        push_bars(reasons, len(data.texts), ways, with_base=True),
        f"{data.Y[:, label].sum():,} of {data.n_rows:,} rows have {literal(name)}. The reasons are "
        "approximate: they come from the simpler of the two models that judge the row.",
        key="suspect-reasons",
        alt=f"What speaks for and against {name}",
        data=reasons,
    )


def _change(data: Dataset, row: int, label: int) -> str:
    name = quoted(shorten(data.label_names[label], 320))
    return f"Remove {name} from row {row}" if data.Y[row, label] else f"Add {name} to row {row}"


def _decide(
    decisions: Decisions, row: int, label: int, accepted: bool | None, then: int | None
) -> None:
    try:
        decisions.decide(row, label, accepted)
    except DatasetError as error:
        st.session_state[_REFUSAL] = str(error)
    else:
        address.write({"suspect": then})


def _show_decisions(decisions: Decisions, verdicts: Verdicts) -> None:
    """The latest first. Any can be undone here, even if the list no longer has it."""

    def show(pairs: list[tuple[int, int]]) -> None:
        for pair in pairs:
            with st.container(horizontal=True, vertical_alignment="center"):
                verdict = "Accepted" if verdicts[pair] else "Rejected"
                change = literal(_change(decisions.data, *pair))
                st.markdown(f"**{verdict}:** {change}", width="stretch")
                key, args = f"undo-{pair[0]}-{pair[1]}", (decisions, *pair, None, None)
                st.button("Undo", key=key, on_click=_decide, args=args)

    pairs = list(reversed(verdicts))
    show(pairs[:N_LATEST])
    if len(pairs) > N_LATEST and (fold := page.details("Earlier decisions", "earlier")):
        with fold:
            show(pairs[N_LATEST:])


def _downloads(data: Dataset, verdicts: Verdicts) -> None:
    n_accepted, schema = sum(verdicts.values()), data.schema
    assert schema is not None
    bundle, options = sources.files(state.current_source())

    def own_table() -> bytes:
        tables = labelled_tables(bundle, options, schema)
        return corrected_file(tables, schema, corrected_labels(data, verdicts))

    def as_arff() -> bytes:
        return mulan_zip(replace(data, Y=corrected_labels(data, verdicts)))

    st.markdown(
        f"**{counted(n_accepted, 'change')}** accepted, {len(verdicts) - n_accepted:,} rejected. "
        "They go into a copy: your own file stays as it is."
    )
    name, look = f"{data.name}-corrected", {"disabled": not n_accepted, "width": "stretch"}
    if data.n_rows * len(data.roles) <= limits.CELLS.most:
        suffix = "zip" if data.n_train else "csv"
        elements.download("Corrected table", own_table, f"{name}.{suffix}", **look)
        if n_accepted:
            elements.export("Corrected table (Mulan ARFF)", as_arff, f"{name}-arff.zip")
    else:
        elements.download("Corrected table", as_arff, f"{name}-arff.zip", **look)
    changes = partial(change_list, data, verdicts)
    elements.download_csv("List of changes", changes, f"{data.name}-changes", **look)
    st.warning(FLATTERY)
