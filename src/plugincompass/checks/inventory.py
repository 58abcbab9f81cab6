"""What the plugin has registered, as WordPress tells it."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from plugincompass.findings.records import Callback, ProbeData

# A JSON schema, as a plugin wrote it: any key may hold anything.
Schema = dict[str, Any]


class Route(Callback):
    # The first of its methods.
    method: str
    methods: list[str] = []
    args: dict[str, Schema] = {}


class Ability(Callback):
    input: Schema = {}


class Uncallable(Callback):
    # Whether its hook had fired in that request, which went on all the same.
    has_fired: bool


class AdminPage(Callback):
    # Relative to the site.
    url: str


class ContentType(ProbeData):
    name: str
    has_screen: bool
    in_rest: bool
    rest_base: str = ""
    is_viewable: bool = True


class Block(ProbeData):
    name: str
    # A block that it has to stand in, if there is one.
    parent: str = ""
    # Whether it names a script for the editor, and whether the inserter is to show it.
    has_script: bool = False
    is_offered: bool = True
    attributes: dict[str, Schema] = {}


class PostMeta(ProbeData):
    """One that the block editor can save."""

    post_type: str
    key: str
    value: Schema


class Rules(ProbeData):
    added: dict[str, str] = {}
    unstored: list[str] = []
    query_vars: list[str] = []


class Inventory(ProbeData):
    """One kind of request's view: plugins register different things in each."""

    hooks: list[Callback] = []
    uncallable: list[Uncallable] = []
    # The names of the other functions that are hooked and exist.
    callable: list[str] = []
    shortcodes: list[Callback] = []
    routes: list[Route] = []
    abilities: list[Ability] = []
    renderers: list[Callback] = []
    binding_sources: list[Callback] = []
    widgets: list[str] = []
    # Each widget's update(), with its id as the hook.
    widget_updaters: list[Callback] = []
    admin_pages: list[AdminPage] = []
    post_types: list[ContentType] = []
    taxonomies: list[ContentType] = []
    post_meta: list[PostMeta] = []
    blocks: list[Block] = []
    rules: Rules = Rules()
    # The hooks that are scheduled.
    events: list[str] = []
    # All that the site has.
    roles: list[str] = []
    has_woocommerce: bool = False


@dataclass(frozen=True)
class Survey:
    front: Inventory = field(default_factory=Inventory)
    admin: Inventory = field(default_factory=Inventory)
    ajax: Inventory = field(default_factory=Inventory)
    rest: Inventory = field(default_factory=Inventory)
    # The dashboard's, with the plugin left out.
    without_plugin: Inventory = field(default_factory=Inventory)
    # The links to plugin pages that the menu has only with the plugin.
    own_menu_links: list[str] = field(default_factory=list)

    @property
    def views(self) -> tuple[Inventory, ...]:
        return (self.front, self.admin, self.ajax, self.rest)

    @cached_property
    def hooks(self) -> dict[str, Callback]:
        return {callback.hook: callback for view in self.views for callback in view.hooks}

    def hooked(self, pattern: str) -> Callback | None:
        """The plugin's first callback on a hook whose whole name matches."""
        return next((c for hook, c in self.hooks.items() if re.fullmatch(pattern, hook)), None)

    def all_hooked(self, pattern: str) -> list[Callback]:
        return [c for view in self.views for c in view.hooks if re.fullmatch(pattern, c.hook)]

    @property
    def has_woocommerce(self) -> bool:
        return any(view.has_woocommerce for view in self.views)

    def plugin_types(self) -> list[str]:
        """What kind of plugin this is, for the operator's metrics."""
        hooks = self.hooks
        signs = {
            "gateway": "woocommerce_payment_gateways" in hooks,
            "block": self.front.blocks or self.admin.blocks,
            "shortcode": self.front.shortcodes or self.admin.shortcodes,
            "post_type": self.front.post_types or self.admin.post_types,
            "rest_api": self.rest.routes,
            "ajax": any(hook.startswith("wp_ajax_") for hook in hooks),
            "widget": "widgets_init" in hooks,
            "cron": hooks.keys() & self.front.events,
            "admin_page": self.admin.admin_pages,
        }
        return [kind for kind, sign in signs.items() if sign]
