"""Every fix, on code of many shapes: it parses, keeps the line ends, and has nothing more to do."""

import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.findings.fault import Fault, Origin, ScriptError
from plugincompass.findings.finding_type import declared_types
from plugincompass.findings.php_messages import parse_message
from plugincompass.fixes.catalogue import proposals
from plugincompass.models.result import RunResult, StepResult
from plugincompass.plugins.bundle import Bundle
from tests.support import CACHE

HEADER = "/**\n * Plugin Name: Zoë's\n */\n"
FRAMES = [
    "<?php\n" + HEADER + "CODE\n",
    "<?php\n"
    + HEADER
    + "declare(strict_types=1);\nnamespace A\\B;\nuse C\\D;\ndefined( 'ABSPATH' ) || exit;\nCODE\n",
    "<?php\n" + HEADER + "namespace A {\nCODE\n}\n",
    "<?php /* Plugin Name: A */ CODE\n?>\n",
]
CALLBACKS = [
    "function work() { // here\n\tBODY\n}\nadd_action( 'init', __NAMESPACE__ . '\\work' );",
    "add_action( 'init', function () { // here\n\tBODY\n} ); // Done.",
    "class K {\n\tfunction __construct() {\n\t\tadd_action( 'init', [ $this, 'work' ] );\n\t}\n"
    "\tpublic function work() { // here\n\t\tBODY\n\t}\n}",
]  # fmt: skip
UNDEFINED = "Call to undefined function A\\{}()"
BODIES = [
    ("rewrite_not_flushed", "", "add_rewrite_rule( 'a', 'b' );"),
    ("rewrite_not_flushed", "", "\\register_post_type( 'é' );"),
    ("php_fatal", UNDEFINED.format("is_plugin_active"), "if ( 1 ) is_plugin_active( 'a' );"),
    (
        "php_fatal",
        UNDEFINED.format("get_current_screen"),
        "return 'a' === get_current_screen()->id;",
    ),
    ("php_fatal", UNDEFINED.format("wc_get_order"), "wc_get_order( 1 );"),
    ("shortcode_echoes", "", "echo 'a' . 'b';"),
    ("shortcode_echoes", "", "if ( 1 ) { return 'x'; } ?>\n<p>é</p>\n<?php"),
    ("stylesheet_never_loaded", "a.css", "wp_register_style( 'a', 'a.css' );"),
]
SCRIPTS = [
    "$('a').hide();",
    "function f() { $('a'); }\n// End",
    "'use strict';\n$(() => { $.x; })\n",
]
quick = settings(derandomize=True, max_examples=120, deadline=None, database=None)
newlines = st.sampled_from(["\n", "\r\n"])


def propose(files, fault):
    plugin = Bundle("1-a", "a.php", {"Plugin Name": "Zoë's"}, files)
    result = RunResult(status="failed", session_id="")
    failed = StepResult(name="look", type="visual", status="failed")
    result.test_results.visual_tests.results.append(failed)
    return [dict(proposal.plugin.files) for proposal in proposals([fault], plugin, result)]


def line_in(content):
    return content[: content.find(b"// here")].count(b"\n") + 1


def check(files, name, code, message, checker, newline):
    def fault_in(content):
        details = ScriptError(lacks_dollar=True) if name == "a.js" else parse_message(message)
        origin = Origin("plugin", name, line_in(content))
        return Fault(declared_types()[code], origin, "", subject=message, details=details)

    fixes = propose(files, fault_in(files[name]))
    assert fixes
    for fixed in fixes:
        content = fixed[name]
        assert subprocess.run(checker, input=content, capture_output=True).returncode == 0, content
        assert content.count(b"\n") == content.count(newline.encode())
        assert propose(fixed, fault_in(content)) == []


@quick
@given(*map(st.sampled_from, (FRAMES, CALLBACKS, BODIES)), newlines, st.sampled_from(["\t", "  "]))
def test_php_fixes(frame, callback, fault, newline, indent):
    code, message, body = fault
    source = frame.replace("CODE", callback.replace("BODY", body))
    content = source.replace("\t", indent).replace("\n", newline).encode()
    check({"a.php": content}, "a.php", code, message, ["php", "-n", "-l"], newline)


@quick
@given(st.sampled_from(FRAMES[:3]), st.sampled_from(["\ufeff", "\n ", "```php\n"]), newlines)
def test_stray_bytes(frame, stray, newline):
    source = stray + frame.replace("CODE", "$a = '?>';") + "?>\n\n"
    content = source.replace("\n", newline).encode()
    check({"a.php": content}, "a.php", "early_output", "", ["php", "-n", "-l"], newline)


@quick
@given(st.sampled_from(SCRIPTS), newlines)
def test_jquery(script, newline):
    files = {"a.php": b"<?php", "a.js": f"// A\n{script}".replace("\n", newline).encode()}
    node = [CACHE / "programs/nodejs/bin/node", "--check"]
    check(files, "a.js", "js_exception", "$ is not a function", node, newline)
