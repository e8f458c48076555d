"""A quick method that records its fits, and fails or waits on request."""

import time

import numpy as np

from mlcore.methods.base import Cutoff, MultiLabelEstimator
from mlcore.methods.registry import Method, Parameter, Span
from mlcore.parallel import stop_if_cancelled

FITS = []
FAILS, ENDLESS = 13, 99


class Probe(MultiLabelEstimator):
    def __init__(self, *, level=1, pause=0.0, threshold=0.5):
        self.level, self.pause, self.threshold = level, pause, threshold

    @property
    def cutoff(self):
        return Cutoff(self.threshold)

    def fit(self, X, Y):
        FITS.append(self.level)
        if self.level == FAILS:
            raise ValueError("unlucky")
        time.sleep(self.pause)
        while self.level == ENDLESS:
            stop_if_cancelled()
            time.sleep(0.01)
        self.weights_ = np.linalg.solve(X.T @ X + self.level * np.eye(X.shape[1]), X.T @ Y)
        self.notes_ = [f"level {self.level}"]
        return self

    def decision_function(self, X):
        return X @ self.weights_


PROBE = Method(
    "probe",
    "Probe",
    "Ridge regression.",
    Probe,
    (Parameter("level", "Level", "The penalty.", 1, Span(1, 99)),),
)
