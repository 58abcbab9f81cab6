"""Whether the block checkout can offer a gateway. A script has to register each one there."""

import re

from plugincompass.checks.actions.store.facts import Store
from plugincompass.plugins.bundle import Bundle

_REGISTERS = re.compile(rb"register(Express)?PaymentMethod")
_NAMED = re.compile(rb"""registerPaymentMethod\)?\s*\(\s*\{\s*name\s*:\s*(['"])([\w-]+)\1\s*,""")


def has_block_support(store: Store, plugin: Bundle) -> bool:
    return any(kind.own for kind in store.block_types) or bool(_scripts(plugin))


def _scripts(plugin: Bundle) -> list[bytes]:
    """PHP too, since a script may be inline."""
    files = (code for name, code in plugin.files.items() if name.endswith(("js", ".php")))
    return [code for code in files if b"PaymentMethod" in code and _REGISTERS.search(code)]


def why_not_offered(id: str, store: Store, plugin: Bundle) -> str | None:
    """For a gateway that is available. Another plugin's is taken on trust."""
    if not store.gateway(id):
        return None
    scripts, own = _scripts(plugin), [kind for kind in store.block_types if kind.own]
    same = next((kind for kind in store.block_types if kind.id == id), None)
    if same and not same.is_active:
        return "its payment method type says that it is not active"
    named = {found[2].decode() for code in scripts for found in _NAMED.finditer(code)}
    calls = sum(len(re.findall(rb"registerPaymentMethod\)?\s*\(", code)) for code in scripts)
    if named and id not in named and calls == len(named) and len(store.gateways) == 1:
        return f"its script registers the name {min(named)!r}, which is not the gateway's id"
    # One type may serve several gateways, and a script needs no type at all.
    quoted = re.compile(rf"""['"`]{re.escape(id)}['"`]""")
    texts = [*(kind.data for kind in own), *(code.decode(errors="replace") for code in scripts)]
    is_loaded = not own or any(kind.is_active for kind in own)
    if same or (is_loaded and any(map(quoted.search, texts))):
        return None
    return "no active payment method type has its id" if own else "it has no payment method type"
