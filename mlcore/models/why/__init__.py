"""Why a row got its score for a label."""
