"""Encoders, which are fitted on training rows alone."""
