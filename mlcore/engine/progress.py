"""Waiting for a plan with a progress bar, for a notebook or a terminal."""

import sys
import time
from typing import Any

from tqdm import tqdm

from mlcore.engine.estimates import Forecast, rough_duration
from mlcore.engine.jobs import Plan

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


def wait_for(plan: Plan, progress: bool | None = None) -> list[Any]:
    """The plan's results. Work that has no room in memory does not begin."""
    plan.check_memory()
    results, start = [], time.monotonic()
    with progress_bar(plan.total, progress, plan.head_start, plan.forecast) as bar:
        for result in plan.produce():
            results.append(result)
            left = plan.seconds_left(len(results), time.monotonic() - start)
            bar.set_description_str(rough_duration(left) if left else "nothing", refresh=False)
            bar.update(max(len(results) - bar.n, 0))
    return results
