"""The clusters and labelsets of the current model, from the training labels alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import streamlit as st
from numpy.random import RandomState

from mlcore.arrays import Labels
from mlcore.methods.labelsets.balanced_kmeans import (
    Groups,
    balanced_kmeans,
    cluster_cap,
    co_occurrence,
)
from mlcore.methods.labelsets.draws import Draw, draw_at_random, draw_from_clusters
from mlcore.methods.registry import METHODS
from mlcore.plots.label_map import LabelMap, map_labels
from mlcore.ui.shell import state

LC_RAKEL = METHODS["lc-rakel"]


@dataclass(frozen=True)
class Drawn:
    """LC-RAKEL's and RAkEL's draws at one setting. ``key`` names the training labels ``Y``."""

    key: str
    Y: Labels
    clustered: Draw
    random: Draw

    @property
    def clusters(self) -> Groups:
        return self.clustered.passes[-1].clusters

    @property
    def cap(self) -> int:
        return cluster_cap(self.Y.shape[1], len(self.clusters))

    @property
    def layout(self) -> LabelMap:
        return _layout(self.key, self.Y)

    @cached_property
    def plain_clusters(self) -> Groups:
        """What k-means gives from the same start without a cap."""
        starts = [label for [label] in self.clustered.passes[0].centres]
        return balanced_kmeans(co_occurrence(self.Y), starts, cap=self.Y.shape[1])[-1].clusters


def current_draws() -> Drawn:
    data, split = state.current_data(), state.current_split()
    setting: dict[str, Any] = state.current_setting(LC_RAKEL)
    key = f"{data.fingerprint} {split.key}"
    sizes = setting["labelset_size"], setting["n_models"]
    return _draws(key, _training_labels(key), *sizes, state.current_seed())


@st.cache_resource(max_entries=4, show_spinner=False)
def _training_labels(key: str) -> Labels:
    return state.current_data().Y[state.current_split().train]


@st.cache_resource(max_entries=16, show_spinner="Clustering the labels…")
def _draws(key: str, _Y: Labels, size: int, n_models: int, seed: int) -> Drawn:
    clustered = draw_from_clusters(_Y, size, n_models, RandomState(seed))
    return Drawn(key, _Y, clustered, draw_at_random(_Y, size, n_models, RandomState(seed)))


@st.cache_resource(max_entries=8, show_spinner="Mapping the labels…")
def _layout(key: str, _Y: Labels) -> LabelMap:
    return map_labels(_Y)
