"""A quick model of the current data, to play with. Importing this loads the methods."""

import numpy as np
import streamlit as st

from mlcore.api.plans import Trial
from mlcore.evaluation.splits import Protocol
from mlcore.lessons.rows import varied_rows
from mlcore.methods.registry import METHODS
from mlcore.ui.home import picture
from mlcore.ui.shell import address, elements, page, results, sources, state, widgets
from mlcore.wording import counted

# A forest's scores run from 0 to 1 on any data, and with these it is fitted in about a second.
METHOD, SETTING, MOST_ROWS = "extra-trees", {"n_trees": 50, "min_samples_leaf": 2}, 1000


def show_playground(lead: str) -> None:
    data = sources.load(state.current_source(), min(state.current_sample() or MOST_ROWS, MOST_ROWS))
    seed, what = state.current_seed(), picture.noun(data)
    split = Protocol("folds", min(5, max(data.n_rows, 2))).splits(data, seed)[0]
    fit = results.fitted("home", Trial(data, METHODS[METHOD], SETTING, split, seed))
    if fit is None:
        page.answer(f"The model is still learning from the other {what}s.", lead)
        return
    places = varied_rows(fit.truth)
    chosen = widgets.read_number("example", 1, 1, len(places)) - 1
    threshold = round(widgets.read_number("threshold", 0.5, 0, 1), 2)
    outcomes = picture.outcomes(fit.truth, fit.scores, threshold)
    place = places[chosen]
    page.answer(picture.headline(outcomes[place], what), lead)
    elements.drawing(
        picture.playground(data, split.test[places].tolist(), chosen, fit.scores[place], threshold),
        key="playground",
        alt=f"One held-out {what}, the model's score for each label, and the threshold",
        data={
            "label": np.array(data.label_names),
            "true": fit.truth[place],
            "score": fit.scores[place],
            "outcome": outcomes[place],
        },
        title="Scores",
        on_pick=lambda value: address.write({"example": int(value) + 1}),
        on_slide=lambda value: address.write({"threshold": value}),
    )
    st.markdown(
        f"The model learned from {counted(len(split.train), what)}. On "
        f"{counted(len(split.test), f'new {what}')}, this threshold gives "
        f"**{picture.tally(outcomes)}**. A false alarm is a wrong yes."
    )
