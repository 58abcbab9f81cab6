"""Every fix, on code of many shapes: it parses, keeps the line ends, and has nothing more to do."""

import subprocess

import pytest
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
    ("php_fatal", UNDEFINED.format("WC"), "$cart = WC()->cart; return $cart;"),
    ("php_fatal", UNDEFINED.format("is_cart"), "if ( 1 && is_cart() ) echo 'a';"),
    ("shortcode_echoes", "a", "echo 'a' . 'b';"),
    ("shortcode_echoes", "a", "if ( 1 ) { return 'x'; } ?>\n<p>é</p>\n<?php"),
    (
        "stylesheet_never_loaded",
        "a.css",
        "wp_register_style( 'a', 'a.css' ); echo '<p class=\"a\">';",
    ),
    ("stylesheet_never_loaded", "a.css", "?>\n<p class='b a'>é</p>\n<?php"),
]
SCRIPTS = [
    "$('a').hide();",
    "function f() { $('a'); }\n// End",
    "'use strict';\n$(() => { $.x; })\n",
]
quick = settings(derandomize=True, max_examples=120, deadline=None, database=None)
newlines = st.sampled_from(["\n", "\r\n"])


def propose(files, fault, is_everywhere=False):
    plugin = Bundle(
        "1-a", "a.php", {"Plugin Name": "Zoë's"}, {"a.css": b".a { color: #fff }", **files}
    )
    result = RunResult(status="failed", session_id="")
    failed = StepResult(name="look", type="visual", status="failed")
    result.test_results.visual_tests.results.append(failed)
    # The front page breaks, and the dashboard too unless the fault is in one corner.
    for status in ("failed", "failed" if is_everywhere else "passed"):
        result.test_results.cli_tests.results.append(
            StepResult(name="", type="page", status=status)
        )
    return [dict(proposal.plugin.files) for proposal in proposals([fault], plugin, result)]


def line_in(content):
    """That of the use of WooCommerce, or else of the function."""
    marks = (b"wc_get_order(", b"WC()", b"is_cart()", b"// here")
    at = next((content.find(mark) for mark in marks if mark in content), 0)
    return content[:at].count(b"\n") + 1


def check(files, name, code, message, checker, newline, is_everywhere=False):
    def fault_in(content):
        details = ScriptError(lacks_dollar=True) if name == "a.js" else parse_message(message)
        origin = Origin("plugin", name, line_in(content))
        return Fault(declared_types()[code], origin, "", subject=message, details=details)

    fixes = propose(files, fault_in(files[name]), is_everywhere)
    assert fixes
    for fixed in fixes:
        content = fixed[name]
        assert subprocess.run(checker, input=content, capture_output=True).returncode == 0, content
        assert content.count(b"\n") == content.count(newline.encode())
        assert propose(fixed, fault_in(content)) == []


@quick
@given(*map(st.sampled_from, (FRAMES, CALLBACKS, BODIES, ["\t", "  "])), newlines, st.booleans())
def test_php_fixes(frame, callback, fault, indent, newline, is_everywhere):
    code, message, body = fault
    if code == "shortcode_echoes":
        callback = callback.replace("add_action( 'init'", "add_shortcode( 'a'")
    source = frame.replace("CODE", callback.replace("BODY", body))
    content = source.replace("\t", indent).replace("\n", newline).encode()
    check({"a.php": content}, "a.php", code, message, ["php", "-n", "-l"], newline, is_everywhere)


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


def first_fix(code, php, subject="", name="a.php", details=None, **others):
    """The files of the first proposal, as text."""
    files = {"a.php": f"<?php\n{php}".encode()}
    files |= {key.replace("_", "."): content.encode() for key, content in others.items()}
    origin = Origin("plugin", name, line_in(files[name]))
    details = details or parse_message(subject)
    fault = Fault(declared_types()[code], origin, "", subject=subject, details=details)
    return {key: content.decode() for key, content in propose(files, fault)[0].items()}


def output_of(php):
    return subprocess.run(["php", "-n"], input=php, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "registration", ["add_shortcode( 'a', $c );", "block( [ 'render_callback' => $c ] );"]
)
@pytest.mark.parametrize("callback", ["'K::show'", "[ new K(), 'show' ]", "[ $k, 'show' ]"])
def test_other_callers_of_a_printing_callback_still_print(registration, callback):
    php = f"""
class K {{ static function show( $x ) {{ // here
    echo $x; }} }}
function add_shortcode( $tag, $render ) {{ echo '[' . $render( 'a' ) . ']'; }}
function block( $settings ) {{ add_shortcode( '', $settings['render_callback'] ); }}
$k = new K();
{registration.replace("$c", callback)}
K::show( 'b' );"""
    code = "block_echoes" if "block" in registration else "shortcode_echoes"
    assert output_of(first_fix(code, php, "a")["a.php"]) == "[a]b"


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("WC()->cart->empty_cart();\nreturn 'rest';", "rest"),
        ("$cart = WC()->cart;\nreturn $text . $cart->total;", "text"),
        ("return $text ? 'plain' : WC()->cart->total;", "plain"),
        ("if ( is_cart() ) { return 'cart'; }\nreturn 'other';", "other"),
    ],
)
def test_only_the_use_of_woocommerce_is_guarded(body, shown):
    php = f"""function add_filter( $hook, $f ) {{ echo $f( 'text' ); }}
add_filter( 'a', function ( $text ) {{\n{body}\n}} );"""
    missing = UNDEFINED.format("WC" if "WC" in body else "is_cart")
    assert output_of(first_fix("php_fatal", php, missing)["a.php"]) == shown


@pytest.mark.parametrize(
    ("more", "runs_at_activation"),
    [
        ("$labels = [ __( 'A' ) ];", True),
        ("update_option( 'a', 1 );", False),
        ("upgrade();", False),
        ("$GLOBALS['done'] = true;", False),
    ],
)
def test_only_a_callback_that_just_registers_is_run_at_activation(more, runs_at_activation):
    php = f"""function upgrade() {{ add_option( 'a' ); }}
function work() {{ register_post_type( 'a' ); {more} }}
add_action( 'init', 'work' );"""
    fixed = first_fix("rewrite_not_flushed", php)["a.php"]
    assert ("register_activation_hook( __FILE__, 'work' )" in fixed) == runs_at_activation


def test_stray_bytes_stay_in_a_file_that_may_not_load():
    stray = "<?php ?>\n\n"
    php = "require __DIR__ . '/b.php';\nrequire __DIR__ . '/c.php';\nfunction f() { require 'd.php'; }"
    fixed = first_fix("early_output", php, name="b.php", b_php=stray, c_php=stray, d_php=stray)
    assert [fixed[f"{name}.php"] == stray for name in "bcd"] == [False, False, True]


def test_a_script_keeps_its_globals_and_its_own_dollars():
    script = "if ( 1 ) { var A = $( 'a' ); }\nB = function ( $ ) { $( 'b' ); };"
    details = ScriptError(lacks_dollar=True)
    fixed = first_fix("js_exception", "", name="a.js", details=details, a_js=script)
    assert fixed["a.js"] == script.replace("$( 'a' )", "jQuery( 'a' )")
