"""One photo, many labels; and where to start."""

import streamlit as st

from mlcore.ui.home import cards, picture
from mlcore.ui.shell import page, server, sources

what = picture.noun(sources.current_data())
lead = (
    f"A {what} can have many labels at once. Multi-label learning gives each label a score, "
    "and keeps those that pass a threshold."
)
page.question(f"Which labels belong to this {what}?")
page.next_page(None)

ready = server.engine_loaded.is_set()
with st.container(key="playground", gap="xsmall"):
    if ready:
        from mlcore.ui.home.playground import show_playground

        show_playground(lead)
    else:
        page.answer("A model is warming up…", lead)
        st.skeleton(height=400)
cards.show_starts()
cards.show_cards()

# A cold server has now shown all that needs no model.
if not ready:
    server.load_engine()
    if server.engine_loaded.is_set():
        st.rerun()
