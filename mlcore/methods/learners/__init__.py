"""The single-label learners that the methods are built from."""
