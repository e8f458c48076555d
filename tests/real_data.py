"""The benchmark sets and Mulan's reference files, which may not be shipped."""

import os
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MATERIAL = Path(os.environ.get("MLCORE_TEST_MATERIAL", ROOT.parent / "shared"))


def material(relative):
    """The path of a file such as ``data/emotions/emotions.arff``, or skip the test."""
    path = MATERIAL / relative
    if not path.exists():
        pytest.skip(f"needs {relative}, which is not shipped; see docs/contributing/development.md")
    return path


@cache
def mulan_pair(name):
    """Mulan's train and test files as one data set; the first ``n_train`` rows train."""
    from mlcore import load_dataset

    folder = material(f"data/{name}")
    return load_dataset(next(folder.glob("*-train*.arff")), test=next(folder.glob("*-test*.arff")))


def halves(data):
    """X_train, Y_train, X_test, Y_test of a pair."""
    n = data.n_train
    return data.X[:n], data.Y[:n], data.X[n:], data.Y[n:]
