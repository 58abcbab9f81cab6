import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugincompass.source.instrumentation import instrument

EXITS = ["exit", "DIE", "exit()", "die( 'bye' )", "exit(\n3\n)", "die /* ( */ ( f() )"]
PLACES = [
    "{};",
    "f() or {};",
    "f() && {};",
    "$a = null ?? {};",
    "f() ? {} : 1;",
    "if ( f() ) {}; else echo 'no';",
    "( fn() => {} )();",
    "{} ?>text<?php ",
]
STOPS = [place.format(stop) for place in PLACES for stop in EXITS]
HANDLING = [
    "echo error_reporting( 0 ), \\ERROR_REPORTING();",
    "@ini_set( 'error_reporting', '1' ); echo ini_get( 'error_reporting' );",
    "set_error_handler( function () { echo 'handled'; } ); echo $none; restore_error_handler();",
    "set_exception_handler( function () { echo 'caught'; } ); throw new \\Exception();",
]
CALLING_OUT = [
    "echo gethostbyname( '127.0.0.1' ), \\GetHostByName /* ( */ ( '127.0.0.2' );",
    "@fsockopen( 'none://', 1, $number, $error ); echo $error;",
    "$http_response_header = [ 'a' ]; foreach ( $http_response_header as $h ) echo $h;",
    'echo isset( $http_response_header ) ? "$http_response_header[0]" : 0;',
]
LOOK_ALIKES = [
    "function mail_to() {} $mail = new A(); echo $mail->mail(), 'curl_exec( $call );';",
    "echo 'exit; die();', \"error_reporting(0)\"; // exit;\n",
    "$die = new A(); echo $die->exit(), A::DIE, $die->error_reporting();",
    "echo ini_set( 'precision', '9' ); ?>die;<?php ",
]
PRELUDE = (
    "function f() { return 'é'; } class A { const DIE = 1; "
    "function exit() { return 2; } function error_reporting() { return 3; } "
    "function mail() { return 4; } }\n"
)


def outcome(code):
    done = subprocess.run(["php", "-n"], input=code, capture_output=True, check=False)
    assert b"Parse error" not in done.stdout, code
    return done.returncode, done.stdout


@settings(derandomize=True, max_examples=90, deadline=None, database=None)
@given(
    st.sampled_from(["", "namespace N;", "declare(strict_types=1);"]),
    st.lists(st.sampled_from(HANDLING + CALLING_OUT + LOOK_ALIKES), max_size=3, unique=True),
    st.sampled_from(STOPS),
)
def test_instrumented_code_keeps_its_lines_and_its_behaviour(start, statements, stop):
    code = "\n".join([f"<?php {start}", PRELUDE, *statements, stop, "echo __LINE__;"]).encode()
    changed = instrument("a.php", code)
    assert changed.count(b"\n") == code.count(b"\n")
    assert outcome(changed) == outcome(code)


def test_every_exit_is_marked():
    missed = [s for s in STOPS if b"_exit" not in instrument("a.php", f"<?php {s}".encode())]
    assert missed == []


@pytest.mark.parametrize(
    "code",
    [
        *LOOK_ALIKES,
        "exit; }",
        "exit; __halt_compiler();",
        "use function Safe\\error_reporting; error_reporting( 0 );",
    ],
)
def test_other_code_stays_as_it_is(code):
    content = f"<?php {code}".encode()
    assert instrument("a.php", content) == content
