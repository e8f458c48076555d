"""LC-RAKEL, RAkEL and label powerset."""
