from pathlib import Path

import pytest

from mlcore.engine.tuning import Tune
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.experiment_file import experiment_text, parse_experiment
from mlcore.experiments.preparation import checked_trials, load

SAMPLE = Path(__file__).parents[1] / "formats" / "experiment-1.toml"


def text(more="", datasets='"photos"', methods='"br"'):
    return f"datasets = [{datasets}]\nmethods = [{methods}]\n{more}"


def trials_of(content, folder=Path()):
    experiment = parse_experiment(content.encode(), folder)
    return checked_trials(*load(experiment))


def test_the_sample_of_version_1_opens():
    experiment = parse_experiment(SAMPLE.read_bytes(), Path("here"))
    assert experiment.protocol == Protocol("repeats", 3, 0.4, True, "row", convention="mulan")
    assert not experiment.hierarchy
    assert (experiment.seed, experiment.threshold_rule) == (7, "cardinality")
    named, bare, full = experiment.datasets
    assert (named.name, bare.path) == ("photos", Path("here/my/own.arff"))
    assert (full.test, full.labels) == (Path("here/test.csv"), ["a", "b"])
    assert (full.ignore, full.encoding, full.rows, full.splits) == (["id"], "cp1252", 100, 2)
    assert [recipe.column for recipe in experiment.columns()] == [
        "br",
        "lc-rakel (labelset_size = 4, per-label threshold)",
        "mll-bct (n_trees = 40)",
        "mll-bct (n_trees = 100)",
        "Mine",
    ]
    own = experiment.methods[-1]
    assert (own.folder, own.cutoff, own.extra) == (Path("here/code"), 0.3, True)


def test_the_sample_of_version_2_opens():
    sample = SAMPLE.with_name("experiment-2.toml")
    bare, apart = parse_experiment(sample.read_bytes(), Path("here")).datasets
    assert (bare.header, bare.label_names) == (False, Path("here/labels.txt"))
    assert (bare.columns["column 1"], bare.tag_separator) == ("text", ",")
    assert (apart.labels, apart.header) == (Path("here/targets.csv"), 3)
    assert apart.label_values == {"-1": "unknown", "": "no"}


def test_the_sample_of_version_3_opens():
    experiment = parse_experiment(SAMPLE.with_name("experiment-3.toml").read_bytes())
    assert (experiment.protocol.split_by, experiment.methods[0].hierarchy) == ("time-column", True)


def test_the_sample_of_version_4_opens():
    experiment = parse_experiment(SAMPLE.with_name("experiment-4.toml").read_bytes())
    assert (experiment.protocol.n_splits, experiment.metrics[-1]) == (10, "macro_auc")
    assert [(recipe.column, recipe.tune) for recipe in experiment.columns()] == [
        ("br (learner = logistic, tuned)", Tune("micro_f1", 8)),
        ("lc-rakel (as in the paper, tuned)", Tune("macro_f1", 20, ("labelset_size",))),
        ("cc", None),
        ("majority", None),
    ]
    assert experiment.methods[1].settings == {"strict": True}


def test_the_sample_of_version_5_opens():
    experiment = parse_experiment(SAMPLE.with_name("experiment-5.toml").read_bytes())
    assert experiment.protocol == Protocol(count=3, split_by="copies", keeps_tests=True)
    assert list(experiment.titles().items()) == [
        ("br", "BR"),
        ("br (no hierarchy)", "BR (no hierarchy)"),
        ("Mine", "Mine (tuned)"),
    ]
    assert experiment.methods[-1].space == {"max_depth": [2, "None"]}


@pytest.mark.parametrize(
    ("datasets", "split_by"),
    [('"photos"', "row"), ('"photos", {path = "a.csv", columns = {who = "group"}}', "column")],
)
def test_only_a_file_that_states_an_earlier_version_gets_its_defaults(datasets, split_by):
    earlier = parse_experiment(text("version = 4", datasets).encode())
    assert earlier.protocol == Protocol(split_by=split_by, convention="mulan")
    assert parse_experiment(text("", datasets).encode()).protocol == Protocol(keeps_tests=True)


