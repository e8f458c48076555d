"""How each method's peak memory grows from 2,000 to 20,000 rows of generated data.

    python -m benchmarks.memory [METHOD ...]

Each case fits on that many rows and scores a quarter as many, on one thread in a new process. Its
peak is the resident memory above that after a tiny fit. Beside it stands the estimate by which a
run is refused, which must not be higher. The exit status is 1 if either promise is broken.
"""

import multiprocessing
import resource
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import cloudpickle
import numpy as np

from benchmarks.generated import mediamill_shaped
from mlcore.engine.batches import fit_alone
from mlcore.engine.memory import needed_bytes
from mlcore.engine.units import Unit
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import METHODS

ROWS, N_FEATURES = (2_000, 20_000), 20
# Few and rare labels keep it quick. LP's memory depends on their combinations, so it gets more.
N_LABELS, LP_LABELS = 4, 30
MOST_GROWTH = 12
# A smaller peak is lost among the pages that the process already held.
LEAST_MB = 5
# Their definitions take a share of the rows as centres, and each row's distance to each.
QUADRATIC = ("lift", "reel", "lf-lplc")


def generated_unit(method: str, n_rows: int) -> Unit:
    whole = mediamill_shaped(n_rows * 5 // 4)
    commonest = np.argsort(-whole.Y.sum(axis=0))
    labels = commonest[:LP_LABELS] if method == "lp" else commonest[20 : 20 + N_LABELS]
    data = replace(
        whole,
        X=whole.X[:, :N_FEATURES].copy(),
        Y=whole.Y[:, labels],
        feature_names=whole.feature_names[:N_FEATURES],
        label_names=whole.label_names[: len(labels)],
    )
    train, test = np.split(np.arange(data.n_rows), [n_rows])
    return Unit(data, METHODS[method], {}, Split(train, test), 0)


def peak_megabytes(units: bytes) -> float:
    """Of the second unit. They are made elsewhere, as making the data has a peak of its own."""
    tiny, unit = cloudpickle.loads(units)

    def peak() -> float:
        # macOS counts bytes, Linux kibibytes.
        scale = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * scale / 1e6

    fit_alone(tiny, n_jobs=1)
    before = peak()
    fit_alone(unit, n_jobs=1)
    return peak() - before


def main(methods: Sequence[str]) -> bool:
    met = True
    # A child of the fork server starts small; a spawned one would inherit this process's peak.
    fresh = multiprocessing.get_context("forkserver")
    fresh.set_forkserver_preload(["mlcore.engine.batches", "mlcore.engine.memory"])
    print(f"{'MB (estimate)':<22}{ROWS[0]:>9,} rows{ROWS[1]:>9,} rows  growth")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as alone:
        for method in methods:
            tiny, *units = (generated_unit(method, n_rows) for n_rows in (100, *ROWS))
            cases = [cloudpickle.dumps((tiny, unit)) for unit in units]
            peaks = [alone.submit(peak_megabytes, case).result() for case in cases]
            estimates = [needed_bytes(unit) / 1e6 for unit in units]
            growth = peaks[1] / max(peaks[0], LEAST_MB)
            pairs = list(zip(peaks, estimates, strict=True))
            cells = "".join(f"{f'{peak:.0f} ({guess:.0f})':>14}" for peak, guess in pairs)
            excuse = "  by its definition" if method in QUADRATIC else ""
            print(f"{method:<22}{cells}{growth:>7.1f}x{excuse}", flush=True)
            met &= growth <= MOST_GROWTH or method in QUADRATIC
            met &= all(guess <= peak + LEAST_MB for peak, guess in pairs)
    return met


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or list(METHODS)))
