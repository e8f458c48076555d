"""Files as tables: one reader for each format."""
