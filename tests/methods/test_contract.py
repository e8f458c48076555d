"""What every method in the registry promises."""

import inspect
import pickle
import re
import threading
from copy import deepcopy
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mlcore
from mlcore.methods.base import label_scores
from mlcore.methods.registry import METHODS
from mlcore.parallel import Cancelled, cancellable
from tests.methods.small_data import AWKWARD, learnable

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "error::FutureWarning", "error::DeprecationWarning"
)

X, Y, X_TEST, Y_TEST = learnable()
N_LABELS = Y.shape[1]
# Fewer trees keep the suite quick, and change none of the promises.
QUICK = {"n_trees": 10, "n_chains": 2}


@pytest.fixture(params=list(METHODS))
def method(request):
    return METHODS[request.param]


def build(method, setting=None, seed=0, n_jobs=1):
    quick = {p.name: QUICK[p.name] for p in method.parameters if p.name in QUICK}
    if method.name == "br-random-forest":
        quick["n_trees"] = 4
    return method.build(quick | (setting or {}), seed, n_jobs)


@cache
def fitted(name):
    return build(METHODS[name]).fit(X, Y)


def scores_of(model, X=X, Y=Y, X_test=X_TEST):
    return label_scores(model.fit(X, Y), X_test)


def assert_sound(method, model, X_test, n_labels):
    scores, predicted = label_scores(model, X_test), model.predict(X_test)
    assert scores.shape == predicted.shape == (X_test.shape[0], n_labels)
    assert np.isfinite(scores).all()
    assert isinstance(predicted, np.ndarray) and predicted.dtype.kind == "i"
    if hasattr(model, "predict_proba"):
        assert ((scores >= 0) & (scores <= 1)).all()
    options = model.get_params()
    cutoff, strict, _ = method.cutoff(options)
    np.testing.assert_array_equal(predicted, scores > cutoff if strict else scores >= cutoff)
    assert all(isinstance(note, str) for note in model.notes_)


def test_every_public_estimator_is_in_the_registry():
    declared = {method.estimator.__name__ for method in METHODS.values()}
    estimators = {name for name in mlcore.__all__ if hasattr(getattr(mlcore, name), "fit")}
    assert "LCRakel" in estimators
    assert estimators <= declared


def test_scores_and_predictions_follow_the_registrys_rule(method):
    assert_sound(method, fitted(method.name), X_TEST, N_LABELS)


def test_all_but_the_baseline_learn(method):
    area = roc_auc_score(Y_TEST, label_scores(fitted(method.name), X_TEST))
    assert area == 0.5 if method.name == "majority" else area > 0.6


def test_the_registry_has_the_signatures_defaults(method):
    signature = inspect.signature(type(method.build())).parameters
    assert all(p.kind is p.KEYWORD_ONLY and p.default is not p.empty for p in signature.values())
    assert {p.name: p.default for p in method.parameters} == {
        p.name: signature[p.name].default for p in method.parameters
    }


@pytest.mark.parametrize("n_labels", [1, 2, 3, 4, 6, 19, 374])
def test_sliders_hold_their_default_and_their_sweep(method, n_labels):
    for parameter in method.parameters:
        values, sweep = parameter.values_for(n_labels), parameter.sweep_for(n_labels)
        assert parameter.default_for(n_labels) in values, parameter.name
        assert sweep and set(sweep) <= set(values), parameter.name
        assert len(set(sweep)) == len(sweep), parameter.name


def test_shared_fits_equal_separate_fits_at_both_ends_of_every_slider(method):
    settings = [{}] + [
        {parameter.name: parameter.values_for(N_LABELS)[end]}
        for parameter in method.parameters
        for end in (0, -1)
        # The base learners have tests of their own.
        if parameter.name != "learner" and parameter in method.parameters_for({})
        if (method.name, parameter.name, end) != ("br-random-forest", "n_trees", -1)
    ]
    models = [build(method, setting) for setting in settings] + [build(method, seed=1)]
    separate = [clone(model).fit(X, Y) for model in models]
    shared = list(type(models[0]).score_variants(models, X, Y, X_TEST))
    assert sorted(position for position, _ in shared) == list(range(len(models)))
    for position, scores in shared:
        model = separate[position]
        np.testing.assert_array_equal(scores, label_scores(model, X_TEST), err_msg=repr(model))
        assert_sound(method, model, X_TEST, N_LABELS)


def test_an_impossible_value_gets_the_allowed_ones(method):
    for parameter in method.parameters:
        for value in (-3, "many"):
            with pytest.raises(ValueError, match=f"{parameter.name} is .*choose"):
                build(method, {parameter.name: value}).fit(X, Y)


def test_the_same_seed_gives_the_same_numbers_on_any_number_of_threads(method):
    expected = label_scores(fitted(method.name), X_TEST)
    np.testing.assert_array_equal(scores_of(build(method, n_jobs=3)), expected)


