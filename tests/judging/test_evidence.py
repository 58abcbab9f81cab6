import pytest

from plugincompass.checks.site import evidence
from plugincompass.findings.records import Callback
from tests.judging.support import fatal, faults_of, source_of, warning

ON_NULL = "Call to a member function f() on null"


@pytest.mark.parametrize(
    ("message", "when_bare", "when_probed"),
    [
        ("Call to undefined function f()", True, True),
        ("Failed opening required 'views/list.php'", True, True),
        ("Failed opening required 'views/.php'", False, False),
        (ON_NULL, False, False),
        ("Cannot use object of type stdClass as array", True, False),
    ],
)
def test_what_a_made_up_call_proves(message, when_bare, when_probed):
    faults = faults_of(fatal(message))
    assert bool(evidence.bare_call(source_of())(faults)) == when_bare
    assert bool(evidence.probe(source_of())(faults)) == when_probed


@pytest.mark.parametrize(
    ("body", "counts"),
    [("$a->f(); // not $_POST", True), ("get( $_POST['id'] )->f();", False)],
)
def test_a_callback_that_reads_no_input_lacked_none(body, counts):
    callback = Callback(name="f", file="a.php", line=2, last_line=4, own=True, exists=True)
    rule = evidence.probe(source_of(f"function f() {{\n{body}\n}}"), callback)
    assert bool(rule(faults_of(fatal(ON_NULL)))) == counts


def test_a_forgotten_global_is_certain():
    faults = faults_of(warning("Undefined variable $wpdb"), fatal(ON_NULL))
    assert [fault.type.code for fault in evidence.probe(source_of())(faults)] == ["php_fatal"]


@pytest.mark.parametrize("statement", ["return new WP_Error( 'a' );", "throw new Exception();"])
def test_a_fault_in_the_refusal_of_our_call_does_not_count(statement):
    rule = evidence.probe(source_of(f"\n\t{statement}"))
    assert rule(faults_of(fatal('Class "A\\B" not found'))) == []
