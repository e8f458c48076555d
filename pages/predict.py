"""The data set's model: the race that finds it, its errors and reasons, and new rows to label."""

from mlcore.ui.predict.errors import show_errors
from mlcore.ui.predict.model import current_winner, race_controls, show_best, take_away
from mlcore.ui.predict.new_rows import show_new_rows
from mlcore.ui.predict.why import show_why
from mlcore.ui.shell import page, widgets

VIEWS = {
    "best": ("Best model", "Which model is best for this data?", show_best),
    "errors": ("Errors", "Where does the model go wrong?", show_errors),
    "why": ("Why", "Why this label?", show_why),
    "new-rows": ("New rows", "Which labels do new rows get?", show_new_rows),
}

_, question, show = VIEWS[widgets.read_choice("view", list(VIEWS), "best")]
page.question(question)
view = page.views({name: title for name, (title, _, _) in VIEWS.items()})
with page.stage():
    winner = current_winner()
    if winner:
        show(winner)
with page.beside():
    if winner:
        take_away(winner, leads_on=view != "new-rows")
    if view == "best" or not winner:
        race_controls(has_winner=winner is not None)
