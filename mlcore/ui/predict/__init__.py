"""The views of the Model page."""
