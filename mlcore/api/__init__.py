"""The front door: the functions that a notebook calls, and the results that they give."""
