"""How the server tells visitors apart."""

import hashlib
import secrets

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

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


async def _give_cookie(request: Request, call_next: RequestResponseEndpoint) -> Response:
    response = await call_next(request)
    if "text/html" in request.headers.get("accept", ""):
        secret = request.cookies.get(COOKIE) or secrets.token_hex(32)
        response.set_cookie(COOKIE, secret, COOKIE_SECONDS, httponly=True, samesite="lax")
    return response


MIDDLEWARE = [Middleware(BaseHTTPMiddleware, dispatch=_give_cookie)]
