"""A service on this machine that is no part of a site. It notes whatever reaches it."""

import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, str(self.headers).lower()))
        self.send_response(302 if self.path == "/bounce" else 200)
        self.send_header("Location", f"http://localhost:{self.server.server_port}/elsewhere")
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(b"from outside")

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Outsider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.seen, self.url = [], f"http://127.0.0.1:{self.server_port}"
        self._connections = 0
        self._datagrams = socket.socket(type=socket.SOCK_DGRAM)
        self._datagrams.bind(("127.0.0.1", 0))
        self.udp_port = self._datagrams.getsockname()[1]

    def verify_request(self, *_):
        self._connections += 1
        return True

    @property
    def was_reached(self):
        with suppress(BlockingIOError):
            return bool(self._datagrams.recv(1, socket.MSG_DONTWAIT | socket.MSG_PEEK))
        return bool(self._connections)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        self._datagrams.close()
