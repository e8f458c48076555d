"""The plain methods that the others must beat."""
