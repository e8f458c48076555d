import pytest

from mlcore import load_dataset, train_model
from tests.models.walks import LABELS, walks, written


@pytest.fixture(scope="session")
def training_file(tmp_path_factory):
    return written(walks(), tmp_path_factory.mktemp("walks") / "walks.csv")


@pytest.fixture(scope="session")
def new_file(training_file):
    return written(walks(15, seed=1).drop(columns=LABELS), training_file.with_name("new.csv"))


@pytest.fixture(scope="session")
def data(training_file):
    return load_dataset(training_file, LABELS)


@pytest.fixture(scope="session")
def model(data):
    return train_model(data, "llsf", threshold_rule="fixed")
