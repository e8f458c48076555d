"""What belongs to the server process: its engine, and telling visitors apart."""

import hashlib
import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

COOKIE = "mlcore_visitor"
# The longest that browsers keep a cookie. Each visit starts it again.
COOKIE_SECONDS = 400 * 24 * 3600

engine_loaded = threading.Event()
# Two threads that import parts of one library can each be handed half of it.
_loading = threading.Lock()


def load_engine() -> None:
    """Import the methods with scikit-learn and XGBoost, which takes seconds the first time."""
    with _loading:
        import_module("mlcore.ui.shell.results")
    engine_loaded.set()


def visitor() -> str:
    """Who is looking: the same across pages, reloads and restarts, and not in any link.

    A browser that refuses cookies is a new visitor at each reload.
    """
    secret = st.context.cookies.get(COOKIE)
    if not isinstance(secret, str) or not secret:
        secret = st.session_state.setdefault("_visitor", secrets.token_hex(32))
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


async def _give_cookie(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response = await call_next(request)
    if "text/html" in request.headers.get("accept", ""):
        secret = request.cookies.get(COOKIE) or secrets.token_hex(32)
        response.set_cookie(COOKIE, secret, COOKIE_SECONDS, httponly=True, samesite="lax")
    return response


MIDDLEWARE = [Middleware(BaseHTTPMiddleware, dispatch=_give_cookie)]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    yield
    if engine_loaded.is_set():
        from mlcore.ui.shell.background import BOARD

        BOARD.stop_all()
