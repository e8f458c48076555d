"""The CF-Tree that MLL-BCT gets on the current data, split, seed and sliders."""

from functools import partial

from mlcore.methods.registry import METHODS
from mlcore.plots.row_tree import SECONDS_PER_ROW, SHAPE, TREE_PARAMETERS, RowTree
from mlcore.ui.shell import controls, elements, page, results, sources, state

MLL_BCT = METHODS["mll-bct"]


def current_tree() -> RowTree | None:
    """None while the page shows progress, or asks before growing a large tree."""
    data, split, seed = state.current_data(), state.current_split(), state.current_seed()
    whole_setting = state.current_setting(MLL_BCT)
    setting = {name: whole_setting[name] for name in TREE_PARAMETERS}
    study = results.computed(
        "cf-tree",
        [data.fingerprint, data.name, data.label_names, split.key, setting, seed],
        "Growing the CF-Tree",
        partial(RowTree, data, split, setting, seed, sources.held().get("row-tree")),
        SECONDS_PER_ROW * len(split.train),
        button="Grow the tree",
    )
    if study is None:
        page.answer("The answer comes once the tree has grown.")
        return None
    sources.held()["row-tree"] = study
    elements.export_csv(
        "Each row's leaf and cluster (CSV)", study.assignments, "leaves-and-clusters"
    )
    return study


def size_control() -> None:
    words = "The most entries that the tree may keep. An entry is a small group of similar rows."
    controls.parameter_control(MLL_BCT, "max_entries", title="Tree size", help=words)


def more_settings() -> None:
    if fold := page.details("More settings", "more-settings"):
        with fold:
            controls.paper_control(MLL_BCT)
            controls.parameter_controls(MLL_BCT, SHAPE)


def raised_threshold(study: RowTree) -> str:
    """What phase 2 did to the threshold, as a sentence; empty if it did nothing."""
    if study.condensed_threshold is None:
        return ""
    return (
        f"The tree grew too large, so the threshold was raised to {study.condensed_threshold:.2f}."
    )
