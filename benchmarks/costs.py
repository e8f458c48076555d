"""Fit each method's ``Cost``, or check the time estimates that come from it.

    MLCORE_DATA=FOLDER python -m benchmarks.costs [METHOD ...]
    MLCORE_DATA=FOLDER python -m benchmarks.costs --check [SECONDS] [METHOD ...]

To fit, each method fits and scores one split of each set on one thread. A power law is fitted to
the CPU times, and printed with the factor by which it misses the worst set.

To check, on an idle machine, five-fold runs are timed in a seeded order until the budget is spent.
Each is estimated three times: from the declared cost alone; before its start, with the timings of
the earlier runs; and when its first fit has finished, as the progress bar then shows it. The last
is judged: it must be within 2x for nine in ten of the runs that last over five seconds.
"""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import lsq_linear

from mlcore.data.sources.library import load_named
from mlcore.engine.batches import run_batch
from mlcore.engine.estimates import Forecast, relative_size
from mlcore.engine.jobs import Job, Plan
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.runner import run_trials
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Unit
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS

CHECKED_SETS = (
    *("emotions", "birds", "genbase", "medical", "enron", "scene", "yeast", "cal500"),
    *("corel5k", "bibtex", "arts1"),
)
ESTIMATES = ("declared", "before the start", "after the first fit")
LONG_SECONDS, MOST_FACTOR, LEAST_SHARE = 5, 2, 0.9
SETS = ("photos", "digits", "emotions", "yeast", "medical", "cal500", "corel5k", "arts1")


def processor_seconds(unit: Unit) -> float:
    start = time.process_time()
    [finished] = run_batch([unit], n_jobs=1)
    if finished.error:
        raise RuntimeError(finished.error)
    return time.process_time() - start


def fit_costs(methods: Sequence[str]) -> None:
    sets = list(map(load_named, SETS))
    for name in methods:
        units = [
            Unit(data, METHODS[name], {}, Protocol("repeats", 1).splits(data, 0)[0], 0)
            for data in sets
        ]
        # The first fit pays for imports.
        processor_seconds(units[0])
        seconds = np.log([processor_seconds(unit) for unit in units])
        sizes = np.log([[np.exp(1), *relative_size(unit)] for unit in units])
        # Time grows at least in step with the rows, whatever overheads hide that on small sets.
        law = lsq_linear(sizes, seconds, bounds=([-np.inf, 1, 0, 0, 0], np.inf)).x
        miss = np.exp(np.abs(sizes @ law - seconds).max())
        cost = f"Cost({np.exp(law[0]):.2g}, {tuple(law[1:].round(1).tolist())})"
        print(f"{name}: {cost}, at worst {miss:.1f}x off", np.exp(seconds).round(2), flush=True)


def check(methods: Sequence[str], budget: float, store: ResultStore) -> bool:
    deadline = time.monotonic() + budget
    cases = list(product(methods, map(load_named, CHECKED_SETS)))
    ratios = []
    print(f"Seconds: the truth, then the estimates {ESTIMATES}")
    for at in np.random.default_rng(0).permutation(len(cases)):
        name, data = cases[at]
        trials = plan([data], [Recipe(name)], Protocol("folds", 5), seed=0)
        forecast = Forecast([unit for trial in trials for unit in trial.units], store)
        estimates, start = [forecast.given([]), forecast.given(store.timings())], time.monotonic()
        # Only runs that may well be long, and that leave time for others.
        if not LONG_SECONDS / 2 < estimates[1] < min(budget / 10, (deadline - start) / 3):
            continue
        run = partial(run_trials, trials, store)
        job = Job(Plan(name, name, run, estimates[1], len(trials)), store)
        job.start()
        while not (job.items or job.ended.wait(0.02) or time.monotonic() > deadline):
            pass
        estimates.append(forecast.given(store.timings()))
        if not job.ended.wait(max(0, deadline - time.monotonic())):
            job.stop.set()
            print(f"{name} on {data.name} outlasted the budget, and counts as a miss.")
            ratios.append(np.full(len(ESTIMATES), np.inf))
            break
        if errors := list(filter(None, [job.error, *(outcome.error for outcome in job.items)])):
            raise RuntimeError(errors[0])
        truth = time.monotonic() - start
        print(f"{name:<22}{data.name:<12}{truth:>6.1f}", np.round(estimates, 1), flush=True)
        if truth > LONG_SECONDS:
            ratios.append(np.array(estimates) / truth)
    if not ratios:
        print("No run lasted long enough. Give a larger budget.")
        return False
    within = (abs(np.log(ratios)) <= np.log(MOST_FACTOR)).sum(axis=0)
    for estimate, count in zip(ESTIMATES, within, strict=True):
        print(f"Within {MOST_FACTOR}x, {estimate}: {count} of {len(ratios)} long runs")
    return bool(within[-1] >= LEAST_SHARE * len(ratios))


if __name__ == "__main__":
    parser = ArgumentParser()
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    parser.add_argument("--check", metavar="SECONDS", type=float, nargs="?", const=240.0)
    options = parser.parse_args()
    if options.check is None:
        fit_costs(options.methods)
    else:
        with TemporaryDirectory() as folder:
            empty = ResultStore(Path(folder, "results.sqlite"))
            sys.exit(not check(options.methods, options.check, empty))
