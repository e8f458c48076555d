"""A loopback server that stands in for the catalogue's address."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def mirror(files, cut_short=(), stalled=(), silent=(), moved=None):
    """Serve {path: bytes}, and give the address.

    Paths in ``cut_short`` break off halfway, those in ``stalled`` hang there, and those in
    ``silent`` get no answer. ``moved`` redirects a path to another on this server.
    """
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path in silent:
                closing.wait()
            elif self.path in (moved or {}):
                self.send_response(302)
                self.send_header("Location", moved[self.path])
                self.end_headers()
            elif self.path in files:
                self.send_file(files[self.path])
            else:
                self.send_error(404)

        def send_file(self, content):
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            is_half = self.path in (*cut_short, *stalled)
            self.wfile.write(content[: len(content) // 2] if is_half else content)
            if self.path in stalled:
                closing.wait()

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            closing.set()
            server.shutdown()
