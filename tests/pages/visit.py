"""The app without a browser."""

from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from streamlit.testing.v1 import AppTest

ENTRY = Path(__file__).with_name("entry.py")


def visit(address):
    """The page at an address such as ``/tune?view=heatmap``, after its first run."""
    url = urlsplit(address)
    # AppTest learns the pages' addresses from a first run.
    app = AppTest.from_file(ENTRY, default_timeout=60).run()
    app.switch_page(f"../../pages/{url.path.strip('/').replace('-', '_') or 'home'}.py")
    app.query_params.update(parse_qsl(url.query))
    # A new visit, in which the address is read.
    del app.session_state["_page"]
    return app.run()
