"""A field that a script sends with others, and that alone is stored nowhere.

Its controls send other kinds of value in that field: none of them may change what is written.
"""

from collections.abc import Iterator
from dataclasses import replace

from plugincompass.checks.actions.trace import Trace
from plugincompass.checks.forms.request_texts import texts_of_request, with_texts
from plugincompass.checks.forms.sample_values import TOKEN, sample_of, words_of
from plugincompass.checks.rules.handling_code import markup_of, may_refuse
from plugincompass.checks.rules.locating import code_of, of_callback
from plugincompass.checks.rules.rule import Control, Suspicion, disproved_if, rule
from plugincompass.checks.rules.saved_values import VALUE_LOST
from plugincompass.checks.rules.sending import arrived
from plugincompass.checks.rules.value_lost import OTHER_KINDS, written_by
from plugincompass.checks.site.request import ADMINISTRATOR
from plugincompass.findings.fault import Fault
from plugincompass.source.inputs import inputs_of, key_of


@rule()
def script_value_lost(trace: Trace) -> Iterator[Suspicion]:
    action, exchange = trace.action, trace.action.exchange
    if not exchange or action.change or trace.faults:
        return
    texts = {n: text for n, text in texts_of_request(action.scenario).items() if TOKEN.search(text)}
    lost = [name for name, text in texts.items() if not arrived(trace, text)]
    # Where most are not stored, the request is for something else than to save them.
    writes = [write for write in trace.writes if TOKEN.search(write.query)]
    if not writes or len(lost) != 1 or len(texts) < 2 or trace.lacked_service:
        return
    (name,) = lost
    field, showed_a_value = exchange.typed.get(texts[name], ("", False))
    markup = markup_of(trace.source, field) if field else None
    # WordPress's own routes answer with what they have saved, and ignore a key that they do not know.
    is_missed = all((text in trace.page.text) != (n == name) for n, text in texts.items())
    is_missed &= not trace.own_writes
    is_setting = showed_a_value or (markup and markup.varies) or is_missed
    is_meant = (is_setting and action.user == ADMINISTRATOR) or _is_misnamed(name, trace)
    if not is_meant or may_refuse(trace, key_of(name), {*map(key_of, texts)}, is_choice=False):
        return
    is_used = disproved_if(lambda other: written_by(other) != written_by(trace))
    others = (with_texts(action.scenario, {name: sample_of(kind, name)}) for kind in OTHER_KINDS)
    controls = [
        Control((*trace.journey[:-1], replace(action, scenario=o)), is_used) for o in others
    ]
    message = f"The {action.label} stores its other fields, and loses '{name}'."
    handler = of_callback(trace.blame, action.callback)
    origin = handler if trace.own_writes else exchange.sender or handler
    fault = Fault(VALUE_LOST, origin, message, subject=name)
    # The reply need not hold the value, so the proof asks the database.
    word, table = TOKEN.findall(texts[name])[0], writes[0].table
    query = f"wp db query 'SELECT * FROM {{table_prefix}}{table}' | grep -c {word}"
    yield Suspicion(
        fault, controls, {"wp_cli_command": query, "assertions": {"wp_cli_success": True}}
    )


def _is_misnamed(name: str, trace: Trace) -> bool:
    """No PHP names the key, and the handler reads one that was not sent and has all of its words."""
    code, sent = (
        code_of(trace.source, trace.action.callback),
        texts_of_request(trace.action.scenario),
    )
    if not code or any(trace.source.strings(key_of(name))):
        return False
    read = {key_of(one.name) for one in inputs_of(trace.source, code, is_rest=True)}
    words = {*words_of(key_of(name))}
    return any(words and words <= {*words_of(key)} for key in read - {*map(key_of, sent)})
