"""The best model in the time given (docs/explanation/best-model.md)."""
