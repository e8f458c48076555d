"""One photo, many labels; and where to start."""

import streamlit as st

from mlcore.ui.home import cards, picture
from mlcore.ui.shell import page, sources, startup

what = picture.noun(sources.current_data())
lead = (
    f"A {what} can have many labels at once. The model gives each label a score, and says yes "
    "if the score is above a threshold."
)
page.question(f"Which labels belong to this {what}?")
page.next_page(None)

ready = startup.engine_loaded.is_set()
with st.container(key="playground", gap="xsmall"):
    if ready:
        from mlcore.ui.home.playground import show_playground

        show_playground(lead)
    else:
        page.answer("The model is starting…", lead)
        st.skeleton(height=400)
cards.show_starts()
cards.show_cards()

# A cold server has now shown all that needs no model.
if not ready:
    startup.load_engine()
    if startup.engine_loaded.is_set():
        st.rerun()
