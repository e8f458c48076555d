"""Results as tables, figures and sentences, and the files that a paper needs."""
