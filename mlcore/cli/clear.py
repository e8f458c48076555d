"""``mlcore clear``: delete every visitor's stored results. Uploads and downloads stay."""

from argparse import ArgumentParser, Namespace

from mlcore.api.running import clear_results


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def run(options: Namespace) -> int:
    print(f"Cleared {clear_results()}.")
    return 0
