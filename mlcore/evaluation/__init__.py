"""Metrics, splits, thresholds and significance tests."""
