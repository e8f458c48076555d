"""How the server tells visitors apart, and lets go of the files that they sent."""

import hashlib
import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from streamlit.runtime.scriptrunner import get_script_run_ctx

COOKIE = "mlcore_visitor"
# The longest that browsers keep a cookie. Each visit starts it again.
COOKIE_SECONDS = 400 * 24 * 3600


def visitor() -> str:
    """Who is looking: the same across pages, reloads and restarts, and not in any link.

    A browser that refuses cookies is a new visitor at each reload.
    """
    secret = st.context.cookies.get(COOKIE)
    if not isinstance(secret, str) or not secret:
        secret = st.session_state.setdefault("_visitor", secrets.token_hex(32))
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def release(files: Iterable[Any]) -> None:
    """Drop an uploader's files from Streamlit's memory, once they are stored.

    It would keep them past a Delete, and even past the tab. It has no public way to drop them.
    """
    context: Any = get_script_run_ctx()
    with suppress(AttributeError):
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


async def _give_cookie(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response = await call_next(request)
    if "text/html" in request.headers.get("accept", ""):
        secret = request.cookies.get(COOKIE) or secrets.token_hex(32)
        response.set_cookie(COOKIE, secret, COOKIE_SECONDS, httponly=True, samesite="lax")
    return response


MIDDLEWARE = [Middleware(BaseHTTPMiddleware, dispatch=_give_cookie)]
