import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mlcore.lessons.toy_photos import toy_photos


@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
def test_label_correlation_is_that_of_two_halved_normal_variables(correlation):
    Y = toy_photos(correlation=correlation, n_rows=20_000).Y
    phi = np.corrcoef(Y.T)[np.triu_indices(6, k=1)]
    assert phi == pytest.approx(2 / np.pi * np.arcsin(correlation), abs=0.03)


def test_imbalance_is_the_commonest_label_over_the_rarest():
    counts = toy_photos(imbalance=10, correlation=0.4).Y.sum(axis=0)
    assert (counts[0], counts[-1]) == (150, 15)
    assert toy_photos(imbalance=1000, n_rows=10).Y.sum(axis=0).min() == 1


def test_noise_hides_the_labels_without_changing_them():
    clean, blurred, lost = (toy_photos(noise=noise, n_rows=2000) for noise in (0, 0.5, 1))
    assert (clean.Y == lost.Y).all()
    assert roc_auc_score(clean.Y, clean.X) == 1
    assert 0.7 < roc_auc_score(blurred.Y, blurred.X) < 0.9
    assert roc_auc_score(lost.Y, lost.X) == pytest.approx(0.5, abs=0.03)
