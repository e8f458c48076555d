"""Sending a quick run's elements to the browser together.

Streamlit sends each element as the script makes it, and the browser renders the page again after
every few. On a quick run, those renders cost more than the run itself.

The news that a quick run is going comes after its elements. Otherwise the browser would mark them
all as stale and then as fresh, and paint the whole page each time. It cannot be left out: after a
change of page, the browser waits for it.
"""

import asyncio
from collections import deque
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

# After this long, a run's elements leave as they come, so that a slow page shows its progress.
HOLD_SECONDS = 0.25


def in_bursts(app: ASGIApp) -> ASGIApp:
    """Middleware that changes when messages leave, but never their content."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await app(scope, receive, send)
        outbox = _Outbox(send)
        try:
            await app(scope, receive, outbox.post)
        finally:
            outbox.stop_holding()

    return serve


class _Outbox:
    def __init__(self, send: Send) -> None:
        self._send, self._sending = send, asyncio.Lock()
        self._held: deque[Message] = deque()
        self._hold: asyncio.Task | None = None
        self._running: Message | None = None

    async def post(self, message: Message) -> None:
        self._held.append(message)
        news = ForwardMsg.FromString(message.get("bytes") or b"")
        if news.session_status_changed.script_is_running:
            self._running = message
        elif news.HasField("session_status_changed"):
            if self._running and self._running in self._held:
                self._held.remove(self._running)
                # The last two say that the script has finished, and that it is not running.
                self._held.insert(-2, self._running)
            self.stop_holding()
        elif message["type"] != "websocket.send":
            self.stop_holding()
        if not self._hold:
            await self._flush()
            # Despite its name, this message opens every run.
            if news.HasField("new_session"):
                self._hold = asyncio.create_task(self._flush_later())

    def stop_holding(self) -> None:
        if self._hold:
            self._hold.cancel()
        self._hold = None

    async def _flush_later(self) -> None:
        await asyncio.sleep(HOLD_SECONDS)
        self._hold = None
        # The browser has left. Streamlit learns of that by itself.
        with suppress(OSError, RuntimeError):
            await self._flush()

    async def _flush(self) -> None:
        async with self._sending:
            while self._held:
                await self._send(self._held.popleft())
