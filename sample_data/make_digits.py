"""Write digits.arff and digits.xml: scikit-learn's handwritten digits, labelled by their traits."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

from mlcore.data.dataset import Dataset
from mlcore.data.saving import mulan_arff, mulan_xml

LABELS = {
    "even": [0, 2, 4, 6, 8],
    "prime": [2, 3, 5, 7],
    "five or more": [5, 6, 7, 8, 9],
    "multiple of three": [0, 3, 6, 9],
    "square": [0, 1, 4, 9],
    "has a loop": [0, 6, 8, 9],
    "only straight strokes": [1, 4, 7],
}


def make_digits() -> Dataset:
    pixels, digit = load_digits(return_X_y=True)
    Y = np.column_stack([np.isin(digit, members) for members in LABELS.values()]).astype(np.int64)
    names = [f"row {row} column {column}" for row in range(1, 9) for column in range(1, 9)]
    return Dataset("digits", pixels, Y, names, list(LABELS))


if __name__ == "__main__":
    digits = make_digits()
    Path(__file__).with_name("digits.arff").write_bytes(mulan_arff(digits))
    Path(__file__).with_name("digits.xml").write_bytes(mulan_xml(digits))
