"""Lesson 4: from random labelsets to labelsets drawn from balanced clusters."""

from typing import Any

import streamlit as st

from mlcore.data.errors import counted
from mlcore.engine.recipe import Recipe, plan
from mlcore.evaluation.metrics import set_metrics
from mlcore.methods.registry import METHODS
from mlcore.ui.label_clusters.ballot import show_ballot
from mlcore.ui.label_clusters.current import LC_RAKEL, current_draws
from mlcore.ui.label_clusters.labelsets import show_draw, show_labelsets, show_votes
from mlcore.ui.label_clusters.steps import show_steps
from mlcore.ui.lessons.contest import show_contest
from mlcore.ui.lessons.frame import LessonStep, question
from mlcore.ui.shell import controls, elements, state

_SHOWN_METRICS = ("subset_accuracy", "example_recall", "example_f1", "micro_f1")


def _words_and_sliders(text: str) -> None:
    words, sliders = st.columns(2, gap="large")
    words.markdown(text)
    with sliders:
        controls.parameter_controls(LC_RAKEL, ["labelset_size", "n_models"])


def _random_labelsets() -> None:
    _words_and_sliders(
        "Label powerset on all labels has too many classes. **RAkEL** fits it on **m** small "
        "**labelsets** of **k** random labels, so a model has at most 2ᵏ classes. The models "
        "then vote on each label."
    )
    draw = current_draws().random
    left, right = st.columns(2, gap="medium")
    with left:
        show_draw("RAkEL", draw, None, "Each column is one model, marked at the labels it holds.")
    with right:
        show_votes({"RAkEL": draw})

    def answer() -> str:
        (m, k), n = (len(draw.labelsets), len(draw.labelsets[0])), len(draw.votes)
        return (
            f"m × k / labels = {m} × {k} / {n} = {m * k / n:.1f} on average, but chance gives from "
            f"{draw.votes.min()} to {draw.votes.max()} here. Labels with none: "
            f"{(draw.votes == 0).sum()}. Lower m and watch that number."
        )

    question("votes", "How many votes does a label get on average? Can it get none?", answer)


def _clusters() -> None:
    words, slider = st.columns([3, 1], gap="large")
    words.markdown(
        "**LC-RAKEL** first groups similar labels by k-means, with a **cap** on each cluster's "
        "size. A cluster over the cap **evicts** its farthest member. Press Play."
    )
    with slider:
        controls.parameter_control(LC_RAKEL, "labelset_size")
    show_steps()

    def answer() -> str:
        drawn = current_draws()
        plain, capped = (sorted(map(len, c)) for c in (drawn.plain_clusters, drawn.clusters))
        return (
            "Each labelset takes one label from each cluster, so a cluster's labels share its "
            f"votes. Without the cap, a label of the smallest cluster is in {1 / plain[0]:.0%} of "
            f"the labelsets on average, and one of the largest in {1 / plain[-1]:.0%}. With the "
            f"cap, those shares are {1 / capped[0]:.0%} and {1 / capped[-1]:.0%}."
        )

    question("cap", "Why would clusters of very different sizes be unfair to some labels?", answer)


def _clustered_labelsets() -> None:
    _words_and_sliders(
        "Each labelset now takes **one label from every cluster**. So it joins unlike labels, "
        "whose rare combinations random draws may neglect. No model works on a single cluster."
    )
    show_labelsets()

    def answer() -> str:
        drawn = current_draws()
        sizes = " × ".join(str(len(cluster)) for cluster in drawn.clusters)
        return (
            f"LC-RAKEL has the product of the cluster sizes, {sizes} = "
            f"{drawn.clustered.n_possible:,}. RAkEL has every choice of {len(drawn.clusters)} "
            f"labels, {drawn.random.n_possible:,}. A larger m is cut to that."
        )

    question("possible", "How many different labelsets can each method draw?", answer)


def _ballot() -> None:
    st.markdown(
        "Every model votes on its own labels. A label is predicted when its share of yes is "
        "**at least t**. Move t across a tie, and watch the answer flip."
    )
    fit = show_ballot(LC_RAKEL)
    if fit is None:
        return

    def answer() -> str:
        t: Any = fit.trial.setting["threshold"]
        ties = fit.scores == t
        at_least, above = (
            set_metrics(fit.truth, said.astype(int))["example_f1"]
            for said in (fit.scores >= t, fit.scores > t)
        )
        return (
            f"The {len(ties):,} test rows have {counted(ties.sum(), 'tie')} at t = {t:g}; the "
            f"label is true in {fit.truth[ties].sum():,}. Example F1 is {at_least:.3f} if a tie is "
            f"a yes, and {above:.3f} if it is a no."
        )

    question("ties", "Does it matter whether a tie counts as a yes?", answer)


def _verdict() -> None:
    data, protocol = state.current_data(), state.current_protocol()
    st.markdown(
        "The paper reports gains of 1 to 2% over RAkEL. Here are both on "
        f"{elements.literal(data.name)}, by {protocol.describe()}, on the same splits."
    )
    controls.parameter_controls(LC_RAKEL, ["labelset_size", "n_models", "threshold"])
    setting = state.current_setting(LC_RAKEL)
    recipes = [
        Recipe(f"{method.title}, a tie is {word}", method, setting | {"strict": strict})
        for strict, word in ((False, "yes"), (True, "no"))
        for method in (METHODS["rakel"], LC_RAKEL)
    ]
    trials = plan([data], recipes, protocol, state.current_seed())
    splits = show_contest(trials, _SHOWN_METRICS, "RAkEL and LC-RAKEL under both rules for a tie")
    if splits is None:
        return
    names = [recipe.name for recipe in recipes]
    st.caption("Each figure is the mean over the splits; compare the rows in pairs.")

    def answer() -> str:
        f1 = splits.loc["example_f1"]
        gain, strict_gain = f1[names[1]] - f1[names[0]], f1[names[3]] - f1[names[2]]
        steady = gain.min() > 0 or gain.max() < 0
        return (
            f"LC-RAKEL's example F1 differs from RAkEL's by {gain.mean():+.3f}, or by "
            f"{strict_gain.mean():+.3f} if a tie is a no. Split by split the first runs from "
            f"{gain.min():+.3f} to {gain.max():+.3f}, so "
            + ("it keeps its sign." if steady else "neither method is ahead on every split.")
            + " Try other seeds before you believe a gap of this size."
        )

    question("gain", "Is LC-RAKEL better here, and would you bet on it?", answer)


STEPS = (
    LessonStep("rakel", "Random labelsets", _random_labelsets),
    LessonStep("clusters", "Balanced clusters", _clusters),
    LessonStep("labelsets", "One from each", _clustered_labelsets),
    LessonStep("ballot", "The vote", _ballot),
    LessonStep("verdict", "Does it help?", _verdict),
)
