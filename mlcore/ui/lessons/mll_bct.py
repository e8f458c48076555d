"""Lesson 5: MLL-BCT's three stages, the leak between the last two, and its repair."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from mlcore.data.errors import counted
from mlcore.engine.recipe import Recipe, plan
from mlcore.methods.registry import METHODS
from mlcore.ui.boosted_features.current import (
    CROSS_FITTED,
    chosen_study,
    cross_fitted_setting,
    current_label,
    slider_controls,
)
from mlcore.ui.boosted_features.draws import feature_draws, show_draws
from mlcore.ui.boosted_features.final_stage import (
    KINDS,
    NEW,
    column_gains,
    kind_shares,
    widened_rows,
)
from mlcore.ui.boosted_features.leak import show_leak
from mlcore.ui.boosted_features.redundancy import ENOUGH, redundancy
from mlcore.ui.boosted_features.reliance import show_reliance
from mlcore.ui.boosted_features.residuals import show_residuals
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING, LabelStudy
from mlcore.ui.boosted_features.tree import show_boosted_tree
from mlcore.ui.cf_tree.chance import agreements, verdict
from mlcore.ui.cf_tree.current import MLL_BCT, current_tree
from mlcore.ui.cf_tree.leaves import leaf_control, show_label_mix, show_tree
from mlcore.ui.lessons.contest import show_contest
from mlcore.ui.lessons.frame import LessonStep, question
from mlcore.ui.shell import address, controls, elements, state, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

_SHOWN_METRICS = ("average_precision", "micro_f1", "ranking_loss", "hamming_loss")


def _about_a_label(
    lead: str, show: Callable[[LabelStudy], None], *, offer_shuffle: bool = False
) -> Callable[[], None]:
    """A step that says ``lead``, offers the label, ratio and T, and shows that label's model."""

    def step() -> None:
        st.markdown(lead)
        if study := chosen_study(offer_shuffle=offer_shuffle):
            show(study)

    return step


def _further(wording: str, view: str) -> None:
    values = {"view": view, "label": current_label()}
    values |= {key: text for key in ("row", "shuffled") if (text := address.read(key))}
    address.link("boosted-features", wording, values, icon=":material/forest:")


def _stages(study: LabelStudy) -> None:
    name = literal(study.name)
    cards = (
        "**1. Group the rows.** A CF-Tree clusters them. The cluster becomes a column.",
        f"**2. Grow features.** {study.n_trees} small trees learn {name}. Each adds one column.",
        f"**3. Classify.** XGBoost reads all the columns, old and new, and scores {name}.",
    )
    for column, card in zip(st.columns(len(cards), border=True), cards, strict=True):
        column.markdown(card)
    rows = widened_rows(study, n_rows=4, n_each=3)
    signed = {column: "{:+.3f}" for column in rows if column[0] == "Stage 2"}
    given = {column: "{:g}" for column in rows if column[0] == "Given"}
    elements.table(
        rows.style.format(signed | given, precision=3, na_rep="missing"),
        key="widened-rows",
        alt="A few held-out rows, with the columns that each stage adds",
    )
    st.caption("Held-out rows, widening to the right. Further features and trees are left out.")

    def answer() -> str:
        counts, n_labels = kind_shares(column_gains(study))["count"], state.current_data().n_labels
        parts = " + ".join(f"{counts[kind]:,} {kind}" for kind in KINDS)
        return (
            f"{parts} = {counts.sum():,}. A cluster is a name and not an amount, so each gets a "
            f"0/1 column. Stages 2 and 3 run anew for each of the {n_labels} labels: up to "
            f"{n_labels} × {study.n_trees} = {n_labels * study.n_trees:,} new columns in all."
        )

    question("stages", "How many columns does this label's final classifier read?", answer)


