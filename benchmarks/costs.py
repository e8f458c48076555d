"""Fit the ``Cost`` of each method in the registry, from which the app estimates running times.

    MLCORE_DATA=FOLDER python -m benchmarks.costs [METHOD ...]

Each method fits and scores one split of each set on one thread. A power law is fitted to the
CPU times, and printed with the factor by which it misses the worst set.
"""

import sys
import time
from collections.abc import Sequence

import numpy as np
from scipy.optimize import lsq_linear

from mlcore.data.sources.library import load_named
from mlcore.engine.batches import run_batch
from mlcore.engine.estimates import relative_size
from mlcore.engine.units import Unit
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS

SETS = ("photos", "digits", "emotions", "yeast", "medical", "cal500", "corel5k", "arts1")


def processor_seconds(unit: Unit) -> float:
    start = time.process_time()
    [finished] = run_batch([unit], n_jobs=1)
    if finished.error:
        raise RuntimeError(finished.error)
    return time.process_time() - start


def main(methods: Sequence[str]) -> None:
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


if __name__ == "__main__":
    main(sys.argv[1:] or list(METHODS))
