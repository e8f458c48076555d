"""Where the app's own files and the user's stored files are."""

import os
from functools import cache
from pathlib import Path

from platformdirs import user_data_path


@cache
def app_root() -> Path:
    """The folder with ``app.py``, ``pages`` and ``sample_data``: in the wheel, or the checkout."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def home() -> Path:
    """The folder for uploads, downloads and results. It may not exist yet."""
    chosen = os.environ.get("MLCORE_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("mlcore", appauthor=False)
