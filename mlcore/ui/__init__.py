"""Widgets and state shared by the pages: the only part that imports Streamlit."""
