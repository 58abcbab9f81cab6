"""A stand-in for wordpress.org on loopback, with the replies that WordPress and WP-CLI expect."""

import hashlib
import io
import json
import secrets
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


def plugin_zip(slug, version, code="", headers=None):
    fields = {"Plugin Name": slug, "Version": version, **(headers or {})}
    header = "".join(f" * {name}: {value}\n" for name, value in fields.items())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(f"{slug}/{slug}.php", f"<?php\n/**\n{header} */\n{code}\n")
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, headers, body = self.server.answer(self.path.removeprefix(self.server.base))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Directory(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        # Ports are used again, and the product's cache is keyed by this URL.
        self.base = f"/{secrets.token_hex(4)}"
        self.url = f"http://127.0.0.1:{self.server_port}{self.base}"
        self.settings = {"directory_url": self.url}
        self.requests, self.files, self.listings, self.redirects = [], {}, {}, {}
        self.closed, self.failures, self.is_down = set(), [], False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def downloads(self):
        return [path.rpartition("/")[2] for path in self.requests if path.endswith(".zip")]

    def add_plugin(self, slug, version, code="", headers=None, is_current=True):
        path = f"/plugin/{slug}.{version}.zip"
        self.files[path] = self.files[f"/plugin/{slug}.zip"] = plugin_zip(
            slug, version, code, headers
        )
        trunk = {"trunk": f"{self.url}/plugin/{slug}.zip"}
        listing = self.listings.setdefault(slug, {"name": slug, "slug": slug, "versions": trunk})
        listing["versions"][version] = self.url + path
        if is_current:
            listing.update(
                version=version,
                download_link=self.url + path,
                requires=(headers or {}).get("Requires at least", False),
                requires_php=(headers or {}).get("Requires PHP", False),
            )
        return self.url + path

    def add_wordpress(self, version, content):
        path = f"/release/wordpress-{version}.zip"
        self.files |= {path: content, f"{path}.md5": hashlib.md5(content).hexdigest().encode()}
        offer = {"response": "upgrade", "download": self.url + path, "current": version}
        self.files["/core/version-check/1.7/"] = json.dumps({"offers": [offer]}).encode()

    def answer(self, target):
        url = urlsplit(target)
        if self.is_down or self.failures:
            status = 503 if self.is_down else self.failures.pop(0)
            return status, {"Retry-After": "0"}, b"<html>Too many requests</html>"
        if url.path in self.redirects:
            return 302, {"Location": self.redirects[url.path]}, b""
        if url.path != "/plugins/info/1.2/":
            return (200, {}, self.files[url.path]) if url.path in self.files else (404, {}, b"")
        (slug,) = parse_qs(url.query)["request[slug]"]
        status, body = 404, {"error": "Plugin not found."}
        if slug in self.closed:
            body = {
                "error": "closed",
                "slug": slug,
                "closed": True,
                "reason_text": "Security Issue",
            }
        elif slug in self.listings:
            status, body = 200, self.listings[slug]
        return status, {"Content-Type": "application/json"}, json.dumps(body).encode()
