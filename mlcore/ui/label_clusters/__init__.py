"""The views of LC-RAKEL, for its page and its lesson."""
