"""Write photos.arff and photos.xml: generated data, in which no photo is real.

Each row draws a setting, then the labels that are likely there. Every feature is a noisy sum of
the labels that would show in such a measurement, so that several labels explain the same feature.
"""

from pathlib import Path

import numpy as np

from mlcore.data.dataset import Dataset
from mlcore.data.saving import mulan_arff, mulan_xml

N_ROWS = 400
SEED = 0
NOISE = 0.42

# How common each setting is.
SETTINGS = {"coast": 0.34, "highlands": 0.33, "town": 0.33}
# A label's chance on the coast, in the highlands and in town, and how earlier labels multiply it.
LABELS: dict[str, tuple[tuple[float, float, float], dict[str, float]]] = {
    "sea": ((0.88, 0.02, 0.08), {}),
    "beach": ((0.15, 0.0, 0.01), {"sea": 4.5}),
    "boat": ((0.1, 0.02, 0.04), {"sea": 4.5, "beach": 0.6}),
    "sunset": ((0.36, 0.13, 0.08), {}),
    "mountain": ((0.08, 0.85, 0.03), {}),
    "snow": ((0.0, 0.12, 0.04), {"mountain": 4.5}),
    "forest": ((0.05, 0.6, 0.07), {"snow": 0.6}),
    "city": ((0.06, 0.02, 0.88), {}),
    "traffic": ((0.01, 0.01, 0.12), {"city": 5.0}),
    "night": ((0.05, 0.05, 0.2), {"city": 2.2, "sunset": 0.0}),
    "people": ((0.2, 0.14, 0.5), {"beach": 3.0, "night": 0.7}),
    "fireworks": ((0.01, 0.0, 0.01), {"night": 18.0}),
}
# What each label adds to a measurement, before the noise.
FEATURES: dict[str, dict[str, float]] = {
    "brightness": {"snow": 0.7, "beach": 0.5, "night": -1.3, "sunset": -0.4, "forest": -0.3},
    "contrast": {"night": 0.6, "fireworks": 0.9, "sunset": 0.5, "snow": 0.4},
    "colourfulness": {"sunset": 0.7, "fireworks": 1.3, "people": 0.3, "snow": -0.6},
    "blue": {"sea": 1.0, "mountain": 0.3, "sunset": -0.4, "night": -0.4},
    "green": {"forest": 1.2, "mountain": 0.2, "snow": -0.3, "city": -0.3},
    "orange": {"sunset": 1.3, "beach": 0.3, "fireworks": 0.6, "traffic": 0.2},
    "white": {"snow": 1.3, "boat": 0.5, "sea": 0.2},
    "grey": {"city": 0.8, "mountain": 0.5, "traffic": 0.4},
    "sand colour": {"beach": 1.1, "people": 0.2, "sunset": 0.2},
    "skin tones": {"people": 1.1, "beach": 0.3},
    "open sky": {"sea": 0.6, "sunset": 0.5, "mountain": 0.4, "forest": -0.5, "city": -0.4},
    "flat horizon": {"sea": 1.0, "beach": 0.3, "mountain": -0.6},
    "jagged skyline": {"mountain": 1.1, "city": 0.5, "forest": 0.2},
    "upright lines": {"city": 1.0, "boat": 0.7, "forest": 0.4, "people": 0.2},
    "fine texture": {"forest": 0.9, "city": 0.3, "snow": -0.4, "sea": -0.3},
    "points of light": {"night": 0.9, "fireworks": 1.2, "traffic": 0.5},
    "reflections": {"sea": 0.5, "boat": 0.7, "traffic": 0.3, "snow": 0.2},
    "motion blur": {"traffic": 1.0, "people": 0.3, "fireworks": 0.5, "night": 0.2},
    "small objects": {"boat": 0.7, "people": 0.6, "traffic": 0.6},
    # Pure noise, which a good method should learn to leave alone.
    "camera tilt": {},
}


def make_photos() -> Dataset:
    random = np.random.default_rng(SEED)
    setting = random.choice(len(SETTINGS), size=N_ROWS, p=list(SETTINGS.values()))
    drawn: dict[str, np.ndarray] = {}
    for label, (chances, factors) in LABELS.items():
        chance = np.array(chances)[setting]
        for other, factor in factors.items():
            chance = np.where(drawn[other], chance * factor, chance)
        drawn[label] = random.random(N_ROWS) < chance
    Y = np.column_stack(list(drawn.values())).astype(np.int64)
    effects = np.array([[adds.get(label, 0) for adds in FEATURES.values()] for label in LABELS])
    signal = Y @ effects + random.normal(scale=NOISE, size=(N_ROWS, len(FEATURES)))
    X = np.round(100 / (1 + np.exp(0.5 - signal)), 1)
    return Dataset("photos (generated)", X, Y, list(FEATURES), list(LABELS))


if __name__ == "__main__":
    photos = make_photos()
    Path(__file__).with_name("photos.arff").write_bytes(mulan_arff(photos))
    Path(__file__).with_name("photos.xml").write_bytes(mulan_xml(photos))
