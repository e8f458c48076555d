"""Bring a data set, and see what its labels and columns are like."""

from mlcore.data.errors import DatasetError
from mlcore.ui.data import benchmarks, choices, overview, uploading
from mlcore.ui.shell import state

if waiting := uploading.waiting_upload():
    choices.ask_about(waiting)
else:
    try:
        data = state.current_data()
    except DatasetError as error:
        overview.show_unreadable(error)
    else:
        overview.show_data(data)
    benchmarks.offer_catalogue()
