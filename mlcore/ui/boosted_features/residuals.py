"""The residuals shrinking as trees are added."""

import numpy as np
import streamlit as st

from mlcore.data.errors import counted
from mlcore.ui.boosted_features.part_figures import residual_figure
from mlcore.ui.boosted_features.sequence_figures import loss_figure
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.shell.elements import chart, notes
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.stepper import stepper


def show_residuals(study: LabelStudy) -> None:
    last = study.n_trees
    added = stepper("Trees added", "added", 0, last, min(5, last), explain("Trees added"))
    residuals, rows = study.residuals(added), study.drawn_rows
    rows = rows.assign(residual=residuals[rows["row"].to_numpy()])
    sizes = {part: float(np.abs(residuals[some]).mean()) for part, some in study.parts.items()}
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            residual_figure(rows, sizes),
            f"Each mark is a row's truth minus its probability after {counted(added, 'tree')}. "
            "The next tree is fitted to the training rows' marks, and pulls them towards 0.",
            key="residuals",
            data=rows,
        )
    with right:
        chart(
            loss_figure(study.losses, added),
            "Each tree helps the training rows. Once the dashed line stops falling, more trees "
            "only learn those rows by heart.",
            key="losses",
            data=study.losses.reset_index(),
        )
    note_thinning(study)


def note_thinning(study: LabelStudy) -> None:
    if len(study.drawn_rows) < study.data.n_rows:
        notes(
            [
                f"{len(study.drawn_rows):,} of {study.data.n_rows:,} rows are drawn, so that the "
                "rarer class stays in view. The figures count all rows."
            ]
        )
