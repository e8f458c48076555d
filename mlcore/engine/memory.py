"""Whether a run fits in memory, known before its first fit."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from scipy import sparse

from mlcore.arrays import Integers
from mlcore.engine.units import Unit, digest
from mlcore.features.encoder import encoded_size
from mlcore.parallel import core_count

# The estimates are low on purpose, so that no run that fits is refused. A further thread only
# saves time, so it starts only with this many times its estimate to spare.
_CAUTION = 2
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


class TooLarge(ValueError):
    """A fit needs more memory than there is. A sample of ``rows`` rows would fit."""

    def __init__(self, cause: str, rows: int) -> None:
        super().__init__(cause, rows)
        self.cause, self.rows = cause, rows

    def __str__(self) -> str:
        return (
            f"{self.cause} Choose another method, or a sample of the rows: "
            f"data.sample({self.rows}) in Python, --rows {self.rows} with train or evaluate, or "
            f"rows = {self.rows} in an experiment file."
        )


def threads_that_fit(units: Iterable[Unit]) -> int:
    """How many threads can fit these units at once. If not even one can, it raises ``TooLarge``."""
    # The splits of a data set are alike, so the longest stands for all.
    longest = {
        (unit.data.fingerprint, unit.method.name, digest(dict(unit.setting))): unit
        for unit in sorted(units, key=lambda unit: len(unit.split.train))
    }
    if not longest:
        return core_count()
    needs = {unit: needed_bytes(unit) for unit in longest.values()}
    unit, free = max(needs, key=needs.__getitem__), available_bytes()
    if needs[unit] > free:
        raise _refusal(unit, needs[unit], free)
    return max(1, min(core_count(), int(free / (_CAUTION * needs[unit]))))


def needed_bytes(unit: Unit, share: float = 1.0) -> float:
    """The least that one thread adds to the loaded data, on this ``share`` of the rows."""
    data, method = unit.data, unit.method
    train: Integers = unit.split.train[:: round(1 / share)]
    used = share * (len(unit.split.train) + len(unit.split.test)) / data.n_rows
    # The split's copy of the features and a scaled one; the labels, and the scores.
    per_value = 12 if sparse.issparse(data.X) else 8
    width, stored = encoded_size(data, method.text)
    common = used * (2 * per_value * stored * data.n_rows + 8 * data.Y.size)
    memory = method.cost_for(unit.setting).memory
    if memory is None:
        return common
    given = {name: value for name, value in unit.setting.items() if value is not None}
    setting = method.defaults(data.n_labels) | given
    try:
        method.build(unit.setting)._check_options()
    # The fit will refuse this setting in better words.
    except (ValueError, TypeError):
        return common
    return common + memory(data.Y[train], round(width), setting)


def available_bytes() -> float:
    """What this process may still take: of the machine, of its container, and under ``ulimit``."""
    process = psutil.Process()
    held = process.memory_info()
    # Swap does not count: a fit that needs it brings the whole machine to a crawl.
    room = [psutil.virtual_memory().available]
    room += [limit - held.rss for limit in _cgroup_limits()]
    if hasattr(process, "rlimit"):
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - held.vms)
    return max(0, min(room))


def _cgroup_limits() -> Iterator[int]:
    """Of the process's group and those above it. psutil sees only the whole machine."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                # A group without a limit has no such file, or "max" in it.
                with suppress(OSError, ValueError):
                    yield int((_CGROUPS / controllers / folder / name).read_text())


def _refusal(unit: Unit, needed: float, free: float) -> TooLarge:
    share = 0.5
    while share * unit.data.n_rows > 100 and _CAUTION * needed_bytes(unit, share) > free:
        share /= 2
    whole = max(1, int(share * unit.data.n_rows))
    step = 10 ** (len(str(whole)) - 1)
    return TooLarge(
        f"{unit.method.describe(unit.setting, unit.data.n_labels)} needs at least "
        f"{_in_words(needed)} of memory for {len(unit.split.train):,} training rows of "
        f"{unit.data.name}, and {_in_words(free)} is free.",
        whole // step * step,
    )


def _in_words(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
