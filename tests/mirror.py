"""A Debian mirror on loopback. It serves the real signed files that `tests.prefetch` has kept."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

from plugincompass.hosts.packages.suites import own_codename


def apt_configuration(folder, *sources):
    """A file for APT_CONFIG that gives apt these sources and no others."""
    (listed := folder / "sources.list").write_text("".join(f"{line}\n" for line in sources))
    (file := folder / "apt.conf").write_text(
        f'Dir::Etc::SourceList "{listed}"; Dir::Etc::SourceParts /dev/null;\n'
        "Acquire::http::Proxy::127.0.0.1 DIRECT;\n"
    )
    return str(file)


def systems_mirror():
    asking = ["apt-get", "indextargets", "--format=$(REPO_URI)", "Origin: Debian"]
    told = subprocess.check_output([*asking, f"Release: {own_codename()}"], text=True)
    return told.split()[0].rstrip("/")


class Mirror(ThreadingHTTPServer):
    def __init__(self, files, upstream=None):
        """With `upstream`, it fetches and keeps what it lacks."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.upstream = files, upstream
        self.spoil = lambda path, content: content

    @property
    def source(self):
        return f"deb http://127.0.0.1:{self.server_port} {own_codename()} main"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        mirror = self.server
        file = mirror.files / self.path.replace("/", "_")
        if mirror.upstream and not file.exists():
            with urlopen(mirror.upstream + self.path, timeout=120) as reply:
                file.write_bytes(reply.read())
        if not file.exists():
            return self.send_error(404)
        sent = mirror.spoil(self.path, content := file.read_bytes())
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.close_connection = len(sent) < len(content)
        return self.wfile.write(sent)

    def log_message(self, *_):
        pass
