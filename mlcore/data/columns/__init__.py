"""What a table's columns are: their types, their roles, and the labels."""
