"""Running trials with a progress bar, for a notebook or a terminal."""

import sys
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from mlcore.engine.runner import Backend, run_trials
from mlcore.engine.store import ResultStore
from mlcore.engine.threads import on_threads
from mlcore.engine.units import Trial, TrialResult

# Work that ends sooner shows no bar, unless one is asked for.
QUIET_SECONDS = 1.0


def progress_bar(total: int, progress: bool | None, done: int = 0) -> Any:
    """On standard error. ``progress`` is None for a bar only where the work is long."""
    in_log = not sys.stderr.isatty() and "ipykernel" not in sys.modules
    return tqdm(
        total=total,
        initial=done,
        disable=progress is not None and not progress,
        delay=0 if progress else QUIET_SECONDS,
        mininterval=5.0 if in_log and progress else 0.2,
        # The pace of all the work so far: fits differ too much for the latest to tell.
        smoothing=0,
        bar_format="{n} of {total} done |{bar:20}| {elapsed} so far, {remaining} left",
    )


def run_with_progress(
    trials: Sequence[Trial],
    store: ResultStore,
    backend: Backend = on_threads,
    progress: bool | None = None,
) -> list[TrialResult]:
    """The results in the order of ``trials``, however they arrive."""
    results = {result.trial: result for result in store.outcomes(trials)}
    with progress_bar(len(trials), progress, len(results)) as bar:
        for result in run_trials([t for t in trials if t not in results], store, backend):
            results[result.trial] = result
            bar.update()
    return [results[trial] for trial in trials]
