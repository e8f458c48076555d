"""``mlcore clear``: delete every visitor's stored results. Uploads and downloads stay."""

from argparse import ArgumentParser, Namespace

from mlcore.engine.store import ResultStore
from mlcore.engine.store_file import delete_store


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def run(options: Namespace) -> int:
    # The file goes as a whole, so this also mends a store that cannot be opened.
    path = ResultStore().path
    delete_store(path)
    print(f"Cleared {path}.")
    return 0
