"""Mail and HTTP calls that would leave the site."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import codes, custom, line_of, only


@pytest.fixture
def outsider():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append((self.path, str(self.headers).lower()))
            self.send_response(302 if self.path == "/bounce" else 200)
            self.send_header("Location", f"http://localhost:{server.server_port}/elsewhere")
            self.end_headers()
            self.wfile.write(b"from outside")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def fetch(url, **assertions):
    code = f"echo wp_remote_retrieve_body( wp_safe_remote_get( {url} ) );"
    return custom(url, f"wp eval '{code}'", **assertions)


async def test_calls_are_blocked_and_reported(run, make_plugin, outsider):
    plugin = make_plugin(f"add_action( 'wp', fn() => wp_remote_get( '{outsider.url}/?key=k3y' ) );")
    result = await run(plugin)
    blocked = only(result.warnings, "http_blocked")
    assert (result.status, outsider.seen) == ("passed", [])
    assert (blocked.line, blocked.message) == (
        line_of(plugin, "k3y"),
        f"Blocked GET {outsider.url}/",
    )


async def test_allowed_hosts_are_reached_and_never_get_the_secret(run, make_plugin, outsider):
    plugin = make_plugin(
        f"isset( $_GET['out'] ) && add_action( 'init', fn() => "
        f"wp_redirect( '{outsider.url}/via-site' ) && exit );"
    )
    result = await run(
        plugin,
        fetch(f'"{outsider.url}/direct"', contains=["from outside"]),
        fetch('home_url( "/?out" )', contains=["from outside"]),
        fetch(f'"{outsider.url}/bounce"', not_contains=["from outside"]),
        {"name": "redirect", "type": "endpoint", "url": "/?out"},
        allow_http=["127.0.0.1"],
    )
    assert codes(result.errors) == []
    assert [path for path, _ in outsider.seen] == ["/direct", "/via-site", "/bounce"]
    assert not any("plugincompass-" in headers for _, headers in outsider.seen)


async def test_phps_own_mail_is_captured_too(run_on_both, make_plugin):
    line = """wp eval 'mail( "a@example.com", "Plain", "Body" );'"""
    sent = custom("mail", line, mail_contains=["Subject: Plain"])
    result = await run_on_both(make_plugin(), sent)
    assert result.errors == []
