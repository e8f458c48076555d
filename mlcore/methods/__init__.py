"""The estimators, one to a file, and their registry."""
