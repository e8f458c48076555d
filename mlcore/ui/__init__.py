"""Each page's views, and the shell around them: the only part that imports Streamlit."""
