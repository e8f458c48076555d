"""From recipes to stored scores: units of work, the runner and its backends."""
