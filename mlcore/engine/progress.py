"""Running trials with a progress bar, for a notebook or a terminal."""

import sys
import time
from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from mlcore.engine.estimates import Forecast, rough_duration, seconds_left
from mlcore.engine.memory import threads_that_fit
from mlcore.engine.runner import Backend, run_trials, unstored_units
from mlcore.engine.store import ResultStore
from mlcore.engine.threads import on_threads
from mlcore.engine.units import Trial, TrialResult
from mlcore.parallel import limited_threads

# Work that ends sooner shows no bar, unless one is asked for.
QUIET_SECONDS = 1.0
# Work that is expected to last longer shows its bar, and so its estimate, before the first fit.
LONG_SECONDS = 10.0


def progress_bar(
    total: int, progress: bool | None, done: int = 0, forecast: Forecast | None = None
) -> Any:
    """On standard error. ``progress`` is None for a bar only where the work is long.

    The time left comes from ``forecast``, or else from the pace.
    """
    whole = forecast.seconds() if forecast else 0.0
    in_log = not sys.stderr.isatty() and "ipykernel" not in sys.modules
    return tqdm(
        total=total,
        initial=done,
        disable=progress is not None and not progress,
        delay=0 if progress or whole > LONG_SECONDS else QUIET_SECONDS,
        mininterval=5.0 if in_log and progress else 0.2,
        # The pace of all the work so far: fits differ too much for the latest to tell.
        smoothing=0,
        desc=rough_duration(whole),
        bar_format="{n} of {total} done |{bar:20}| {elapsed} so far, "
        + ("{desc} left" if forecast else "{remaining} left"),
    )


def run_with_progress(
    trials: Sequence[Trial],
    store: ResultStore,
    backend: Backend = on_threads,
    progress: bool | None = None,
) -> list[TrialResult]:
    """The results in the order of ``trials``, however they arrive."""
    results = {result.trial: result for result in store.outcomes(trials)}
    pending, forecast = [trial for trial in trials if trial not in results], None
    if backend is on_threads:
        units = unstored_units(pending, store)
        with limited_threads(threads_that_fit(units)):
            forecast = Forecast(units, store)
    start = time.monotonic()
    with progress_bar(len(trials), progress, len(results), forecast) as bar:
        for done, result in enumerate(run_trials(pending, store, backend), 1):
            results[result.trial] = result
            if forecast:
                elapsed, share = time.monotonic() - start, done / len(pending)
                left = rough_duration(seconds_left(forecast.seconds(), elapsed, share))
                bar.set_description_str(left if share < 1 else "nothing", refresh=False)
            bar.update()
    return [results[trial] for trial in trials]
