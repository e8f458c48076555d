"""``mlcore app``: the same app as ``streamlit run app.py``, from an installed package."""

import sys
from collections.abc import Sequence

from streamlit.web import cli

from mlcore.locations import app_root


def launch(options: Sequence[str]) -> int:
    sys.argv = ["streamlit", "run", str(app_root() / "app.py"), *options]
    return cli.main(prog_name="streamlit")
