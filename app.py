"""Multi-Label Lab. Start it with ``streamlit run app.py``."""

import streamlit as st

from mlcore.ui import script
from mlcore.ui.shell import navigation, server, startup

app = st.App(
    # Streamlit 1.68 takes only a file, not a function.
    script.__file__,
    lifespan=startup.lifespan,
    middleware=server.MIDDLEWARE,
    on_script_error=navigation.show_error,
)
