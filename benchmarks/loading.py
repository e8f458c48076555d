"""Loading beside pandas.read_csv, as a file grows, and at the largest sizes. Rows are generated.

Run ``python -m benchmarks.loading``, or with ``speed``, ``memory`` or ``refusal`` for one part.
Time is wall time, the least of a few runs, with pandas and pyarrow imported beforehand. Small and
large files, and pandas, take turns, so that all meet the same ups and downs of the machine.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from mlcore.data.errors import DatasetError
from mlcore.data.loading import load_dataset

# A dense table with mediamill's shape, of 50 MB.
ROWS, FEATURES, LABELS = 43_907, 120, 101
TEXTS, TAGS = 200_000, 1_000
EMBEDDINGS, DIMENSIONS = 100_000, 768
MOST_TIMES_PANDAS = {"dense.csv": 1.5, "dense.arff": 1.5, "texts.csv": 5}
MOST_GROWTH = 12
MOST_MEGABYTES = 2048
RUNS = 5

Result = TypeVar("Result")


def numbers(n_rows: int, n_features: int, n_labels: int, path: Path) -> None:
    random = np.random.default_rng(0)
    columns = {f"feature{j}": random.random(n_rows).round(6) for j in range(n_features)}
    columns |= {f"label{j}": (random.random(n_rows) < 0.043).astype(int) for j in range(n_labels)}
    csv.write_csv(pa.table(columns), path)


def texts(n_rows: int, path: Path, untagged: float = 0) -> None:
    """Sentences with a comma, so that they are quoted, and one to four tags each."""
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("etaoinshrdlu"), 5)) for _ in range(20_000)])
    sentences = [" ".join(row) for row in words[random.integers(20_000, size=(n_rows, 24))]]
    chosen = random.integers(TAGS, size=(n_rows, 4)).tolist()
    tags = [";".join(f"tag{n}" for n in row[: 1 + at % 4]) for at, row in enumerate(chosen)]
    frame = pd.DataFrame({"id": range(n_rows), "text": sentences, "tags": tags})
    frame["text"] = "Hello, " + frame["text"]
    frame.loc[random.random(n_rows) < untagged, "tags"] = ""
    frame.to_csv(path, index=False)


def write_pairs(folder: Path) -> None:
    for size, share in (("small", 10), ("large", 1)):
        table = folder / f"{size}-dense.csv"
        numbers(ROWS // share, FEATURES, LABELS, table)
        header = [f"@attribute feature{j} numeric" for j in range(FEATURES)]
        header += [f"@attribute label{j} {{0,1}}" for j in range(LABELS)]
        start = "\n".join(["@relation generated", *header, "@data\n"]).encode()
        table.with_suffix(".arff").write_bytes(start + table.read_bytes().partition(b"\n")[2])
        texts(TEXTS // share, folder / f"{size}-texts.csv")


def timings(folder: Path, name: str) -> pd.Series:
    labels = "tags" if name == "texts.csv" else -LABELS
    work: dict[str, Callable[[], object]] = {
        "small": lambda: load_dataset(folder / f"small-{name}", labels),
        "large": lambda: load_dataset(folder / f"large-{name}", labels),
        "pandas": lambda: pd.read_csv((folder / f"large-{name}").with_suffix(".csv")),
    }
    seconds = []
    for _ in range(RUNS):
        for load in work.values():
            start = time.perf_counter()
            load()
            seconds.append(time.perf_counter() - start)
    return pd.DataFrame(np.reshape(seconds, (RUNS, -1)), columns=list(work)).min()


def peak(path: Path, labels: int | str) -> tuple[float, float]:
    """Seconds, and the process's peak in megabytes."""
    start = time.perf_counter()
    load_dataset(path, labels, label_values={"": "unknown"})
    most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, most / (2**20 if sys.platform == "darwin" else 2**10)


def apart(work: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def speed(folder: Path) -> bool:
    """Whether every target was met."""
    apart(write_pairs, folder)
    print(f"Beside pandas {pd.__version__}")
    print(f"file        MB  seconds  to pandas (most)  for ten times the rows (most {MOST_GROWTH})")
    are_met = []
    for name, most in MOST_TIMES_PANDAS.items():
        seconds = apart(timings, folder, name)
        ratio, growth = seconds["large"] / seconds["pandas"], seconds["large"] / seconds["small"]
        size = (folder / f"large-{name}").stat().st_size / 2**20
        print(
            f"{name:10} {size:3.0f} {seconds['large']:8.2f} {ratio:9.2f}x ({most}) {growth:10.1f}x"
        )
        are_met.append(ratio <= most and growth <= MOST_GROWTH)
    return all(are_met)


def memory(folder: Path) -> bool:
    """Whether every target was met."""
    apart(numbers, EMBEDDINGS, DIMENSIONS, 20, folder / "embeddings.csv")
    apart(texts, TEXTS, folder / "texts.csv")
    apart(texts, TEXTS, folder / "half-tagged.csv", 0.5)
    print(f"file              MB  seconds  peak MB (most {MOST_MEGABYTES})")
    peaks = []
    for name in ("embeddings.csv", "texts.csv", "half-tagged.csv"):
        seconds, megabytes = apart(peak, folder / name, -20 if "embeddings" in name else "tags")
        size = (folder / name).stat().st_size / 2**20
        print(f"{name:16} {size:3.0f} {seconds:8.1f} {megabytes:8.0f}")
        peaks.append(megabytes)
    return max(peaks) < MOST_MEGABYTES


def refusal(folder: Path) -> bool:
    """Whether both files were refused."""
    messages = []
    for name, n_rows, width in (("long.csv", 2_000_000, 5), ("wide.csv", 150_000, 1_000)):
        (folder / name).write_bytes((b"0," * (width - 1) + b"1\n") * n_rows)
        start = time.perf_counter()
        try:
            load_dataset(folder / name, -2)
        except DatasetError as error:
            messages.append(str(error))
            print(f"{n_rows:,} x {width:,}, after {time.perf_counter() - start:.1f} s: {error}")
    return sum("past the limit" in message for message in messages) == 2


def main() -> int:
    """The exit status: 1 if a target was missed."""
    parts = [part for part in (speed, memory, refusal) if sys.argv[1:] in ([], [part.__name__])]
    with tempfile.TemporaryDirectory() as folder:
        are_met = [part(Path(folder)) for part in parts]
    return int(not all(are_met))


if __name__ == "__main__":
    sys.exit(main())
