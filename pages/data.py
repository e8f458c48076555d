"""Bring a data set, and see what its labels and columns are like."""

from mlcore.data.errors import DatasetError
from mlcore.ui.data import benchmarks, overview, questions, uploading
from mlcore.ui.shell import state

uploading.show_deleted()
if not questions.ask():
    try:
        data = state.current_data()
    except DatasetError as error:
        overview.show_unreadable(error)
    else:
        overview.show_data(data)
    benchmarks.offer_catalogue()
