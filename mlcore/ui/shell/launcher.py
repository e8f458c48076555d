"""``mlcore app``: the same app as ``streamlit run app.py``, from an installed package."""

import runpy
import sys
from collections.abc import Sequence

from mlcore.locations import app_root


def launch(options: Sequence[str]) -> int:
    sys.argv = ["streamlit", "run", str(app_root() / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")
    return 0
