"""Every public name explains its parameters, and has an example that runs."""

import doctest
import inspect
import re

import pytest

import mlcore

# Results, which only the package makes.
MADE_BY_US = {
    "BestModel",
    "Comparison",
    "Dependence",
    "Sweep",
    "Tagging",
    "Tuning",
    "TrainedModel",
    "Dataset",
    "DatasetError",
}


@pytest.mark.parametrize("name", mlcore.__all__)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestFinder().find(getattr(mlcore, name), name, globs={})
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, tried = map(sum, zip(*map(runner.run, examples), strict=True))
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize("name", sorted(set(mlcore.__all__) - MADE_BY_US))
def test_every_parameter_is_explained(name):
    public = getattr(mlcore, name)
    section = inspect.getdoc(public).partition("Parameters\n---")[2]
    entries = re.findall(r"^(\S[^:\n]*)", section, re.MULTILINE)
    assert set(inspect.signature(public).parameters) <= set(re.findall(r"\w+", " ".join(entries)))
