"""Tagging 3,000 real texts from 300: scores, time, promises and counts, and SetFit beside it.

    MLCORE_DATA=FOLDER python -m benchmarks.tagging [scores|time|promises|sorted|setfit ...]

It reads ``goemotions``, ``anes`` and ``annif`` from the folder ``field`` beside FOLDER. ``setfit``
needs --setfit-python, the Python of an environment that has SetFit.
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score

from mlcore import load_dataset, tag_rest
from mlcore.api.tagging import Tagging
from mlcore.data.dataset import Dataset
from mlcore.features.sentences import forget_vectors, no_report, sentence_model
from mlcore.tagging import learning
from mlcore.tagging.sheet import Edits, Sheet

N_ROWS, N_TAGGED = 3000, 300
LEAST_SCORES = {"goemotions": 0.23, "anes": 0.39}
MOST_SECONDS, MOST_BROKEN, LEAST_COVERAGE = 60, 0.1, 0.93
PRECISIONS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
RARE = 0.01


class Draw(NamedTuple):
    """``truth`` has every row's labels, also of those that ``data`` leaves untagged."""

    data: Dataset
    truth: pd.DataFrame
    is_hidden: np.ndarray

    def score(self, scores: np.ndarray) -> float:
        """The macro average precision of the untagged rows' scores."""
        truth = self.truth.to_numpy()[self.is_hidden]
        occurs = truth.any(axis=0)
        return average_precision_score(truth[:, occurs], scores[:, occurs])

    def column(self, tagging: Tagging, kind: str) -> np.ndarray:
        return tagging.frame()[[f"{kind}:{name}" for name in self.truth]].to_numpy()[self.is_hidden]


def real_set(name: str, options: Namespace) -> tuple[np.ndarray, pd.DataFrame]:
    """Its texts and its labels."""
    folder = options.field / name
    if name == "goemotions":
        data = load_dataset(folder / "test.tsv.gz", "column 2", label_names=folder / "labels.txt")
    elif name == "anes":
        data = load_dataset(next(folder.glob("*.csv.gz")), -33, columns={"verbatim": "text"})
    else:
        data = load_dataset(next(folder.glob("*.csv.gz")), "subject_uris", columns={"text": "text"})
    texts = next(iter(data.texts.values()))
    return texts, pd.DataFrame(data.Y, columns=data.label_names)


def drawn(texts: np.ndarray, labels: pd.DataFrame, seed: int) -> Draw:
    random = np.random.default_rng(seed)
    rows = random.permutation(len(texts))[:N_ROWS]
    return hidden(texts[rows], labels.iloc[rows], random.permutation(N_ROWS) >= N_TAGGED)


def hidden(texts: np.ndarray, labels: pd.DataFrame, is_hidden: np.ndarray) -> Draw:
    truth = labels.reset_index(drop=True)
    sheet = truth.astype(str)
    sheet[is_hidden] = ""
    sheet.insert(0, "text", texts)
    data = load_dataset(sheet, list(truth), columns={"text": "text"}, label_values={"": "unknown"})
    return Draw(data, truth, is_hidden)


def read_once(name: str, texts: np.ndarray, options: Namespace) -> None:
    if options.vectors:
        (options.vectors / name).mkdir(parents=True, exist_ok=True)
        list(sentence_model().prepare(texts, options.vectors / name))


def scores(name: str, options: Namespace) -> bool:
    if name not in LEAST_SCORES:
        return True
    (texts, labels), found = real_set(name, options), []
    read_once(name, texts, options)
    for seed in range(3):
        draw = drawn(texts, labels, seed)
        # With ample time, so that a busy machine has the same winner as an idle one.
        tagging = tag_rest(draw.data, seconds=3600, progress=False)
        found.append(draw.score(draw.column(tagging, "score")))
        print(f"{name}, draw {seed}: {found[-1]:.3f} by {tagging.suggestions.winner.name}")
    print(f"{name}: macro average precision {np.mean(found):.3f}")
    return bool(np.mean(found) >= LEAST_SCORES[name])


def seconds(name: str, options: Namespace) -> bool:
    """From a loaded table to a saved workbook, with no text encoded before."""
    draw = drawn(*real_set(name, options), seed=0)
    forget_vectors()
    wall, processor = time.perf_counter(), time.process_time()
    tagging = tag_rest(draw.data, progress=False)
    tagged = time.perf_counter() - wall
    tagging.to_bytes(".xlsx")
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"{name}: tagged in {tagged:.1f} s, saved by {wall:.1f} s ({processor:.1f} CPU s)")
    return wall <= MOST_SECONDS


