"""The home page: one photo, many labels."""
