"""The course as values, with no Streamlit. The page /learn and the exported file both show it."""
