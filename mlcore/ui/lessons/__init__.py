"""The six lessons of the Learn page."""
