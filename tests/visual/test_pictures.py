"""Screenshots for the model, and the HTML report."""

import base64
import io
import subprocess
import sys

import pytest
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from plugincompass.mcp_server.tools import ToolContext, call_test_tool
from plugincompass.run.login_links import LoginLinkServer
from tests.visual.test_browser import PLAYROOM, do, look, named


@pytest.mark.server
async def test_the_model_gets_a_few_small_images_with_failures_first(settings):
    async def notify(*_):
        pass

    shots = [do("screenshot", name=f"shot {number}") for number in range(4)]
    tests = named({"fine": look(*shots), "broken": look(url="/?play&throw")})
    arguments = {"plugin_path": str(PLAYROOM), "test_mode": "visual", "visual_tests": tests}
    arguments |= {"audit": False, "auto_fix": False}
    async with LoginLinkServer(settings) as login_links:
        context = ToolContext(settings, login_links)
        text, caption, *rest = (await call_test_tool(context, arguments, notify)).content
        plain = await call_test_tool(context, {**arguments, "return_images": False}, notify)
    images = [Image.open(io.BytesIO(base64.b64decode(b.data))) for b in rest if b.type == "image"]
    assert (caption.text, [image.width for image in images]) == (
        "Screenshot: broken (failed)",
        [800] * 3,
    )
    assert text.text.count(".png") == 5
    assert [block.type for block in plain.content] == ["text"]


def test_the_report_is_self_contained_and_plugin_output_stays_text(make_plugin, cli_env, tmp_path):
    markup = "</pre><script>alert(1)</script><img src=x>"
    plugin = make_plugin(f"add_action( 'wp_footer', fn() => trigger_error( '{markup}' ) );")
    spec = "visual_tests: [{url: /}]\naudit: false"
    (plugin / "plugincompass.yml").write_text(spec)
    command = [sys.executable, "-m", "plugincompass", "test", plugin, "--mode", "both"]
    subprocess.run([*command, "--html", tmp_path / "a/report.html"], env=cli_env, check=True)
    page = LexborHTMLParser((tmp_path / "a/report.html").read_text())
    assert page.css("script, link") == []
    assert [image.attributes["src"][:16] for image in page.css("img")] == ["data:image/jpeg;"]
    assert markup in page.css_first(".marked").text()


@pytest.mark.parametrize(("added", "shown"), [("", []), ("Read in a minute", ["/hello-world/"])])
async def test_a_post_is_shown_only_if_the_plugin_changes_it(run, make_plugin, added, shown):
    code = f"add_filter( 'the_content', fn( $text ) => is_single() ? $text . '{added}' : $text );"
    result = await run(make_plugin(code), test_mode="both", enable_checks=["browser-pages"])
    shots = result.test_results.visual_tests.screenshots
    assert (result.status, [shot.test.split()[-1] for shot in shots]) == ("passed", shown)