def _leaves() -> None:
    words, slider = st.columns([2, 1], gap="medium")
    words.markdown(
        "**Stage 1.** A **CF-Tree** takes the rows in one by one. A row joins the nearest entry if "
        "that stays within the **threshold**; if not, it starts its own. Click a leaf to see its "
        "labels."
    )
    with slider:
        controls.parameter_control(MLL_BCT, "cf_threshold")
    study = current_tree()
    if study is None:
        return
    left, right = st.columns(2, gap="medium")
    with left:
        leaf = leaf_control(study, study.most_telling_leaf() + 1)
        show_tree(study, leaf)
    with right:
        show_label_mix(study, leaf)
    with st.container(horizontal=True):
        for view, wording in (("growth", "Watch it grow"), ("phases", "From entries to clusters")):
            address.link("cf-tree", wording, {"view": view}, icon=":material/account_tree:")
    question(
        "leaves",
        "The tree never sees a label. Do the rows of one leaf share labels all the same?",
        lambda: verdict(agreements(study)),
    )


def _draws(study: LabelStudy) -> None:
    show_draws(study)

    def answer() -> str:
        draws = feature_draws(study)
        n_trees, width = draws.drawn.shape
        counts = draws.drawn.sum(axis=0)
        return (
            f"{n_trees} × {draws.per_tree:,} / {width:,} = {counts.mean():.1f} on average; here "
            f"from {counts.min()} to {counts.max()}. Features that no tree drew: "
            f"{(counts == 0).sum():,}. Lower ratio and T, and watch that number: small draws need "
            "many trees."
        )

    question("draws", "How many trees get to see a given feature? Can it be none?", answer)


def _tree(study: LabelStudy) -> None:
    tree = show_boosted_tree(study)
    _further("All of a row's leaf values", "row")

    def answer() -> str:
        values = np.unique(study.columns[:, tree])
        return (
            f"One for each leaf: {len(values)}, from {values[0]:+.3f} to {values[-1]:+.3f}, among "
            f"{study.data.n_rows:,} rows. Such a column is crude, so a label gets {study.n_trees}."
        )

    question("tree", "How many different values can this tree's column hold?", answer)


def _residuals(study: LabelStudy) -> None:
    show_residuals(study)

    def answer() -> str:
        losses, last = study.losses, study.n_trees
        best = int(losses[HELD_OUT].argmin())
        training = f"The training loss goes from {losses[TRAINING][0]:.3f} to "
        training += f"{losses[TRAINING][last]:.3f}."
        if best == last:
            return (
                f"So far, yes. {training} The held-out loss is lowest at the last tree too, at "
                f"{losses[HELD_OUT][last]:.3f}. Raise T, or shuffle the label."
            )
        return (
            f"No. {training} But the held-out loss is lowest after {counted(best, 'tree')}, at "
            f"{losses[HELD_OUT][best]:.3f}, and ends at {losses[HELD_OUT][last]:.3f}."
        )

    question("residuals", "Are more trees always better?", answer)


def _final(study: LabelStudy) -> None:
    show_reliance(study)
    _further("How alike the new columns are", "redundancy")

    def answer() -> str:
        found = redundancy(study)
        if found is None:
            return "No. Fewer than two of them vary at all."
        gains = column_gains(study)
        used = ((gains["kind"] == NEW) & (gains["gain"] > 0)).sum()
        return (
            f"It splits on {used} of them, and {counted(found.n_needed, 'direction')} can hold "
            f"{ENOUGH:.0%} of their variance. The paper names such redundancy as its weakness."
        )

    question("final", f"Do all {study.n_trees} new columns tell stage 3 something new?", answer)


def _leak(study: LabelStudy) -> None:
    found = show_leak(study)
    if found is None:
        return
    paper, ours = found
    _further("The rows in the old and the new space", "space")

    def answer() -> str:
        if np.isnan(paper[HELD_OUT]):
            return "The held-out rows are all of one class, so they cannot tell. Try another label."
        return (
            f"The paper's columns promise an AUC of {paper[TRAINING]:.3f} and deliver "
            f"{paper[HELD_OUT]:.3f}. The cross-fitted one promises {ours[TRAINING]:.3f} and "
            f"delivers {ours[HELD_OUT]:.3f}. Stage 3 sees only the promise. Cross-fitting is not "
            "meant to make the column better, but to let stage 3 see how good it really is."
        )

    question("leak", "Which columns do as well on new rows as they promise in training?", answer)


