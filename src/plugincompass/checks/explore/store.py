"""WooCommerce's store with the plugin's gateways and shipping methods switched on, and a purchase."""

import re
import shlex
from collections.abc import Generator, Mapping
from dataclasses import replace
from typing import Any

from plugincompass.checks.actions.action import (
    ANY_ANSWER,
    Action,
    Basis,
    Journey,
    command,
    opening,
    scenario,
)
from plugincompass.checks.actions.store.facts import Method, Store
from plugincompass.checks.actions.store.purchase import Purchase
from plugincompass.checks.explore.site_map import SiteMap, Visit
from plugincompass.checks.forms.sample_values import TOKEN, kind_of, sample_of
from plugincompass.checks.site.request import ANONYMOUS

_GATEWAYS = "WC()->payment_gateways()->payment_gateways()"
_SHIPPING_METHODS = "WC()->shipping()->get_shipping_methods()"


def evaluating(label: str, check: str, code: str, basis: Basis = Basis.DECLARED) -> Action:
    return Action(label, "other", check, command(f"wp eval {shlex.quote(code)}"), basis)


def _quoted(text: str) -> str:
    """In double quotes, which keep the shell line readable."""
    return '"' + re.sub(r'[\\"$]', r"\\\g<0>", text) + '"'


def _settings(methods: str, method: Method, values: Mapping[str, str]) -> str:
    """As WooCommerce's own switch does it, which also stores the defaults."""
    chosen = f'$m = array_column({methods}, null, "id")[{_quoted(method.id)}];'
    changes = (f"$m->update_option({_quoted(k)}, {_quoted(v)});" for k, v in values.items())
    return " ".join([chosen, *changes])


def made_up_keys(gateway: Method) -> Action:
    values = {key: sample_of(kind_of(key) or "slug", key) for key in gateway.empty_settings[:20]}
    code = _settings(_GATEWAYS, gateway, values)
    return evaluating(f"giving {gateway.id} made-up keys", "checkout", code, Basis.GUESSED)


def asking_store(journey: Journey, check: str) -> Generator[Journey, Visit, Store]:
    asking = opening("the store's methods", "other", check, "/", asks="store")
    return (yield (*journey, asking)).trace.page.reply(Store) or Store()


def opening_store(check: str) -> Generator[Journey, Visit, tuple[Journey, Store, dict[str, str]]]:
    """Gives what switches the methods on, the store then, and each shipping method's number."""
    store = yield from asking_store((), check)
    lines = [_settings(_GATEWAYS, one, {"enabled": "yes"}) for one in store.gateways]
    for method in store.shipping_methods:
        if "shipping-zones" in method.supports:
            adding = f"(new WC_Shipping_Zone(0))->add_shipping_method({_quoted(method.id)})"
            lines.append(f'echo "\\n", {_quoted(method.id)}, "=", {adding}, "\\n";')
        if "settings" in method.supports:
            lines.append(_settings(_SHIPPING_METHODS, method, {"enabled": "yes"}))
    if not lines:
        return (), store, {}
    journey = (evaluating("switching on the plugin's methods", check, " ".join(lines)),)
    numbers = dict(re.findall(r"(?m)^(\S+)=(\d+)$", (yield journey).trace.output.text))
    return journey, (yield from asking_store(journey, check)), numbers


def buying(
    journey: Journey,
    store: Store,
    site: SiteMap,
    check: str,
    detail: str = "",
    user: str = ANONYMOUS,
    **keys: Any,
) -> Generator[Journey, Visit, tuple[Journey, Purchase | None]]:
    """With what the checkout insists on, and again with the plugin's optional fields filled in."""
    ways = [keys[key] for key in ("payment_method", "shipping_method") if keys.get(key)]
    label = " with ".join([f"{keys.get('checkout', 'classic')} checkout", *ways])
    # No store would have HPOS on with a plugin that says that it cannot work with it.
    basis = Basis.GUESSED if store.refuses_hpos or keys.pop("is_guess", False) else Basis.OFFERED
    keys.pop("is_guess", None)
    buy = scenario("checkout", user, assertions=ANY_ANSWER, **keys)
    action = Action(label, "other", check, buy, basis, detail=detail)
    purchase = (yield (*journey, action)).trace.output.purchase
    if purchase and purchase.optional.keys() - {"order_comments"}:
        fields = purchase.optional | keys.get("fields", {})
        numbers = {
            name: "3"
            for name, value in fields.items()
            if str(value).startswith("Sample ") and TOKEN.search(str(value))
        }
        action = replace(action.with_keys(fields=fields), detail=f"{detail}, filled in")
        action = replace(
            action, alternatives=(action.scenario | {"fields": fields | numbers},) * bool(numbers)
        )
        purchase = (yield (*journey, action)).trace.output.purchase
    if purchase and purchase.stop:
        site.skip(f"the rest of the {action.name}", f"expected {purchase.stop}")
    return (*journey, action), purchase
