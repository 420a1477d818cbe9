"""A server on loopback that takes webhooks."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class Receiver:
    def __init__(self):
        self.requests = []
        self.answer = lambda request: 204  # a status, or the answer's very bytes in pieces
        self.host = self.url = ""

    @property
    def events(self):
        return [(each.json["type"], each.json["data"]) for each in self.requests]


@contextmanager
def receiving(tls=None):
    receiver = Receiver()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = SimpleNamespace(
                path=self.path, headers=self.headers, body=body, json=json.loads(body)
            )
            receiver.requests.append(request)
            answer = receiver.answer(request)
            if isinstance(answer, int):
                answer = [b"HTTP/1.1 %d Said\r\nLocation: /elsewhere\r\n\r\n" % answer]
            with suppress(OSError):
                for piece in answer:
                    self.wfile.write(piece)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        receiver.host = f"127.0.0.1:{server.server_port}"
        receiver.url = f"{'https' if tls else 'http'}://{receiver.host}/hooks/T0KEN?key=T0KEN"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield receiver
        finally:
            server.shutdown()
