"""ECC, RAkELd, pruned sets, HOMER and BR over forests, each against an outside reference.

Pruned sets and HOMER have no peer in Python. They are held to examples worked from the papers'
definitions, with scikit-learn's ``SVC`` as the learner.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import multioutput
from sklearn.metrics import hamming_loss, roc_auc_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from mlcore import HOMER, BinaryRelevance, BRRandomForest, ChainEnsemble, PrunedSets, RakelD
from mlcore.methods.labelsets.pruned_sets import prune
from mlcore.methods.learners import svm
from tests.methods.small_data import learnable
from tests.real_data import halves, material, mulan_pair

X, Y, X_TEST, Y_TEST = learnable(n_labels=5)
X_TEST, X = (X_TEST - X.min(axis=0)) / np.ptp(X, axis=0), minmax_scale(X)
LINEAR = SVC(kernel="linear")


def powerset_by_svc(X, Y):
    combinations, classes = np.unique(Y, axis=0, return_inverse=True)
    return combinations[SVC(kernel="linear").fit(X, classes).predict(X_TEST)]


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("bootstrap", [False, True])
def test_ecc_is_the_mean_of_scikit_learns_chains(bootstrap, layout):
    ours = ChainEnsemble(n_chains=3, bootstrap=bootstrap, random_state=0)
    chains = [
        multioutput.ClassifierChain(LINEAR, order=order).fit(X[rows], Y[rows])
        for order, rows in ours.draw(*Y.shape)
    ]
    expected = np.mean([chain.decision_function(X_TEST) for chain in chains], axis=0)
    gaps = abs(ours.fit(layout(X), Y).decision_function(X_TEST) - expected)
    # The solver stops at a tolerance, which may turn an answer that later links see.
    assert np.quantile(gaps, 0.98) < 0.01
    assert len({tuple(order) for order in ours.orders_}) == 3


def test_rakeld_is_an_svc_on_each_part_of_a_partition():
    ours = RakelD(random_state=0).fit(X, Y)
    assert sorted(np.concatenate(ours.labelsets_)) == list(range(5))
    for labelset in ours.labelsets_:
        expected = powerset_by_svc(X, Y[:, labelset])
        np.testing.assert_array_equal(ours.predict(X_TEST)[:, labelset], expected)


def test_rakeld_equals_scikit_multilearns_on_the_same_labelsets():
    from skmultilearn import ensemble

    peer = ensemble.RakelD(LINEAR, 3, [True, True]).fit(X, Y)
    labelsets = sorted(sorted(part) for part in peer.partition_)
    fits = (RakelD(random_state=seed).fit(X, Y) for seed in range(200))
    ours = next(fit for fit in fits if sorted(fit.labelsets_) == labelsets)
    # It numbers the classes in another order, and the first class wins a tied vote.
    assert (ours.predict(X_TEST) == peer.predict(X_TEST).toarray()).mean() > 0.95


@pytest.mark.parametrize("limits", [{}, {"_MAX_FOLDED_CLASSES": 1}, {"MAX_GRAM_ROWS": 1}])
@pytest.mark.parametrize("model", [RakelD(random_state=0), PrunedSets()])
def test_a_powersets_scores_rank_better_than_its_answers(model, limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(svm, name, value)
    scores = model.fit(X, Y).predict_proba(X_TEST)
    assert roc_auc_score(Y_TEST, scores) > roc_auc_score(Y_TEST, model.predict(X_TEST)) + 0.05


@pytest.mark.parametrize("n_subsets, parts", [(0, []), (1, ["ab"]), (2, ["ab", "c"])])
def test_pruning_as_worked_by_hand(n_subsets, parts):
    given = ["ab", "ab", "a", "a", "c", "c", "c", "", "", "abc", "d"]
    labels = np.array([[letter in row for letter in "abcd"] for row in given], dtype=int)
    rows, taught = prune(labels, 1, n_subsets)
    assert rows.tolist() == [*range(9), *[9] * len(parts)]
    assert ["".join(np.array(list("abcd"))[row == 1]) for row in taught] == given[:9] + parts


def test_pruned_sets_is_an_svc_on_the_pruned_rows():
    rows, taught = prune(Y, 2, 2)
    ours = PrunedSets().fit(X, Y)
    assert len(ours.combinations_) < len(np.unique(Y, axis=0))
    np.testing.assert_array_equal(ours.predict(X_TEST), powerset_by_svc(X[rows], taught))
    assert "plain label powerset" in PrunedSets(rare_count=80).fit(X, Y).notes_[0]


def test_homer_is_the_papers_descent():
    ours = HOMER(branching_factor=2, random_state=0).fit(X, Y)
    children_of = {tuple(sorted(np.concatenate(node))): node for node in ours.hierarchy_}
    expected = np.zeros_like(Y_TEST)

    def descend(labels, training, reached):
        if len(labels) == 1:
            expected[:, labels[0]] = reached
        for child in children_of.get(tuple(labels), []):
            has = Y[:, child].any(axis=1)
            yes = SVC(kernel="linear").fit(X[training], has[training]).predict(X_TEST)
            descend(child, has, reached & yes)

    descend(range(5), np.ones(len(X), bool), np.ones(len(X_TEST), bool))
    assert sorted(map(len, ours.hierarchy_[0])) == [2, 3]
    np.testing.assert_array_equal(ours.predict(X_TEST), expected)


def test_homer_with_one_level_is_binary_relevance():
    flat, br = HOMER(branching_factor=5).fit(X, Y), BinaryRelevance().fit(X, Y)
    np.testing.assert_array_equal(flat.decision_function(X_TEST), br.decision_function(X_TEST))


def test_br_over_forests_has_ferng_and_lins_hamming_loss():
    table = pd.read_csv(material("reference/published-figures.csv"))
    wanted = "dataset == 'emotions' and method == 'BR' and metric == 'hamming_loss'"
    [published] = table[table.protocol.str.contains("random forest")].query(wanted).iloc[:, 5]
    X, Y, X_test, Y_test = halves(mulan_pair("emotions"))
    predicted = BRRandomForest(n_trees=60, random_state=0).fit(X, Y).predict(X_test)
    assert hamming_loss(Y_test, predicted) == pytest.approx(published, abs=0.02)
