import re
import shutil
import sys

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from mlcore import BinaryRelevance, load_dataset
from mlcore.cli import main
from mlcore.engine.runner import run_trials
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.experiment_file import parse_experiment
from mlcore.experiments.preparation import checked_trials, load
from mlcore.locations import app_root

OWN_MODULE = """
from pathlib import Path
from sklearn.tree import DecisionTreeClassifier

class Tree(DecisionTreeClassifier):
    def fit(self, X, Y):
        here = Path(__file__).parent
        with (here / "fits").open("a") as log:
            log.write(".")
        if (here / "broken").exists():
            raise RuntimeError("out of order")
        return super().fit(X, Y)
"""


@pytest.fixture
def project(tmp_path):
    """A researcher's folder, with their data and a module of a name that no other test has."""
    (tmp_path / "my").mkdir()
    for suffix in ("arff", "xml"):
        shutil.copy(
            app_root() / "sample_data" / f"photos.{suffix}", tmp_path / "my" / f"own.{suffix}"
        )
    (tmp_path / f"{tmp_path.name}.py").write_text(OWN_MODULE)
    return tmp_path


def run(folder, methods, more='folds = 3\nmetrics = ["micro_f1"]', out="out"):
    methods = methods.replace("MODULE", folder.name)
    (folder / "study.toml").write_text(f'datasets = ["my/own.arff"]\nmethods = [{methods}]\n{more}')
    return main(["run", str(folder / "study.toml"), "--out", str(folder / out)])


def test_results_hold_what_the_estimator_gives_on_each_split(project, capsys):
    assert run(project, '"lc-rakel", "br"', "folds = 3\nseed = 4") == 0
    values = pd.read_csv(project / "out" / "results.csv")
    assert list(values) == ["dataset", "method", "split", "metric", "value"]
    assert len(values) == 2 * 3 * 12
    data = load_dataset(project / "my" / "own.arff")
    train, test = Protocol("folds", 3).splits(data, 4)[2]
    predicted = BinaryRelevance().fit(data.X[train], data.Y[train]).predict(data.X[test])
    value = values.set_index(list(values)[:4])["value"]["own", "br", 2, "micro_f1"]
    assert value == pytest.approx(f1_score(data.Y[test], predicted, average="micro"))
    printed = capsys.readouterr()
    assert "6 of 6 done" in printed.err
    assert not printed.out


def test_the_written_experiment_replays_to_the_same_bytes_and_notices_other_data(project, capsys):
    methods = '{method = "rakel", settings = {k = 2}}, {estimator = "MODULE:Tree", name = "=Mine"}'
    more = 'repeats = 2\nstratified = true\nthreshold_rule = "cardinality"\nmetrics = ["macro_f1"]'
    assert run(project, methods, more) == 0
    replay = ["run", str(project / "out" / "experiment.toml"), "--out", str(project / "again")]
    assert main(replay) == 0
    assert "Warning" not in capsys.readouterr().err
    for name in ("results.csv", "experiment.toml", "report.html", "summary.csv"):
        assert (project / "again" / name).read_bytes() == (project / "out" / name).read_bytes()
    assert "=Mine &" in (project / "out/tables/macro_f1.tex").read_text("utf-8")

    arff = project / "my" / "own.arff"
    arff.write_text(arff.read_text().rstrip().rpartition("\n")[0])
    assert main(replay) == 0
    assert "own.arff is not the data that this file recorded" in capsys.readouterr().err


def test_a_failure_loses_no_other_result_and_a_second_run_fits_only_what_is_missing(
    project, capsys
):
    (project / "broken").touch()
    assert run(project, '"br", "MODULE:Tree"') == 1
    assert "Tree failed on 3 splits of own: RuntimeError: out of order" in capsys.readouterr().err
    assert set(pd.read_csv(project / "out" / "results.csv")["method"]) == {"br"}

    (project / "broken").unlink()
    assert run(project, '"br", "MODULE:Tree"') == 0
    assert "3 stored, 3 to do" in capsys.readouterr().err
    assert run(project, '"br", "MODULE:Tree"') == 0
    assert len((project / "fits").read_text()) == 3 + 3