def _verdict() -> None:
    data, protocol = state.current_data(), state.current_protocol()
    st.markdown(
        "Are stages 1 and 2 worth having? **BR-XGBoost** is stage 3 alone. The cross-fitted form "
        "mends the leak, and also blends in a ridge score and the other labels. Here are all "
        f"three on every label of {literal(data.name)}."
    )
    *sliders, switch = st.columns(3, gap="medium", vertical_alignment="center")
    slider_controls(*sliders)
    with switch:
        all_splits = widgets.toggle("All splits", "all-splits", help=explain("All splits"))
    settings = {
        "br-xgboost": {},
        MLL_BCT.name: state.current_setting(MLL_BCT),
        CROSS_FITTED.name: cross_fitted_setting(),
    }
    recipes = [Recipe(METHODS[name].title, METHODS[name], s) for name, s in settings.items()]
    trials = plan([data], recipes, protocol, state.current_seed())
    trials = [trial for trial in trials if all_splits or trial.split.key == trials[0].split.key]
    splits = show_contest(
        trials, _SHOWN_METRICS, "Stage 3 alone, MLL-BCT and the cross-fitted form"
    )
    if splits is None:
        return
    scope = "Means over all splits" if all_splits else "The first split"
    st.caption(f"{scope} of {protocol.describe()}. An arrow points to the better end.")

    def answer() -> str:
        precision = splits.loc["average_precision"].dropna()
        if precision.empty:
            return "No held-out row has a label, so there is nothing to rank."
        gains = precision.iloc[:, 1:].sub(precision.iloc[:, 0], axis="index")
        paper, ours = gains.mean()
        text = (
            f"Against stage 3 alone, average precision changes by {paper:+z.3f} with the paper's "
            f"form and by {ours:+z.3f} with the cross-fitted one. "
        )
        if len(gains) == 1:
            return text + "One split is too little to bet on. The next lesson shows why."
        paper_wins, our_wins = (gains > 0).sum()
        return text + (
            f"They are ahead on {paper_wins} and {our_wins} of the {len(gains)} splits. Try other "
            "seeds and data sets before you bet."
        )

    question("verdict", "Do the added columns help here, and would you bet on it?", answer)


STEPS = (
    LessonStep(
        "stages",
        "The idea",
        _about_a_label(
            "Different labels need different evidence. **MLL-BCT** makes features for each label, "
            "and adds them to the row before it decides.",
            _stages,
        ),
    ),
    LessonStep("leaves", "Group the rows", _leaves),
    LessonStep(
        "draws",
        "Draw features",
        _about_a_label(
            "**Stage 2** grows **T** trees for a label. **Ratio** sets how much each one sees.",
            _draws,
        ),
    ),
    LessonStep(
        "tree",
        "One tree",
        _about_a_label(
            "A tree sends a row to a leaf. The **value of that leaf** is the row's new feature.",
            _tree,
        ),
    ),
    LessonStep(
        "residuals",
        "Boost",
        _about_a_label(
            "Each tree is fitted to the **residuals**: what the trees before it still get wrong. "
            "That is **boosting**. Press Play.",
            _residuals,
            offer_shuffle=True,
        ),
    ),
    LessonStep(
        "final",
        "Classify",
        _about_a_label(
            "**Stage 3** trains one more XGBoost model, on the original features, the cluster and "
            "the label's new columns. Which does it trust?",
            _final,
        ),
    ),
    LessonStep(
        "leak",
        "The leak",
        _about_a_label(
            "Stages 2 and 3 learn from the **same rows**. So stage 3 may trust the new columns "
            "more than they deserve. **Shuffle the label**, so that there is nothing to learn, and "
            "see which columns admit it.",
            _leak,
            offer_shuffle=True,
        ),
    ),
    LessonStep("verdict", "Does it help?", _verdict),
)
