"""Tidy table in, Plotly figure out."""
