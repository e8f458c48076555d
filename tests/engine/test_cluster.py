"""On a real Dask cluster of two processes, all on loopback."""

import os
import socket
from collections import Counter

import pytest

from mlcore.cli import main
from mlcore.engine import cluster as cluster_module

distributed = pytest.importorskip("distributed")

# The first worker to fit it is killed in mid-task. The file says that this has happened.
DOOMED = """
import os, signal
from pathlib import Path
from sklearn.tree import DecisionTreeClassifier

class Tree(DecisionTreeClassifier):
    def fit(self, X, Y):
        if os.getpid() != {client}:
            try:
                Path({marker!r}).touch(exist_ok=False)
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            except FileExistsError:
                pass
        return super().fit(X, Y)
"""
STUDY = """
datasets = ["photos", {{ name = "digits", rows = 150 }}]
methods = [{methods}]
metrics = ["average_precision", "micro_f1"]
folds = 3
"""


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as running:
        yield running


def results(folder, out, *options):
    assert main(["run", str(folder / "study.toml"), "--out", str(folder / out), *options]) == 0
    return (folder / out / "results.csv").read_bytes()


def test_a_cluster_gives_the_numbers_of_threads_and_gets_each_data_set_once(
    cluster, tmp_path, monkeypatch
):
    sent, send = Counter(), cluster_module._send
    monkeypatch.setattr(
        cluster_module, "_send", lambda client, data: sent.update([data.name]) or send(client, data)
    )
    methods = """{ method = "lc-rakel", sweep = { m = [4, 8] } },
        { method = "mll-bct", settings = { T = 10 } },
        { method = "br", threshold_rule = "per-label" }"""
    (tmp_path / "study.toml").write_text(STUDY.format(methods=methods))
    on_cluster = results(tmp_path, "cluster", "--scheduler", cluster.scheduler_address)
    assert on_cluster == results(tmp_path, "threads")
    assert list(sent.values()) == [1, 1]


def test_a_worker_killed_in_mid_run_changes_no_number(cluster, tmp_path):
    marker = tmp_path / "killed"
    (tmp_path / "doomed.py").write_text(DOOMED.format(client=os.getpid(), marker=str(marker)))
    (tmp_path / "study.toml").write_text(STUDY.format(methods='"br", "doomed:Tree", "ml-knn"'))
    on_cluster = results(tmp_path, "cluster", "--scheduler", cluster.scheduler_address)
    assert marker.exists()
    assert on_cluster == results(tmp_path, "threads")


def test_an_address_where_no_scheduler_answers_is_explained(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    (tmp_path / "study.toml").write_text(STUDY.format(methods='"br"'))
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        options = ["--out", str(tmp_path / "out"), "--scheduler", address]
        assert main(["run", str(tmp_path / "study.toml"), *options]) == 2
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err
