"""A web server on loopback whose answers a test decides."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    def __init__(self):
        self.answers = {}  # by path: status, headers and body, or a function of the request
        self.requested = []
        self.headers = []  # of each request
        self.host = ""
        self.closed = threading.Event()

    def serve(self, path, body=b"", kind="video/mp4", status=200, **headers):
        """`body` is bytes, or a function that gives them in pieces. None leaves a header out."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        length = None if callable(body) else len(body)
        self.answers[path] = (
            status,
            {"Content-Type": kind, "Content-Length": length, **named},
            body,
        )
        return f"http://{self.host}{path}"

    def endless(self, start=b"", piece=b" " * 65536, pause=0):
        def body():
            yield start
            while not self.closed.wait(pause):
                yield piece

        return body


def feed(*items):
    """RSS, from each item's title, link and date."""
    listed = "".join(
        f"<item><title>{title}</title><guid>{title}</guid><pubDate>{day} 12:00:00 GMT</pubDate>"
        f'<enclosure url="{link}" type="video/mp4"/></item>'
        for title, link, day in items
    )
    rss = f'<?xml version="1.0"?><rss version="2.0"><channel>{listed}</channel></rss>'
    return {"body": rss.encode(), "kind": "application/rss+xml"}


@contextmanager
def website():
    """As a proxy, it gives its own answers for any host, and forwards nothing."""
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requested.append(self.path)
            site.headers.append(self.headers)
            path = re.sub(r"^http://[^/]*|\?.*", "", self.path)
            answer = site.answers.get(path, (404, {}, b""))
            with suppress(ConnectionError):
                status, headers, body = answer(self) if callable(answer) else answer
                self.send_response_only(status)
                for name, value in headers.items():
                    if value is not None:
                        self.send_header(name, str(value))
                self.end_headers()
                for piece in body() if callable(body) else [body]:
                    self.wfile.write(piece)

        def do_CONNECT(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield site
        finally:
            site.closed.set()
            server.shutdown()
