"""Training, saving and loading a model, and labelling new rows with it."""
