"""Bring a data set, and see what its labels are like."""

from mlcore.ui.data import benchmarks, choices, overview, uploading
from mlcore.ui.data.label_views import label_views
from mlcore.ui.shell import state
from mlcore.ui.shell.elements import heading, notes

heading("Data", "Bring your own files, or pick a set in the sidebar. Every page uses the same one.")
uploading.uploader()
choices.ask_about_waiting_upload()
benchmarks.offer_catalogue()

data = state.current_data()
overview.figures(data)
notes(data.notes)
if upload := uploading.current_upload():
    choices.offer_changes(upload, data)
label_views(data)
overview.first_rows(data)
overview.downloads(data)
