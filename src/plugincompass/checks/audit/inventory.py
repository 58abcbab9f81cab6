"""What the plugin has registered, as WordPress tells it."""

from typing import Any

from pydantic import BaseModel


class Callback(BaseModel):
    name: str
    # The hook, shortcode, route or page that it serves.
    hook: str
    file: str
    line: int
    last_line: int
    parameters: int
    own: bool
    exists: bool
    method: str = "GET"
    url: str = ""
    listed: bool = False


class ContentType(BaseModel):
    name: str
    has_screen: bool


class Block(BaseModel):
    name: str
    stands_alone: bool


class Rules(BaseModel):
    added: dict[str, Any] = {}
    unstored: list[str] = []
    query_vars: list[Any] = []


class Inventory(BaseModel):
    """One kind of request's view: plugins register different things in each."""

    hooks: list[Callback] = []
    uncallable: list[Callback] = []
    # The names of the other functions that are hooked and exist.
    callable: list[str] = []
    shortcodes: list[Callback] = []
    routes: list[Callback] = []
    renderers: list[Callback] = []
    widgets: list[str] = []
    admin_pages: list[Callback] = []
    post_types: list[ContentType] = []
    taxonomies: list[ContentType] = []
    blocks: list[Block] = []
    rules: Rules = Rules()
    # Each scheduled hook, and whether anything is on it.
    events: dict[str, bool] = {}


class Survey(BaseModel):
    front: Inventory
    admin: Inventory
    ajax: Inventory
    rest: Inventory

    @property
    def views(self) -> tuple[Inventory, ...]:
        return (self.front, self.admin, self.ajax, self.rest)

    @property
    def hooks(self) -> dict[str, Callback]:
        return {callback.hook: callback for view in self.views for callback in view.hooks}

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
            "cron": hooks.keys() & self.front.events.keys(),
            "admin_page": self.admin.admin_pages,
        }
        return [kind for kind, sign in signs.items() if sign]
