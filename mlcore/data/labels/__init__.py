"""Where a sheet has its labels, and what they mean."""
