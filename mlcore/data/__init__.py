"""Data sets: reading, describing, saving and finding them."""
