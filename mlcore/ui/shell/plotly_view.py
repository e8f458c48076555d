"""A Plotly figure that changes in place.

``st.plotly_chart`` throws a changed chart away, builds it anew and then draws it a second time.
This component hands the new figure to the chart that is there. Its plotly.js is the copy inside the
``plotly`` package, so it needs no network.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import plotly
import plotly.graph_objects as go
import plotly.io
import streamlit as st
from plotly.offline import get_plotlyjs
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mlcore.plots.style import Sketch
from mlcore.ui.shell.drawing_view import reported

# The browser makes a template from its theme. One here would be copied into every figure.
plotly.io.templates.default = None
# Relative, so that it holds under any base path.
_LIBRARY = f"plotly-{plotly.__version__}.min.js"


def show(
    figure: go.Figure | Sketch,
    name: str,
    alt: str,
    on_click: Callable[[dict[str, Any]], None] | None,
) -> None:
    """``on_click`` gets the point's ``x``, ``y`` and any ``customdata``."""
    key = f"chart-{name}"

    def clicked() -> None:
        if on_click and (point := reported(key, "click")):
            on_click(point)

    sketch = figure.to_dict() if isinstance(figure, go.Figure) else figure
    data = {
        "figure": plotly.io.json.to_json_plotly(sketch),
        "alt": alt,
        "clickable": on_click is not None,
        "library": _LIBRARY,
    }
    _component()(key=key, data=data, height=sketch["layout"]["height"], on_click_change=clicked)


def save_button(label: str, name: str) -> None:
    """A button on which the browser saves that chart as SVG."""
    st.button(label, f"save-chart-{name}", icon=":material/download:")


@cache
def _component() -> Callable[..., object]:
    # Registered on first use, as the server does not exist yet when this module is imported.
    script = files("mlcore.ui.shell").joinpath("plotly_view.js").read_text("utf-8")
    return st.components.v2.component("plotly_view", js=script, isolate_styles=False)


def _library(request: Request) -> Response:
    # Without an encoding, the server would zip these megabytes anew for every visitor.
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    return Response(get_plotlyjs(), headers=headers, media_type="text/javascript")


ROUTES = [Route(f"/{{base:path}}{_LIBRARY}", _library)]
