"""Balanced k-means over labels, and the CF-Tree over rows."""