def test_a_clone_is_unfitted_and_a_refit_forgets(method):
    model = clone(fitted(method.name))
    assert model.get_params() == fitted(method.name).get_params()
    for use in (model.predict, lambda rows: label_scores(model, rows)):
        with pytest.raises(NotFittedError):
            use(X_TEST)
    assert model.fit(X[:30, :3], Y[:30, :2]) is model
    assert model.get_params() == fitted(method.name).get_params()
    np.testing.assert_array_equal(scores_of(model), label_scores(fitted(method.name), X_TEST))


def test_pickle(method):
    model = fitted(method.name)
    restored = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(label_scores(restored, X_TEST), label_scores(model, X_TEST))


def test_grid_search_over_a_pipeline(method):
    pipeline = make_pipeline(StandardScaler(), build(method))
    step = pipeline.steps[-1][0]
    grid = {f"{step}__{p.name}": p.sweep_for(N_LABELS)[:2] for p in method.parameters[:1]}
    search = GridSearchCV(pipeline, grid, scoring="f1_micro", cv=2, error_score="raise").fit(X, Y)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert search.predict(X_TEST).shape == Y_TEST.shape


def test_a_rows_scores_do_not_depend_on_the_other_test_rows(method):
    model = fitted(method.name)
    alone = label_scores(model, X_TEST[5:6])
    np.testing.assert_allclose(alone, label_scores(model, X_TEST)[5:6], atol=1e-6)


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix, sparse.csc_array])
def test_missing_values_in_any_layout_leave_the_input_alone(method, layout):
    holed = np.where(X > 0.3, X, 0)
    holed[::7, 1] = holed[:, 5] = np.nan
    given, target = layout(holed), Y.copy()
    model = build(method).fit(given, target)
    assert_sound(method, model, given, N_LABELS)
    np.testing.assert_array_equal(sparse.csr_array(given).toarray(), holed)
    np.testing.assert_array_equal(target, Y)
    np.testing.assert_allclose(label_scores(model, given), label_scores(model, holed), atol=1e-6)
    as_sparse = label_scores(model, sparse.csr_matrix(holed))
    np.testing.assert_allclose(label_scores(model, given), as_sparse, atol=1e-6)


def test_labels_may_be_sparse_or_boolean(method):
    scores = scores_of(build(method), Y=sparse.csr_matrix(Y.astype(bool)))
    np.testing.assert_array_equal(scores, label_scores(fitted(method.name), X_TEST))


def test_wrong_shapes_are_refused(method):
    with pytest.raises(ValueError, match="features"):
        fitted(method.name).predict(X_TEST[:, :-1])
    for target in (Y[:-1], Y[:, 0], 2 * Y):
        with pytest.raises(ValueError, match="Y"):
            build(method).fit(X, target)


@pytest.mark.parametrize("case", list(AWKWARD))
def test_it_survives_what_real_data_does(method, case):
    features, labels = AWKWARD[case](X[:30], Y[:30])
    model = build(method).fit(features, labels)
    assert_sound(method, model, X_TEST[:, : features.shape[1]], labels.shape[1])


def test_a_constant_label_keeps_its_value(method):
    labels = np.column_stack([Y[:, :2], np.zeros(len(Y)), np.ones(len(Y))])
    predicted = build(method).fit(X, labels).predict(X_TEST)
    assert not predicted[:, 2].any() and predicted[:, 3].all()


@pytest.mark.parametrize("name", [name for name in METHODS if name != "majority"])
def test_a_fit_can_be_cancelled(name):
    stop = threading.Event()
    stop.set()
    with cancellable(stop), pytest.raises(Cancelled):
        build(METHODS[name]).fit(X, Y)


@pytest.mark.parametrize("n_labels", [2, 3])
def test_ranking_scorers_work(method, n_labels):
    model, truth = build(method).fit(X, Y[:, :n_labels]), Y_TEST[:, :n_labels]
    expected = roc_auc_score(truth, label_scores(model, X_TEST))
    assert get_scorer("roc_auc")(model, X_TEST, truth) == expected
    assert 0 < get_scorer("average_precision")(model, X_TEST, truth) <= 1


@pytest.mark.parametrize("lists", [[[0, 2], [1], []], [["a"], ["b"], ["a"]], [{0}, {1}, {0, 1}]])
def test_lists_of_labels_get_the_way_out_and_leave_no_fitted_model(method, lists):
    model = deepcopy(fitted(method.name))
    with pytest.raises(ValueError, match="MultiLabelBinarizer"):
        model.fit(X[:3], lists)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_public_estimators_docstring_has_every_parameter(method):
    if method.estimator.__name__ in mlcore.__all__:
        documented = re.findall(r"^    (\w[\w, ]*) : ", method.estimator.__doc__, re.MULTILINE)
        documented = ", ".join(documented).split(", ")
        attributes = {name for name in documented if name.endswith("_")}
        assert set(documented) - attributes == set(method.build().get_params())
        assert attributes <= set(vars(fitted(method.name)))
