"""Methods side by side: a scoreboard, significance tests and the files for a paper."""

import streamlit as st

from mlcore.ui.compare import dependence, exhibits, folder, own, papers, views
from mlcore.ui.shell import page, widgets

STUDIES = {
    "own": "Your choice of methods",
    "dependence": "Label dependence",
    "lc-rakel": "LC-RAKEL's paper",
    "mll-bct": "MLL-BCT's paper",
    "ablation": "MLL-BCT, part by part",
    "sensitivity": "MLL-BCT's settings",
    "folder": "A saved run",
}

has_views = widgets.read_choice("study", list(STUDIES), "own") != "dependence"
page.question("Which method is best here?" if has_views else dependence.QUESTION)
view = page.views(views.VIEWS) if has_views else ""
st.html(exhibits.STYLE)
figure = page.stage()
with page.beside():
    study = widgets.select("Compare", "study", STUDIES)
# Progress comes and goes in a place of its own, so that the results below keep theirs.
with figure.container(key="compare-progress"):
    if study == "own":
        shown = own.show()
    elif study == "dependence":
        shown = None
        dependence.show()
    elif study == "folder":
        shown = folder.show()
    else:
        shown = papers.show(study)
if shown:
    views.show(view, shown, figure)