def test_ctrl_c_keeps_what_is_done(project, capsys, monkeypatch):
    def interrupted(*arguments):
        yield next(run_trials(*arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("mlcore.api.plans.run_trials", interrupted)
        assert run(project, '"majority"') == 130
    assert run(project, '"majority"') == 0
    assert "1 stored, 2 to do" in capsys.readouterr().err


def test_when_everything_fails_the_reason_is_given(project, capsys):
    (project / "broken").touch()
    assert run(project, '"MODULE:Tree"') == 1
    assert "out of order" in capsys.readouterr().err


def test_an_edited_estimator_is_fitted_anew(project):
    run(project, '"MODULE:Tree"')
    (project / f"{project.name}.py").write_text(OWN_MODULE + "# edited")
    run(project, '"MODULE:Tree"')
    assert len((project / "fits").read_text()) == 6


def test_a_run_folder_keeps_the_estimators_code_replays_elsewhere_and_tells_an_edit(
    project, capsys
):
    name = project.name
    (project / f"{name}_depth.py").write_text("DEPTH = 1\n")
    (project / f"{name}.py").write_text(
        f"from sklearn.tree import DecisionTreeClassifier\nfrom {name}_depth import DEPTH\n"
        "def tree(): return DecisionTreeClassifier(max_depth=DEPTH)\n"
    )
    study = f'datasets = ["photos"]\nmethods = ["{name}:tree"]\nfolds = 2\nmetrics = ["micro_f1"]'
    (project / "study.toml").write_text(study)

    def numbers(file):
        assert main(["run", str(file), "--out", str(project / "out")]) == 0
        return (project / "out" / "results.csv").read_bytes()

    first = numbers(project / "study.toml")
    copy = project / "my" / "copy"
    (project / "out").rename(copy)
    (project / f"{name}_depth.py").write_text("DEPTH = 3\n")
    del sys.modules[name], sys.modules[f"{name}_depth"]
    assert numbers(copy / "experiment.toml") == first
    assert "Warning" not in capsys.readouterr().err

    (copy / f"{name}_depth.py").write_text("DEPTH = 3\n")
    assert numbers(copy / "experiment.toml") != first
    for text in (capsys.readouterr().err, (project / "out" / "report.html").read_text("utf-8")):
        assert f"{name}_depth.py is now sha256" in text


def test_a_full_disk_leaves_the_earlier_run_as_it_was(project, capsys):
    resource = pytest.importorskip("resource")
    run(project, '"majority"')

    def files():
        found = (project / "out").rglob("*")
        return {f: f.read_bytes() for f in found if f.is_file() and "sqlite" not in f.name}

    before, limits = files(), resource.getrlimit(resource.RLIMIT_FSIZE)
    # The numbers fit into this, and the figures do not.
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        status = run(project, '"majority"', 'folds = 2\nmetrics = ["macro_f1"]')
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status != 0
    assert re.search(r"Could not write .*macro_f1\.pdf", capsys.readouterr().err)
    assert files() == before


def test_a_mistake_stops_the_run_before_any_work(project, capsys):
    assert run(project, '"MODULE:Tree", {method = "rakel", settings = {k = 99}}') == 2
    assert "study.toml, methods[2].settings.labelset_size: " in capsys.readouterr().err
    assert not (project / "fits").exists()
    assert not (project / "out").exists()


def test_tables_of_an_earlier_run_go_and_the_users_files_stay(project):
    run(project, '"majority"')
    (project / "out" / "tables" / "mine.tex").touch()
    run(project, '"majority"', 'metrics = ["macro_f1"]')
    left = {file.stem for file in (project / "out" / "tables").iterdir()}
    assert left == {"mine", "macro_f1"}


def test_beside_the_users_files_a_run_replaces_its_own_until_one_is_edited(project, capsys):
    for _ in range(2):
        assert run(project, '"MODULE:Tree"', out=".") == 0
    assert f"{project.name}.py" not in (project / "record.json").read_text()
    (project / "methods.txt").write_text("In my own words.")
    assert run(project, '"majority"', out=".") == 2
    assert "methods.txt: no run wrote that as it stands" in capsys.readouterr().err


def test_the_users_own_experiment_file_is_not_overwritten(project, capsys):
    (project / "experiment.toml").write_text("# mine")
    assert run(project, '"majority"', out=".") == 2
    assert "would overwrite your own" in capsys.readouterr().err
    assert (project / "experiment.toml").read_text() == "# mine"


def test_the_manuals_example_passes_every_check():
    manual = (app_root() / "docs" / "how-to" / "experiments.md").read_text("utf-8")
    experiment = parse_experiment(re.search(r"```toml\n(.*?)```", manual, re.S)[1].encode())
    trials = checked_trials(*load(experiment))
    assert len(trials) == 2 * 7 * 3
