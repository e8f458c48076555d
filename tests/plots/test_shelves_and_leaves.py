"""The two methods' main pictures, and what their headlines claim."""

import re
from itertools import combinations

import numpy as np
import pytest

from mlcore import LCRakel
from mlcore.methods.boosting.cf_tree import CFTree, of_rows
from mlcore.plots.cf_tree import entries_picture, leaves_picture
from mlcore.plots.label_draws import clusters_answer
from mlcore.plots.leaf_labels import LeafLabels, agreement, themes_answer
from mlcore.plots.shelves import MOST_NAMED, LabelFacts, Shelves, shelves_picture

RANDOM = np.random.RandomState(0)
NOISE = RANDOM.rand(900, 12)
TOPIC = RANDOM.randint(3, size=(900, 1)) == np.arange(12) // 4
BANDS = np.repeat([0.9, 0.5, 0.1], 4)
STAGGERED = np.array([20, 19, 18, 12, 16, 14, 10, 6, 8, 7, 4, 3]) / 20


def clustered(Y, k=3, name="<b>{}"):
    Y = Y.astype(int)
    clusters = LCRakel(labelset_size=k, n_models=1, random_state=0).draw(Y).passes[-1].clusters
    return LabelFacts.of(Y, [name.format(label) for label in range(Y.shape[1])]), clusters


@pytest.mark.parametrize(
    ("Y", "words"),
    [
        (TOPIC & (NOISE < 0.8), "occur together more often"),
        (NOISE < BANDS, "Common labels share"),
        (TOPIC * STAGGERED > NOISE, "and are about equally common"),
        (NOISE.argsort(axis=0) < 300, "no clear pattern"),
    ],
    ids=["topics", "bands", "both", "neither"],
)
def test_the_headline_names_what_made_the_clusters(Y, words):
    assert words in clusters_answer(Y.astype(int), np.arange(12).reshape(3, 4).tolist())[0]


@pytest.mark.parametrize("width", [358, 720])
@pytest.mark.parametrize(
    ("n_labels", "k"), [(1, 1), (2, 2), (19, 3), (19, 19), (120, 3), (120, 20)]
)
def test_seats_stay_in_the_picture_and_apart_and_hold_whole_names(n_labels, k, width):
    Y = np.random.RandomState(1).rand(40, n_labels) < 0.3
    facts, clusters = clustered(Y, k, "<b>Chestnut-backed Tit {}")
    laid = Shelves(facts, clusters, width)
    w, h = laid.seat_width, laid.seat_height
    assert all(seat.x + w <= width and seat.y + h <= laid.height for seat in laid.seats)
    assert all(abs(a.x - b.x) >= w or abs(a.y - b.y) >= h for a, b in combinations(laid.seats, 2))
    counted = sum(int(seat.words[1:]) for seat in laid.seats if seat.words.startswith("+"))
    assert len(laid.seat_of) + counted == n_labels
    if n_labels <= MOST_NAMED:
        assert all("…" not in "".join(laid.lines(name)) for name in facts.names)
    chosen = [labels[-1] for labels in clusters]
    assert "<b>" not in shelves_picture(facts, clusters, width, chosen=chosen)
    assert clusters_answer(Y.astype(int), clusters)[0]


POINTS = np.random.RandomState(2).normal(size=(600, 2))


def leaves_of(Y, threshold=0.3, branching_factor=8):
    tree = CFTree(threshold, branching_factor).extend(of_rows(POINTS))
    leaves, Y = tree.leaf_of(POINTS), Y.astype(int)
    return tree, LeafLabels(tree, leaves, Y, ["<b>a", "b"]), agreement(Y, leaves, 0)


@pytest.mark.parametrize(
    ("Y", "threshold", "start"),
    [
        (POINTS > 0, 0.45, "Yes"),
        (POINTS > 1.3, 0.3, "In part"),
        ((POINTS > 0) & (np.arange(600) % 7 == 0)[:, None], 0.45, "Only a little"),
        (NOISE[:600, :2] < 0.3, 0.3, "No: the rows of a leaf"),
        (POINTS > 0.5, 9, "No: all the rows"),
    ],
    ids=["themes", "a few", "faint", "noise", "one leaf"],
)
def test_the_headline_says_whether_the_leaves_have_themes(Y, threshold, start):
    assert themes_answer(*leaves_of(Y, threshold)[1:]).startswith(start)


@pytest.mark.parametrize(("threshold", "branching_factor"), [(0.3, 8), (0.3, 2), (9, 8)])
def test_the_tree_has_a_branch_to_every_node_and_its_leaves_in_order(threshold, branching_factor):
    tree, found, _ = leaves_of(POINTS > 0.5, threshold, branching_factor)
    picture = leaves_picture(tree, found, 358, chosen=0, picks=True)
    assert picture.count("<path") == len(tree.nodes) - 1
    numbers = re.findall(r'data-pick="(\d+)', picture)
    assert list(map(int, numbers)) == list(range(1, len(tree.leaves()) + 1))
    assert "<b>" not in picture and "rotate" not in picture
    assert sum(map(int, re.findall(r'data-entry="(\d+)', entries_picture(tree, 358)))) == 600


def test_a_leafs_share_of_a_label_leaves_out_the_rows_where_it_is_unknown():
    tree = CFTree(9, 8).extend(of_rows(POINTS[:4]))
    Y = np.array([[1, 0], [np.nan, 0], [np.nan, 1], [0, np.nan]])
    assert LeafLabels(tree, np.zeros(4, int), Y, "ab").shares.tolist() == [[1 / 2, 1 / 3]]


@pytest.mark.parametrize("width", [358, 540, 720])
def test_a_seat_never_breaks_a_plain_word(width):
    names = ["helicopter", "chrysanthemums", *(f"l{label}" for label in range(298))]
    laid = Shelves(
        LabelFacts(names, np.eye(300), 300), np.arange(300).reshape(3, -1).tolist(), width
    )
    for name in names[:2]:
        [line] = laid.lines(name)
        assert name.startswith(line.removesuffix("…"))
