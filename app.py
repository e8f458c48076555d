"""Multi-Label Lab. Start it with ``streamlit run app.py``."""

import streamlit as st

from mlcore.ui.shell import navigation, plotly_view, server


def main() -> None:
    navigation.run()


# With a plain script, a cold server would run a linked page alone, without the shell.
app = st.App(
    main,
    lifespan=server.lifespan,
    routes=plotly_view.ROUTES,
    middleware=server.MIDDLEWARE,
    on_script_error=navigation.show_error,
)
