"""A student's downloaded answers. Version 2 adds the columns ``name`` and ``format``."""


def upgraded(row: dict[str, str]) -> dict[str, str]:
    """One row of the file, by its columns' names."""
    if "format" in row:
        return row
    return row | {"name": "", "format": "2"}
