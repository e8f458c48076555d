"""Multi-Label Lab. Start it with ``streamlit run app.py``."""

import inspect

import streamlit as st

from mlcore.ui.script import main
from mlcore.ui.shell import navigation, server, startup

app = st.App(
    # Streamlit 1.68 takes only a file, not a function.
    inspect.getfile(main),
    lifespan=startup.lifespan,
    middleware=server.MIDDLEWARE,
    on_script_error=navigation.show_error,
)
