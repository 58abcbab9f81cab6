"""Setting the store up for the plugin, with shell lines that a reproduction can repeat."""

import re
import shlex
from collections.abc import Mapping

from plugincompass.checks.audit_session import AuditSession
from plugincompass.checks.forms.sample_values import kind_of, sample_of
from plugincompass.checks.scenarios.command import run_line
from plugincompass.checks.site import evidence
from plugincompass.checks.site.retelling import command
from plugincompass.checks.site.step import Step
from plugincompass.checks.store.facts import Method, Store

COUPON = "audit-sample"
_GATEWAYS = "WC()->payment_gateways()->payment_gateways()"
_SHIPPING_METHODS = "WC()->shipping()->get_shipping_methods()"


async def _evaluate(session: AuditSession, name: str, code: str) -> str:
    """Gives what the code printed. Pages that show the result are judged, and this is not."""
    line = f"wp eval {shlex.quote(code)}"

    async def work(step: Step) -> str:
        step.evidence = evidence.nothing
        return (await run_line(step, line)).output

    printed = await session.exercise(name, work, cpu_share=1)
    session.history += (command(name.capitalize(), line),)
    return printed or ""


def _quoted(text: str) -> str:
    """In double quotes, which keep the shell line readable."""
    return '"' + re.sub(r'[\\"$]', r"\\\g<0>", text) + '"'


def _settings(methods: str, method: Method, values: Mapping[str, str]) -> str:
    """As WooCommerce's own switch does it, which also stores the defaults."""
    chosen = f'$m = array_column({methods}, null, "id")[{_quoted(method.id)}];'
    changes = (f"$m->update_option({_quoted(k)}, {_quoted(v)});" for k, v in values.items())
    return " ".join([chosen, *changes])


async def switch_on(session: AuditSession, store: Store) -> dict[str, str]:
    """Gives the number that each shipping method has in the store's one zone."""
    lines = [_settings(_GATEWAYS, one, {"enabled": "yes"}) for one in store.gateways]
    for method in store.shipping_methods:
        if "shipping-zones" in method.supports:
            adding = f"(new WC_Shipping_Zone(0))->add_shipping_method({_quoted(method.id)})"
            lines.append(f'echo "\\n", {_quoted(method.id)}, "=", {adding}, "\\n";')
        if "settings" in method.supports:
            lines.append(_settings(_SHIPPING_METHODS, method, {"enabled": "yes"}))
    if not lines:
        return {}
    printed = await _evaluate(session, "switch on the plugin's methods", " ".join(lines))
    return dict(re.findall(r"(?m)^(\S+)=(\d+)$", printed))


async def enter_made_up_keys(session: AuditSession, gateway: Method) -> None:
    values = {key: sample_of(kind_of(key) or "slug", key) for key in gateway.empty_settings[:20]}
    name = f"give {gateway.id} made-up keys"
    await _evaluate(session, name, _settings(_GATEWAYS, gateway, values))


async def add_coupon(session: AuditSession) -> None:
    code = f'$c = new WC_Coupon(); $c->set_code("{COUPON}"); $c->set_amount(2); $c->save();'
    await _evaluate(session, "add a coupon", code)
