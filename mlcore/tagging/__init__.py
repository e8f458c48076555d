"""Finishing a partly tagged table: which tags are sure, honest counts, and what to tag next."""
