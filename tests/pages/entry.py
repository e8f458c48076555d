"""AppTest draws nothing of an ``st.App``, so this runs the app's function as a plain script."""

import streamlit as st

from mlcore.ui.shell import navigation
from mlcore.ui.shell.server import visitor

# The driver waits for this visitor's jobs.
st.session_state["_owner"] = visitor()
navigation.run()
