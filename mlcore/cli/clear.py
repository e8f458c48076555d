"""``mlcore clear``: delete every visitor's stored results. Uploads and downloads stay."""

from argparse import ArgumentParser, Namespace

from mlcore.engine.store import ResultStore


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def run(options: Namespace) -> int:
    # The file goes as a whole, so this also mends a store that cannot be opened.
    path = ResultStore().path
    for file in (path, path.with_name(f"{path.name}-journal")):
        file.unlink(missing_ok=True)
    print(f"Cleared {path}.")
    return 0