def test_an_earlier_file_that_splits_by_time_keeps_its_copies():
    earlier = parse_experiment(text('version = 4\nsplit_by = "time"', '"tickets"').encode())
    assert earlier.protocol.split_by == "time-column"


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_what_is_written_reads_back_the_same_in_the_newest_version(tmp_path, version):
    sample = SAMPLE.with_name(f"experiment-{version}.toml")
    experiment = parse_experiment(sample.read_bytes(), tmp_path)
    written = experiment_text(experiment, tmp_path)
    assert parse_experiment(written.encode(), tmp_path) == experiment
    assert "\nversion = 5\n" in written


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(encoding):
    plain = text('title = "Größe"')
    saved = plain.replace("\n", "\r\n").encode(encoding)
    assert parse_experiment(saved) == parse_experiment(plain.encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text("fold = 5"), "fold: there is no key 'fold'. Did you mean folds?"),
        (text("folds = 1"), "folds: it is 1; choose 2 or more"),
        (text('folds = "5"'), "folds: it is '5'; write a whole number"),
        (text("folds = 999"), "folds: folds is 999, but photos has 400 rows"),
        (text("folds = 5\nrepeats = 2\ntest_share = 0.2"), "test_share: it cannot go with folds"),
        (text('tune = "f1"'), "tune.metric: there is no metric 'f1'"),
        (text("tune = { trails = 3 }"), "tune.trails: there is no key 'trails'. Did you mean"),
        (text("tune = { trials = 0 }"), "tune.trials: it is 0; choose 1 or more"),
        (text(methods='{method = "br", learner = "forest"}'), "methods[1].learner: there is no"),
        (text(methods='{method = "ml-knn", learner = "svm"}'), "methods[1].learner: ml-knn wraps"),
        (text(methods='{method = "br", space = {cost = [1]}}'), "methods[1].space: it is only"),
        (text(methods='{method = "br", own = 1}'), "methods[1].own: there is no such key"),
        (
            text(methods='{estimator = "mlcore:MLkNN", space = {size = [1]}}'),
            "methods[1].estimator: its space has size, which it lacks",
        ),
        (text("repeats = 2\ntest_share = 50"), "test_share: it is 50"),
        (text("test_share = 0.5"), "test_share: it needs repeats"),
        (text("given_test = true"), "given_test: photos has no test file"),
        (text("seed = -1"), "seed: "),
        (text("version = 99"), "version: the file has format 99"),
        (text('metrics = ["microf1"]'), "metrics[1]: there is no metric 'microf1'. Did you mean"),
        (text('threshold_rule = "best"'), "threshold_rule: there is no rule 'best'"),
        (text("title = “x”"), "syntax: this is not valid TOML"),
        ('datasets = ["photos"]', "methods: it is missing or empty"),
        (text(datasets='"photos", "fotos"'), "datasets[2]: No data set is called “fotos”"),
        (text(datasets='"photos", "photos"'), "datasets[2]: photos is there already"),
        (text(datasets='"absent.arff"'), "datasets[1]: There is no file at"),
        (text(methods='"br", "BR"'), "methods[2]: br is there already"),
        (text(methods='"br", "rakle"'), "methods[2]: There is no method 'rakle'"),
        (text(methods='"absent:Model"'), "methods[1].estimator: cannot make"),
        (
            text(methods='{method = "rakel", settings = {size = 2}}'),
            "methods[1].settings.size: there is no rakel parameter",
        ),
        (
            text(methods='{method = "rakel", settings = {labelset_size = 13}}'),
            "methods[1].settings.labelset_size: labelset_size is 13",
        ),
        (
            text(methods='{method = "mll-bct", sweep = {feature_ratio = [0.5, 30]}}'),
            "methods[1].sweep.feature_ratio: feature_ratio is 30",
        ),
        (text('[[datasets2]]\nname = "x"'), "datasets2: there is no key"),
        (
            'datasets = ["photos"]\n[[methods]]\nmethod = "br"\nfolds = 3',
            "methods[1].folds: it belongs at the top of the file",
        ),
    ],
)
def test_a_mistake_is_reported_by_its_key(content, message):
    with pytest.raises(ValueError) as raised:
        trials_of(content)
    assert str(raised.value).startswith(message)


def test_the_papers_letters_name_parameters_too():
    lettered = '{method = "lc-rakel", settings = {k = 4}, sweep = {t = [0.3]}}'
    (column,) = parse_experiment(text(methods=lettered).encode()).columns()
    assert column.settings == {"labelset_size": 4, "threshold": 0.3}


def test_every_method_gets_the_same_splits_and_its_own_threshold_rule():
    methods = '"br", {method = "br", threshold_rule = "fixed"}'
    datasets = '{name = "photos", splits = 2, rows = 100}'
    trials = trials_of(text('threshold_rule = "per-label"\nstratified = true', datasets, methods))
    assert [trial.rule for trial in trials] == ["per-label", "fixed"] * 2
    first, second = trials[0].split.key, trials[2].split.key
    assert [trial.split.key for trial in trials] == [first, first, second, second] != [first] * 4
    assert trials[0].data.name == "photos (sample of 100 rows)"
