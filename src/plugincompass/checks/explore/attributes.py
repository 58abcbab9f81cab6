"""The attributes of a shortcode or block, each with valid values."""

import re
from dataclasses import replace

from plugincompass.checks.explore.values import Value, Values, value_for_input, value_for_schema
from plugincompass.checks.forms.sample_values import kind_of
from plugincompass.checks.inventory import Block, Schema
from plugincompass.findings.records import Callback
from plugincompass.source.dependence import Trust
from plugincompass.source.inputs import Input, attributes_read
from plugincompass.source.plugin_source import PluginSource, Spot

_SWITCHES = (("true", "false"), ("yes", "no"), ("on", "off"))
_OPPOSITE = {a: b for pair in _SWITCHES for a, b in (pair, pair[::-1])}


def attributes_of(source: PluginSource, subject: Callback | Block, code: Spot | None) -> Values:
    """`subject` is a shortcode or a block, and `code` is what renders it."""
    reads = {one.name: one for one in attributes_read(source, code)} if code else {}
    if isinstance(subject, Block):
        return {
            name: _of_block(name, value_for_schema(name, schema, reads.get(name)), schema)
            for name, schema in subject.attributes.items()
            # These are read from the block's markup, or are WordPress's own.
            if "source" not in schema and name not in ("lock", "metadata", "style")
        }
    # WordPress puts the names of a shortcode's attributes in lower case.
    names = [name for name in reads if re.fullmatch(r"[a-z_][a-z\d_-]*", name)]
    ids = [name for name in names if kind_of(name) == "id"]
    # One that is 0 unless it is given may bear the name of what it is the id of.
    ids = ids or [name for name in names if reads[name].default == "0" and not kind_of(name)]
    return {name: _of_shortcode(reads[name], is_id=name in ids) for name in names}


def _of_block(name: str, value: Value, schema: Schema) -> Value:
    """The editor may offer a list where the schema only says string or number."""
    is_free = not (value.others or "enum" in schema or value.sent == schema.get("default"))
    if not is_free:
        return value
    is_known = kind_of(name) not in (None, "id", "slug", "code")
    return replace(value, trust=min(value.trust, Trust.FITTING if is_known else Trust.GUESSED))


def _of_shortcode(read: Input, *, is_id: bool) -> Value:
    if is_id and read.default == "0":
        read = replace(read, default="", shape="integer")
    default = read.default or ""
    if choices := [choice for choice in read.choices if choice != default]:
        return Value(choices[0], Trust.DECLARED, tuple(choices[1:6]))
    if default in _OPPOSITE:
        return Value(_OPPOSITE[default], Trust.DECLARED)
    if default and kind_of(read.name) not in ("words", "number"):
        return Value(default, Trust.DECLARED)
    if default and kind_of(read.name) == "number" and not default.isdigit():
        return Value(default, Trust.DECLARED)
    if default.isdigit() and kind_of(read.name) == "number":
        return Value(str(int(default) + 1), Trust.DECLARED)
    return value_for_input(replace(read, shape="text") if read.shape == "list" else read)
