from dataclasses import replace

from plugincompass.findings import types
from plugincompass.findings.fault import Fault, Origin
from plugincompass.findings.finding_set import FindingSet
from plugincompass.findings.policy import Doubt
from plugincompass.findings.secrets import Secrets

CRASH = Fault(types.PHP_FATAL, Origin("plugin", "a.php", 3), "Our words", subject="boom")


def set_of(*faults):
    found = FindingSet()
    for fault in faults:
        found.add(fault)
    return found


def test_repeats_are_one_fault_whatever_their_wording():
    assert [fault.count for fault in set_of(CRASH, replace(CRASH, message="Other words"))] == [2]


def test_an_error_outranks_its_warning_in_either_order():
    mild = replace(CRASH, doubt=Doubt.LITTLE_HARM)
    assert list(set_of(mild, CRASH)) == list(set_of(CRASH, mild)) == [CRASH]


def test_a_loop_is_one_fault_on_whichever_line_it_was_caught():
    hangs = [Fault(types.HANG, Origin("plugin", "a.php", line), "") for line in (3, 4)]
    assert len(list(set_of(*hangs))) == 1


def test_what_two_sites_saw_is_counted_once():
    found = set_of(CRASH)
    found.absorb(set_of(CRASH, CRASH))
    assert list(found) == [CRASH]


def test_a_flood_of_warnings_leaves_room_for_an_error():
    flood = [Fault(types.PHP_WARNING, Origin("plugin", "a.php", n), "") for n in range(1, 999)]
    found = set_of(*flood, CRASH)
    assert (len(found.at("warning")), found.at("error")) == (200, [CRASH])


def test_a_secret_is_removed_even_if_it_was_cut_short():
    secrets = Secrets()
    secrets.add_hexadecimal("0123456789abcdef" * 4)
    assert secrets.remove_from("key=0123456789ab") == "key=[secret]"


def test_a_misuse_that_wordpress_tells_of_in_two_languages_is_one_fault():
    told = [Fault(types.DOING_IT_WRONG, CRASH.origin, "", subject=s) for s in ("wrong", "falsch")]
    assert len(list(set_of(*told))) == 1
