"""The clusters and labelsets of the current model, from the training labels alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import streamlit as st
from numpy.random import RandomState

from mlcore.arrays import Labels
from mlcore.engine.units import digest
from mlcore.methods.labelsets.balanced_kmeans import (
    Groups,
    balanced_kmeans,
    cluster_cap,
)
from mlcore.methods.labelsets.draws import Draw, draw_at_random, draw_from_clusters
from mlcore.methods.registry import METHODS
from mlcore.plots.label_clusters import clusters_answer
from mlcore.plots.labelset_tables import cluster_of_label
from mlcore.plots.shelves import LabelFacts
from mlcore.ui.shell import controls, page, state

LC_RAKEL = METHODS["lc-rakel"]


@dataclass(frozen=True)
class Drawn:
    """LC-RAKEL's and RAkEL's draws at one setting. ``Y`` is the training rows' labels.

    If it ``is_control``, the clusters are random ones, matched to k-means' in frequency.
    """

    Y: Labels
    facts: LabelFacts
    clustered: Draw
    random: Draw
    n_passes: int
    is_control: bool

    @property
    def clusters(self) -> Groups:
        return self.clustered.clusters

    @property
    def cap(self) -> int:
        return cluster_cap(self.Y.shape[1], len(self.clusters))

    @cached_property
    def answer(self) -> tuple[str, str]:
        return clusters_answer(self.Y, self.clusters)

    @cached_property
    def plain_clusters(self) -> Groups:
        """What k-means gives from the same start without a cap, each beside its likest cluster."""
        from scipy.optimize import linear_sum_assignment

        starts = [label for [label] in self.clustered.passes[0].centres]
        plain = balanced_kmeans(self.facts.together, starts, self.Y.shape[1], self.n_passes)[
            -1
        ].clusters
        shared = [[len(set(ours) & set(other)) for other in plain] for ours in self.clusters]
        return [plain[number] for number in linear_sum_assignment(shared, maximize=True)[1]]

    @property
    def displaced(self) -> dict[int, tuple[int, int]]:
        """The labels that the cap moves: their cluster without it, and with it."""
        before, after = (
            cluster_of_label(each, self.Y.shape[1]) for each in (self.plain_clusters, self.clusters)
        )
        return {j: (before[j], after[j]) for j in np.flatnonzero(before != after).tolist()}


def size_control() -> None:
    controls.parameter_control(LC_RAKEL, "labelset_size")


def show_settings() -> None:
    """The paper's variant, and folded away, the passes and the frequency-matched control."""
    controls.paper_control(LC_RAKEL)
    if fold := page.details("More settings", "more-settings"):
        with fold:
            controls.parameter_controls(LC_RAKEL, ["clustering", "n_passes"], across=1)


def current_draws() -> Drawn:
    data, split = state.current_data(), state.current_split()
    setting: dict[str, Any] = state.current_setting(LC_RAKEL)
    key = digest([data.fingerprint, data.label_names, split.key])
    drawing = {
        name: setting[name] for name in ("labelset_size", "n_models", "n_passes", "clustering")
    }
    return _draws(key, state.current_seed(), **drawing)


@st.cache_resource(max_entries=4, show_spinner=False)
def _training_labels(key: str) -> tuple[Labels, LabelFacts]:
    data = state.current_data()
    Y = data.Y[state.current_split().train]
    return Y, LabelFacts.of(Y, data.label_names)


@st.cache_resource(max_entries=16, show_spinner="Clustering the labels…")
def _draws(
    key: str, seed: int, labelset_size: int, n_models: int, n_passes: int, clustering: str
) -> Drawn:
    Y, facts = _training_labels(key)
    clustered = draw_from_clusters(
        Y, labelset_size, n_models, RandomState(seed), n_passes=n_passes, clustering=clustering
    )
    random = draw_at_random(Y, labelset_size, n_models, RandomState(seed))
    return Drawn(Y, facts, clustered, random, n_passes, clustering != "k-means")
