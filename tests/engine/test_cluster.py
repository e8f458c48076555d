"""On real ``dask scheduler`` and ``dask worker`` processes, all on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter

import distributed
import pytest

from mlcore.cli import main
from mlcore.engine import cluster as cluster_module
from tests.real_data import ROOT

# A worker that finds an order kills the process that it names, or itself, in mid-task.
DOOMED = """
import os, signal, time
from pathlib import Path
from sklearn.tree import DecisionTreeClassifier

class Tree(DecisionTreeClassifier):
    def fit(self, X, Y):
        order = Path({order!r})
        try:
            victim = int(order.rename(order.with_suffix(".done")).read_text()) or os.getpid()
        except FileNotFoundError:
            return super().fit(X, Y)
        time.sleep(0.3)
        os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        return super().fit(X, Y)
"""
STUDY = """
datasets = ["photos", {{ name = "digits", rows = 150 }}]
methods = [{methods}]
metrics = ["average_precision", "micro_f1"]
folds = 3
"""
ONE_SET = 'datasets = ["photos"]\nmethods = [{methods}]\nmetrics = ["micro_f1"]\nfolds = 3'


class Cluster:
    """Only its workers can import from the folder ``installed``."""

    def __init__(self, folder):
        self.folder, self.installed = folder, folder / "installed"
        self.installed.mkdir()
        self.scheduler, self.workers, self.port = None, [], 0

    @property
    def scheduler_address(self):
        return f"tcp://127.0.0.1:{self.port}"

    def start(self, *arguments, path=""):
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *quiet],
                cwd=self.folder,
                env=os.environ | {"PYTHONPATH": path},
                stdout=log,
                stderr=log,
            )

    def ensure(self, n_workers):
        """Replace what has been killed, at the same address."""
        if self.scheduler is None or self.scheduler.poll() is not None:
            self.stop()
            file = self.folder / f"{time.monotonic_ns()}.json"
            self.scheduler = self.start(
                "scheduler", f"--port={self.port}", "--scheduler-file", file
            )
            while not (file.exists() and file.read_text().endswith("}")):
                assert self.scheduler.poll() is None, (self.folder / "log").read_text()
                time.sleep(0.05)
            self.port = int(json.loads(file.read_text())["address"].rpartition(":")[2])
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = ["--no-nanny", "--nthreads=1", "--local-directory", self.folder]
        path = os.pathsep.join(map(str, (ROOT, self.installed)))
        while len(self.workers) < n_workers:
            self.workers.append(self.start("worker", self.scheduler_address, *options, path=path))
        with distributed.Client(self.scheduler_address, set_as_default=False) as client:
            client.wait_for_workers(n_workers, timeout=120)

    def stop(self):
        for process in filter(None, [*self.workers, self.scheduler]):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    yield running
    running.stop()


@pytest.fixture
def cluster(processes):
    processes.ensure(2)
    return processes


def refusal(folder, out, cluster, capsys):
    """What a run says when the cluster fails it."""
    capsys.readouterr()
    options = ["--out", str(folder / out), "--scheduler", cluster.scheduler_address]
    assert main(["run", str(folder / "study.toml"), *options]) == 2
    said = capsys.readouterr().err
    assert not re.search("Done|Traceback|failed", said)
    assert "the same command goes on" in said
    assert not (folder / out / "results.csv").exists()
    return said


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


def test_an_own_estimator_is_tuned_on_a_cluster_as_on_threads(cluster, tmp_path):
    mine = '{ estimator = "sklearn.linear_model:RidgeClassifier", space = { alpha = [1e5, 10] } }'
    tuned = ONE_SET.format(methods=mine) + '\ntune = { metric = "micro_f1", trials = 3 }'
    (tmp_path / "study.toml").write_text(tuned)
    on_cluster = results(tmp_path, "cluster", "--scheduler", cluster.scheduler_address)
    assert on_cluster == results(tmp_path, "threads")
    choices = (tmp_path / "cluster" / "choices.csv").read_text()
    assert "alpha" in choices and choices == (tmp_path / "threads" / "choices.csv").read_text()


def test_only_the_workers_need_what_an_estimator_imports(cluster, tmp_path, capsys, monkeypatch):
    package = "from sklearn.tree import DecisionTreeClassifier\n"
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours" / "rare_package.py").write_text(package)
    monkeypatch.syspath_prepend(tmp_path / "ours")
    (tmp_path / "needy.py").write_text("from rare_package import DecisionTreeClassifier as Tree")
    for estimator in ("rare_package:DecisionTreeClassifier", "needy:Tree"):
        (tmp_path / "study.toml").write_text(ONE_SET.format(methods=f'"{estimator}"'))
        said = refusal(tmp_path, "cluster", cluster, capsys)
        assert re.search("A worker cannot load .*No module named 'rare_package'", said)
    (cluster.installed / "rare_package.py").write_text(package)
    assert b"micro_f1" in results(tmp_path, "cluster", "--scheduler", cluster.scheduler_address)


def test_a_replay_outlives_a_worker_the_last_worker_and_the_scheduler(
    cluster, tmp_path, capsys, monkeypatch
):
    order, on_cluster = tmp_path / "order", ["--scheduler", cluster.scheduler_address]
    (tmp_path / "doomed.py").write_text(DOOMED.format(order=str(order)))
    (tmp_path / "study.toml").write_text(ONE_SET.format(methods='"br", "doomed:Tree", "ml-knn"'))
    right = results(tmp_path, "threads")
    monkeypatch.setattr(cluster_module, "_WATCH_SECONDS", 0.02)

    order.write_text("0")
    assert results(tmp_path, "whole", *on_cluster) == right
    assert "has stopped. Its fits go to the others." in capsys.readouterr().err

    order.write_text("0")
    with monkeypatch.context() as patch:
        patch.setattr(cluster_module, "PATIENCE_SECONDS", 2)
        said = refusal(tmp_path, "resumed", cluster, capsys)
    assert "It was the last." in said
    assert "The cluster has no worker left." in said

    cluster.ensure(1)
    order.write_text(str(cluster.scheduler.pid))
    said = refusal(tmp_path, "resumed", cluster, capsys)
    assert f"The Dask scheduler at {cluster.scheduler_address} has stopped" in said

    cluster.ensure(1)
    assert results(tmp_path, "resumed", *on_cluster) == right
    assert re.search(r"in all; [1-9]\d* stored, [1-9]", capsys.readouterr().err)


def test_an_address_where_no_scheduler_answers_is_explained(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    (tmp_path / "study.toml").write_text(STUDY.format(methods='"br"'))
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        options = ["--out", str(tmp_path / "out"), "--scheduler", address]
        assert main(["run", str(tmp_path / "study.toml"), *options]) == 2
    assert f"No Dask scheduler answers at {address}" in capsys.readouterr().err
