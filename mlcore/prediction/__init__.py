"""Fitted models in use: diagnosis, saving and new rows."""
