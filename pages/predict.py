"""The current model at work: its errors on held-out rows, new rows, and the model to take away."""

from mlcore.ui.predict.held_out import show_held_out
from mlcore.ui.predict.labels import show_curves, show_labels, show_mix_ups
from mlcore.ui.predict.new_rows import show_new_rows
from mlcore.ui.predict.panel import model_controls
from mlcore.ui.predict.saving import show_saving
from mlcore.ui.predict.worst import show_worst
from mlcore.ui.shell import elements, results, widgets

HELD_OUT = {
    "held-out": ("Held-out rows", show_held_out),
    "labels": ("Per label", show_labels),
    "curves": ("Curves", show_curves),
    "mix-ups": ("Mix-ups", show_mix_ups),
    "worst": ("Worst rows", show_worst),
}
IN_USE = {"new-rows": ("New rows", show_new_rows), "save": ("Save the model", show_saving)}

elements.heading("Predict", "See where the model errs, label new rows, and take the model away.")
trial = model_controls()

titles = {name: title for name, (title, _) in (HELD_OUT | IN_USE).items()}
view = widgets.segments("View", "view", titles, label_visibility="collapsed")
if view in IN_USE:
    IN_USE[view][1](trial)
elif fit := results.fitted("held-out", trial):
    HELD_OUT[view][1](fit)
    elements.notes(getattr(fit.model, "notes_", []))
