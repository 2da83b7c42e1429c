"""The stand-in's HTTP layer: keep-alive connections, chunked bodies and a clean stop."""

import contextlib
import itertools
import socket
import socketserver
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import Any

from ._script import FakeRaw

Responder = Callable[[str, str, dict[str, str], bytes, int], FakeRaw]


class Server(socketserver.ThreadingTCPServer):
    """Serves on loopback, with a thread for each connection."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 1024  # Tests open hundreds of connections at once. The default is 5.

    def __init__(self, port: int, respond: Responder) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.respond = respond
        self.stopping = threading.Event()
        self.connections: set[socket.socket] = set()
        self.numbers = itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self) -> None:
        """Stop listening, and end every connection."""
        self.stopping.set()
        self.shutdown()
        for connection in self.connections.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        self._number = next(self.server.numbers)
        self.server.connections.add(self.connection)
        try:
            # A client may hang up at any time.
            with contextlib.suppress(ConnectionError):
                super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        headers = {name.lower(): ", ".join(self.headers.get_all(name, ())) for name in self.headers}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        self._send(self.server.respond(self.command, self.path, headers, body, self._number))

    do_POST = do_GET

    def _send(self, response: FakeRaw) -> None:
        self.send_response(response.status)
        for name, value in {"Content-Type": response.content_type, **response.headers}.items():
            self.send_header(name, value)
        self.close_connection |= response.drop
        if isinstance(response.body, str | bytes):
            data = _encode(response.body)
            # One byte more than is sent makes the client see the body as cut.
            length = len(data) + 1 if response.drop else len(data)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(data)
            return
        self.send_header("Transfer-Encoding", "chunked")  # RFC 9112, section 7.1.
        self.end_headers()
        for position, piece in enumerate(filter(None, response.body)):
            delay = response.frame_delay if position else 0
            if delay and self.server.stopping.wait(delay):
                return
            data = _encode(piece)
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        if not response.drop:
            self.wfile.write(b"0\r\n\r\n")


def _encode(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data
