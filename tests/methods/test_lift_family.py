import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from mlcore import LFLPLC, LIFT, LLSF, LLSFDL, REEL
from mlcore.methods.base import label_scores
from mlcore.methods.registry import get_method

X, Y = make_multilabel_classification(200, 12, n_classes=4, random_state=0)
RIVALS = [LIFT, REEL, LFLPLC, LLSF, LLSFDL]


def test_each_side_gets_a_tenth_of_the_smaller_side_rounded_up():
    labels = np.column_stack([np.arange(200) < count for count in (1, 10, 11, 30, 179)])
    assert [len(centres) for centres in LIFT().fit(X, labels).centres_] == [2, 2, 4, 6, 6]


def test_a_lone_positive_is_its_own_centre():
    model = LIFT().fit(X, np.arange(200)[:, None] == 7)
    np.testing.assert_allclose(model.centres_[0][0], model.scaler_.transform(X)[7])


@pytest.mark.parametrize("positives", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("method", [LIFT, REEL, LFLPLC])
def test_a_rare_label_keeps_its_ranking_and_stays_rare(method, positives):
    random = np.random.RandomState(positives)
    rare = np.arange(200) < positives
    rows = random.randn(200, 8) + 6 * rare[:, None]
    model = method(random_state=0).fit(rows, np.column_stack([rare, rows[:, 0] > 0]))
    alike = model.predict_proba(random.randn(20, 8) + 6)[:, 0]
    others = model.predict_proba(random.randn(20, 8))[:, 0]
    assert alike.min() > 5 * others.max()
    assert others.max() < 0.05


@pytest.mark.parametrize("method", RIVALS)
def test_a_constant_label_scores_its_constant_and_changes_no_other(method):
    seed = {"random_state": 0} if issubclass(method, LIFT) else {}
    padded = np.column_stack([np.zeros(200), Y, np.ones(200)])
    scores = label_scores(method(**seed).fit(X, padded), X)
    assert (scores[:, [0, -1]] == [0, 1]).all()
    np.testing.assert_allclose(scores[:, 1:-1], label_scores(method(**seed).fit(X, Y), X))


def test_reel_is_lift_when_it_borrows_nothing():
    lift = LIFT(random_state=0).fit(X, Y).predict_proba(X)
    reel = REEL(min_weight=1e9, random_state=0).fit(X, Y)
    np.testing.assert_allclose(reel.predict_proba(X), lift, atol=1e-7)


def test_reel_borrows_only_other_labels_centres():
    own = LIFT(random_state=0).fit(X, Y).centres_
    reel = REEL(random_state=0).fit(X, Y)
    assert reel.n_borrowed_.all()
    for label, centres in enumerate(reel.centres_):
        others = np.vstack(own[:label] + own[label + 1 :]).tolist()
        assert len(centres) == len(own[label]) + reel.n_borrowed_[label]
        assert all(centre in others for centre in centres[len(own[label]) :].tolist())


def test_reels_last_step_adds_the_scores_of_twin_labels_where_the_sum_is_sure():
    twins = Y[:, [0, 0]]
    plain = REEL(random_state=0).fit(X, twins).predict_proba(X)
    mixed = REEL(adjust_scores=True, random_state=0).fit(X, twins).predict_proba(X)
    total = plain.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(mixed, np.where((total > 0.9) | (total < 0.1), total, plain))


def test_lf_lplc_lends_rows_only_where_both_labels_are_common_nearby():
    place = np.repeat([0.0, 10, 20, 30], [12, 12, 12, 100])
    rows = (place + np.random.RandomState(0).rand(136))[:, None]
    labels = np.column_stack([place <= 10, (place == 0) | (place == 20)])
    labels[12, 1] = True
    model = LFLPLC(random_state=0).fit(rows, labels)
    assert model.borrowed_[0].tolist() == [[row, 1] for row in range(12)]
    assert model.borrowed_[1].tolist() == [[row, 0] for row in range(12)]


def test_lf_lplc_gives_all_labels_one_width_and_never_more_positives_than_negatives():
    model = LFLPLC(min_share=0.1, random_state=0).fit(X, Y)
    assert len({len(centres) for centres in model.centres_}) == 1
    room = np.maximum(0, len(Y) - 2 * Y.sum(axis=0))
    assert sum(map(len, model.borrowed_)) > 0
    assert (list(map(len, model.borrowed_)) <= room).all()


def test_lf_lplc_is_marked_as_a_reconstruction():
    method = get_method("lf-lplc")
    assert all("reconstruction" in text for text in (method.title, method.summary, LFLPLC.__doc__))


def test_libsvm_as_the_learner_gives_the_default_scores():
    own = LIFT(random_state=0).fit(X, Y).predict_proba(X)
    peer = LIFT(estimator=SVC(kernel="linear"), random_state=0).fit(X, Y).predict_proba(X)
    assert abs(own - peer).mean() < 0.005


def test_a_learner_with_probabilities_is_used_as_it_is():
    model = LIFT(estimator=LogisticRegression(), random_state=0).fit(X, Y)
    assert all(isinstance(part, LogisticRegression) for part in model.models_)


def test_calibrating_on_training_margins_is_bolder():
    held_out, training = (
        LIFT(calibration=choice, random_state=0).fit(X, Y).predict_proba(X).std()
        for choice in ("held-out", "training")
    )
    assert training > held_out


def test_centres_of_sparse_rows_stay_sparse():
    words, tags = make_multilabel_classification(150, 2000, length=8, sparse=True, random_state=0)
    model = REEL(random_state=0).fit(words, tags)
    assert all(sparse.issparse(centres) for centres in model.centres_)
