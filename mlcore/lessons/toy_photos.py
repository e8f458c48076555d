"""The generated photos that the lessons use as examples."""

from functools import lru_cache

import numpy as np

from mlcore.data.dataset import Dataset

# Each label, and the one feature that is a clue to it.
CLUES = {
    "sea": "blue",
    "beach": "sand colour",
    "sun": "brightness",
    "palm": "green",
    "boat": "straight edges",
    "swimmer": "skin tone",
    "gull": "white specks",
    "kite": "bright patches",
}


@lru_cache(maxsize=32)
def toy_photos(
    *,
    correlation: float = 0.0,
    imbalance: float = 1.0,
    noise: float = 0.0,
    n_rows: int = 300,
    n_labels: int = 6,
    seed: int = 0,
) -> Dataset:
    """A label is on where its hidden strength is among the highest.

    One seed gives the same random draws at every setting, so a slider changes only its own effect.

    Parameters
    ----------
    correlation : the share of every strength that comes from one common cause. No feature records
        that cause, so the labels depend on each other even when the features are known.
    imbalance : the first label is on in half of the rows, and the last this many times less often.
    noise : the share of each feature's variance that is unrelated to its label.
    """
    random = np.random.RandomState(seed)
    common = random.standard_normal((n_rows, 1))
    own, blur = random.standard_normal((2, n_rows, len(CLUES)))[..., :n_labels]
    strength = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own
    n_positive = np.maximum(np.round(n_rows * np.geomspace(0.5, 0.5 / imbalance, n_labels)), 1)
    rank = np.argsort(np.argsort(-strength, axis=0), axis=0)
    return Dataset(
        name="toy photos (generated)",
        X=np.sqrt(1 - noise) * own + np.sqrt(noise) * blur,
        Y=(rank < n_positive).astype(np.int64),
        feature_names=list(CLUES.values())[:n_labels],
        label_names=list(CLUES)[:n_labels],
    )