def promises(name: str, options: Namespace) -> bool:
    """The first draw has a race, and the others fit its winner."""
    texts, labels = real_set(name, options)
    read_once(name, texts, options)
    runners, promised, counted = None, [], []
    for seed in range(options.draws):
        draw = drawn(texts, labels, seed)
        sheet = Sheet(draw.data)
        tagged = sheet.to_learn_from(Edits())
        winner = learning.race(tagged, runners or learning.entrants(tagged, {}), 3600, 0, no_report)
        runners = [[winner.recipe]]
        tagging = Tagging(learning.suggest(sheet, Edits(), winner), Edits(), 0.9)
        if not tagging.needs_random_rows:
            promised += promise_lines(draw, tagging)
            counted.append(count_lines(draw, tagging))
    lines = pd.DataFrame(promised, columns=["precision", "made", "broken", "sure"])
    table, counts = lines.groupby("precision").sum(), pd.concat(counted)
    table["sure"] = (table["sure"] / table["made"]).round()
    held, ratio = counts["held"].mean(), counts["width"].mean() / counts["alone"].mean()
    rare = counts.loc[counts["is_rare"], "held"].mean()
    print(f"{name}, by {winner.name}: {len(counted)} of {options.draws} samples pass\n{table}")
    print(f"Intervals hold {held:.3f}, of rare labels {rare:.3f}; width {ratio:.2f} of Wilson's")
    is_kept = table["broken"].max() <= MOST_BROKEN * options.draws
    return bool(is_kept and min(held, rare) >= LEAST_COVERAGE and ratio <= 1)


def promise_lines(draw: Draw, tagging: Tagging) -> list[tuple[float, bool, bool, int]]:
    truth, lines = draw.truth.to_numpy()[draw.is_hidden], []
    for precision in PRECISIONS:
        is_sure = draw.column(Tagging(tagging.suggestions, Edits(), precision), "sure") == 1
        n_sure = is_sure.sum()
        lines.append((precision, n_sure > 0, truth[is_sure].sum() < precision * n_sure, n_sure))
    return lines


def count_lines(draw: Draw, tagging: Tagging) -> pd.DataFrame:
    """``alone`` is the width of Wilson's interval from the tagged rows, in a table this long."""
    counts, true = tagging.counts().set_index("label"), draw.truth.sum()
    tagged = draw.truth[~draw.is_hidden].sum()
    ends = [binomtest(n, N_TAGGED).proportion_ci(method="wilson") for n in tagged.tolist()]
    scale = N_ROWS * np.sqrt(1 - N_TAGGED / N_ROWS)
    return counts.assign(
        held=(counts["low"] <= true) & (true <= counts["high"]),
        is_rare=true < RARE * N_ROWS,
        width=counts["high"] - counts["low"],
        alone=pd.Series([scale * (end.high - end.low) for end in ends], tagged.index),
    )


def sorted_sheets(name: str, options: Namespace) -> bool:
    """The top of a sheet is tagged. It should be refused unless the sheet is shuffled."""
    draw = drawn(*real_set(name, options), seed=0)
    texts, labels = draw.data.table["text"].to_numpy(object), draw.truth

    def is_refused(key: np.ndarray) -> bool:
        order = np.argsort(key, kind="stable")
        top = hidden(texts[order], labels.iloc[order], np.arange(N_ROWS) >= N_TAGGED)
        return bool(Sheet(top.data).telling_column)

    common = labels.columns[labels.mean() >= RARE]
    keys = {
        "text, or its length": [texts, np.array([*map(len, texts)])],
        "a label that is not rare": [-labels[label].to_numpy() for label in common],
        "chance": [np.random.default_rng(seed).random(N_ROWS) for seed in range(options.draws)],
    }
    refused = {kind: [*map(is_refused, own)] for kind, own in keys.items()}
    for kind, own in refused.items():
        print(f"{name}, sorted by {kind}: {sum(own)} of {len(own)} refused")
    false_alarms = sum(refused.pop("chance"))
    return false_alarms <= 0.05 * options.draws and all(map(all, refused.values()))


def setfit(name: str, options: Namespace) -> bool:
    """On the first draw of ``scores``."""
    draw = drawn(*real_set(name, options), seed=0)
    texts, script = (
        draw.data.table["text"].to_numpy(str),
        Path(__file__).with_name("setfit_scores.py"),
    )
    with TemporaryDirectory() as scratch:
        given, result = Path(scratch, "given.npz"), Path(scratch, "result.npz")
        np.savez(given, tagged=texts[~draw.is_hidden], Y=draw.data.Y, rest=texts[draw.is_hidden])
        command = [options.setfit_python, "-I", script, given, result, str(options.steps)]
        subprocess.run(command, check=True, cwd=scratch)
        with np.load(result) as found:
            score, (wall, processor) = draw.score(found["scores"]), found["seconds"]
    print(
        f"{name}, SetFit, {options.steps} steps: {score:.3f}, {wall:.0f} s ({processor:.0f} CPU s)"
    )
    return True


PARTS = {
    "scores": scores,
    "time": seconds,
    "promises": promises,
    "sorted": sorted_sheets,
    "setfit": setfit,
}


def main() -> bool:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["scores", "time", "promises", "sorted"])
    parser.add_argument("--sets", nargs="+", default=["goemotions", "anes", "annif"])
    parser.add_argument("--draws", type=int, default=50)
    parser.add_argument("--vectors", type=Path, help="a folder that keeps the texts' vectors")
    parser.add_argument("--setfit-python")
    parser.add_argument("--steps", type=int, default=100, help="SetFit's, of 16 pairs each")
    options = parser.parse_args()
    options.field = (
        Path(os.environ.get("MLCORE_DATA", "data")).expanduser().resolve().parent / "field"
    )
    if not options.field.is_dir():
        sys.exit(__doc__)
    met = [PARTS[part](name, options) for part in options.parts for name in options.sets]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
