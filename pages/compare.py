"""Methods side by side: tables, significance tests and the files for a paper."""

from mlcore.ui.compare import folder, own, papers, views
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import heading
from mlcore.ui.shell.glossary import explain

STUDIES = {
    "own": "Your comparison",
    "lc-rakel": "LC-RAKEL paper",
    "mll-bct": "MLL-BCT paper",
    "ablation": "Its ablation",
    "sensitivity": "Its sensitivity study",
    "folder": "Open a run",
}

heading("Compare", "Rank methods on the same splits, test the differences, and export the tables.")
study = widgets.segments(
    "Experiment", "study", STUDIES, label_visibility="collapsed", help=explain("Preset")
)
if study == "own":
    shown = own.show()
elif study == "folder":
    shown = folder.show()
else:
    shown = papers.show(study)
if shown:
    views.show(shown)
