"""The current model at work: its errors and reasons, new rows, and the model to take away."""

from mlcore.ui.predict.curves import show_curves
from mlcore.ui.predict.errors import show_labels, show_mix_ups
from mlcore.ui.predict.model import held_out_fit, model_controls
from mlcore.ui.predict.new_rows import show_new_rows
from mlcore.ui.predict.rows import show_held_out, show_worst, view_button
from mlcore.ui.predict.saving import show_saving
from mlcore.ui.predict.suspects import show_suspects
from mlcore.ui.predict.why import asks_about_new_rows, show_why
from mlcore.ui.shell import elements, page, widgets

FRONT = {"labels": "Errors", "why": "Why", "new-rows": "New rows", "save": "Save"}
MORE = {
    "suspects": "Suspect labels",
    "held-out": "Held-out rows",
    "worst": "Worst rows",
    "mix-ups": "Mix-ups",
    "curves": "Curves",
}
HELD_OUT = {
    "labels": show_labels,
    "held-out": show_held_out,
    "worst": show_worst,
    "mix-ups": show_mix_ups,
    "curves": show_curves,
}
QUESTIONS = {
    "why": "Why this label?",
    "suspects": "Which of my labels are wrong?",
    "new-rows": "Which labels do new rows get?",
    "save": "How do you take the model away?",
}

asked = widgets.read_choice("view", list(QUESTIONS), "")
page.question(QUESTIONS.get(asked, "Where does the model go wrong?"))
view = page.views(FRONT, MORE)
figure, controls = page.figure_and_controls()
if view == "suspects":
    show_suspects(figure, controls)
else:
    with controls:
        is_new = view == "why" and asks_about_new_rows()
        trial = model_controls(is_scored=view in [*HELD_OUT, "why"] and not is_new)
        if view == "labels":
            page.try_this("Click a label, to see what another threshold would do for it.")
        if view in ("labels", "why"):
            view_button("Which labels are wrong?", {"view": "suspects"})
    with figure:
        if view == "why":
            show_why(trial, is_new=is_new)
        elif view == "new-rows":
            show_new_rows(trial)
        elif view == "save":
            show_saving(trial)
        elif fit := held_out_fit(trial):
            HELD_OUT[view](fit)
            elements.notes(fit.pipeline.notes)
