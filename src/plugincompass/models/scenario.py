"""A scenario: one thing to do on the site, and what must come of it."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from plugincompass.models.assertions import Assertions as Assertions
from plugincompass.models.http_mock import HttpMock, Method
from plugincompass.models.strict import StrictModel
from plugincompass.models.texts import SiteUrl, Text
from plugincompass.models.upload import Upload
from plugincompass.models.visual import VisualAction

ScenarioType = Literal[
    "endpoint",
    "admin_page",
    "ajax",
    "shortcode",
    "hook",
    "visual",
    "custom",
    "form",
    "block",
    "checkout",
    "ability",
]
MOST_AT_ONCE = 20
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_MOST_DAYS = 3650


def _require_no_nul(line: str) -> str:
    if "\0" in line or not line.strip():
        raise ValueError("must be a shell line, such as: wp option get blogname")
    return line.replace("\r\n", "\n")


ShellLine = Annotated[str, Field(max_length=100_000), AfterValidator(_require_no_nul)]
_BUILT_IN_PLACEHOLDERS = ("plugin_slug", "site_url", "table_prefix", "error_log")


def _seconds_of(duration: str) -> int:
    return sum(int(n) * _SECONDS_IN[unit] for n, unit in re.findall(r"(\d+) ?([smhd])", duration))


class Capture(StrictModel):
    json_path: Text | None = Field(
        None, alias="json", description="A path such as data.items[0].id."
    )
    selector: Text | None = Field(None, description="The first match's text.")
    attribute: Text | None = Field(None, description="With selector: this attribute instead.")
    regex: Text | None = Field(None, description="The first group, or else the whole match.")
    source: Literal["output", "mail"] = Field(
        "output", alias="from", description="mail reads the step's last mail that has it."
    )

    @model_validator(mode="after")
    def _reads_in_one_way(self) -> Self:
        if sum(way is not None for way in (self.json_path, self.selector, self.regex)) != 1:
            raise ValueError("give one of 'json', 'selector' and 'regex'")
        if self.attribute and not self.selector:
            raise ValueError("'attribute' needs a 'selector'")
        try:
            re.compile(self.regex or "")
        except re.error as error:
            raise ValueError(f"'regex' is not a regular expression: {error}") from error
        return self


_HTTP_TYPES = {"endpoint", "admin_page", "ajax", "custom"}
# A key on a type that does not read it would be a check that cannot fail.
_TYPES_THAT_READ = {
    "method": _HTTP_TYPES,
    "data": {*_HTTP_TYPES, "form"},
    "json_body": _HTTP_TYPES,
    "headers": _HTTP_TYPES,
    "nonce_action": _HTTP_TYPES,
    "nonce_field": _HTTP_TYPES,
    "action": {"ajax"},
    "shortcode": {"shortcode", "form"},
    "fields": {"form", "checkout"},
    "payment_method": {"checkout"},
    "shipping_method": {"checkout"},
    "coupon": {"checkout"},
    "checkout": {"checkout"},
    "order_status": {"checkout"},
    "files": {*_HTTP_TYPES, "form"},
    "submit": {"form"},
    "block": {"block"},
    "attributes": {"block"},
    "actions": {"visual", "block"},
    "hook": {"hook"},
    "args": {"hook"},
    "ability": {"ability"},
    "input": {"ability"},
    "at_once": {*_HTTP_TYPES, "form", "shortcode", "ability"},
}


class Scenario(StrictModel):
    name: Text = Field(description="What the scenario shows.")
    type: ScenarioType = Field(
        description="endpoint: request url logged out. admin_page: request url as administrator. "
        "ajax: post action to admin-ajax. shortcode: render it in a page. hook: check that the "
        "plugin is on it. custom: run wp_cli_command. visual: open url in a browser. "
        "block: insert it in the editor, publish, and see the page. "
        "form: load url or shortcode, fill in its form and send it. "
        "checkout: buy WooCommerce's test product. ability: run it as administrator."
    )
    url: SiteUrl | None = Field(None, description="Relative to the site, such as /my-page.")
    selector: Text | None = Field(None, description="A CSS selector that must match in the HTML.")
    expected_text: Text | None = Field(
        None, description="Text that the page, or the selector's match, must show."
    )
    wp_cli_command: ShellLine | None = Field(
        None,
        description="A shell line in which wp is bound to this site. {plugin_slug}, {site_url}, "
        "{table_prefix} and {error_log} are filled in.",
    )
    assertions: Assertions = Field(default_factory=Assertions, description="What must hold.")
    method: Method | None = Field(None, description="GET by default; POST with data or json.")
    data: dict[str, JsonValue] | None = Field(
        None, description="Form fields. form: further ones, which a script would add."
    )
    json_body: JsonValue = Field(None, alias="json", description="A JSON body.")
    headers: dict[str, str] | None = Field(None, description="Request headers.")
    user: Text | None = Field(
        None, description="A role, a login, or anonymous. Add -2 for a second such user."
    )
    action: Text | None = Field(None, description="ajax: the action, unless it is in url.")
    nonce_action: Text | None = Field(None, description="Adds a valid nonce for this action.")
    nonce_field: Text | None = Field(
        None, description="The nonce's field, if not _wpnonce, _ajax_nonce, nonce or security."
    )
    shortcode: Text | None = Field(
        None, description='shortcode: a tag, or [tag with="attributes"].'
    )
    block: Text | None = Field(None, description="block: its name, such as my-plugin/note.")
    attributes: dict[str, JsonValue] | None = Field(None, description="block: its attributes.")
    actions: list[VisualAction] | None = Field(
        None, max_length=200, description="visual, block: done in the browser, in order."
    )
    hook: Text | None = Field(None, description="hook: the action's or filter's name.")
    args: list[JsonValue] | None = Field(
        None, description="hook: apply it with these, and assert on the value and what it prints."
    )
    ability: Text | None = Field(None, description="ability: its name, such as my-plugin/count.")
    input: JsonValue = Field(None, description="ability: its input.")
    fields: dict[str, str | bool | list[str]] | None = Field(
        None,
        description="form, checkout: values by field name or label. true and false tick and untick.",
    )
    files: dict[str, Text | Upload] | None = Field(
        None, description="Uploads by field name: a path, or {name, content}."
    )
    submit: Text | None = Field(
        None, description="form: the button's text, name, value or selector. By default the first."
    )
    payment_method: Text | None = Field(None, description="checkout: a gateway's id, or else cod.")
    shipping_method: Text | None = Field(None, description="checkout: a method's or rate's id.")
    coupon: Text | None = Field(None, description="checkout: a coupon's code.")
    checkout: Literal["classic", "block"] | None = Field(
        None, description="checkout: which one. By default classic."
    )
    order_status: Text | None = Field(None, description="checkout: the status that must result.")
    capture: dict[str, Capture] | None = Field(
        None, description="Values to keep by name. Later steps write {name}."
    )

    after: str | None = Field(
        None, description="First move the clock on, such as 90m or 7d, and run the events then due."
    )
    at_once: int | None = Field(
        None, ge=2, le=MOST_AT_ONCE, description="Send the request this many times together."
    )
    http_mocks: list[HttpMock] | None = Field(None, description="For this step alone.")

    @field_validator("after")
    @classmethod
    def _is_a_duration(cls, after: str) -> str:
        if not re.fullmatch(r"([0-9]{1,9} ?[smhd] ?){1,4}", after):
            raise ValueError("must be a whole number with s, m, h or d, such as 7d")
        if _seconds_of(after) > _MOST_DAYS * _SECONDS_IN["d"]:
            raise ValueError(f"is over the limit of {_MOST_DAYS}d")
        return after

    @property
    def seconds_later(self) -> int:
        return _seconds_of(self.after or "")

    @field_validator("capture")
    @classmethod
    def _names_are_free(cls, capture: dict[str, Capture]) -> dict[str, Capture]:
        for name in capture:
            if not re.fullmatch(r"[A-Za-z_][\w-]*", name, re.A) or name in _BUILT_IN_PLACEHOLDERS:
                raise ValueError(f"{name[:80]!r} cannot be a capture's name; use one like order_id")
        return capture

    @field_validator("method", mode="before")
    @classmethod
    def _in_capitals(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method

    @field_validator("headers")
    @classmethod
    def _one_line_each(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.A) or re.search(
                r"[\r\n\0]", value
            ):
                raise ValueError(f"{name!r} is not a header name with a one-line value")
            if name.lower() in ("host", "content-length") or "plugincompass" in name.lower():
                raise ValueError(f"{name!r} is set by the test run; remove it")
        return {name: value.strip() for name, value in headers.items()}

    @property
    def ajax_action(self) -> str | None:
        in_url = parse_qs(urlsplit(self.url or "").query).get("action", [None])[0]
        in_data = (self.data or {}).get("action")
        return self.action or in_url or (str(in_data) if in_data else None)

    @property
    def subject(self) -> str | None:
        """The shortcode or hook, which `selector` names when its own key is absent."""
        return self.shortcode or self.hook or self.selector

    @property
    def css_selector(self) -> str | None:
        names_subject = self.type in ("shortcode", "hook") and not (self.shortcode or self.hook)
        # A form's selector chooses the form, and says nothing of the answer.
        return None if names_subject or self.type == "form" else self.selector

    @property
    def acting_user(self) -> str:
        is_admin_form = self.type == "form" and "wp-admin" in (self.url or "")
        is_for_admin = is_admin_form or self.type in ("admin_page", "ajax", "ability")
        user = self.user or ("admin" if is_for_admin else "anonymous")
        return "administrator" if user == "admin" else user

    @property
    def checks_content(self) -> bool:
        """Whether it says what the answer must hold, or what must come of it."""
        said = self.assertions.model_dump(exclude_defaults=True).keys()
        vague = {"status_code", "any_status", "not_contains", "held_by"}
        return bool(self.css_selector or self.expected_text or said - vague)

    @property
    def needs_browser(self) -> bool:
        return self.type in ("visual", "block")

    @property
    def makes_request(self) -> bool:
        return self.type != "custom" or self.url is not None

    @model_validator(mode="after")
    def _has_what_its_type_needs(self) -> Self:
        needs = {
            "ajax": ("action", self.ajax_action),
            "shortcode": ("shortcode", self.subject),
            "hook": ("hook", self.subject),
            "block": ("block", self.block),
            "ability": ("ability", self.ability),
            "custom": ("wp_cli_command", self.wp_cli_command),
        }
        key, value = needs.get(self.type, ("url", self.url))
        # A form with neither url nor shortcode is on the page where the last step ended.
        if not value and self.type not in ("form", "checkout"):
            raise ValueError(f"a scenario of type {self.type} needs '{key}'")
        return self

    @model_validator(mode="after")
    def _every_key_is_checked(self) -> Self:
        for key, types in _TYPES_THAT_READ.items():
            is_read = self.type in types and self.makes_request
            if getattr(self, key) is not None and not is_read:
                shown = key.removesuffix("_body")
                raise ValueError(f"'{shown}' has no effect on this {self.type} scenario; remove it")
        if self.assertions.wp_cli_success is not None and not self.wp_cli_command:
            raise ValueError("'wp_cli_success' needs a 'wp_cli_command'")
        if self.assertions.status_code and not self.makes_request:
            raise ValueError("'status_code' needs a 'url'; for a command use 'wp_cli_success'")
        if (self.assertions.stores is not None) and not self.makes_request:
            raise ValueError("'stores' needs a 'url'; it looks at what a request wrote")
        if self.needs_browser and self.assertions.any_status:
            raise ValueError("'any_status' has no effect in a browser; remove it")
        if self.assertions.no_console_errors and self.type != "visual":
            raise ValueError("'no_console_errors' needs a scenario of type visual")
        if self.type == "block" and self.assertions.stores is not None:
            raise ValueError("a block's post is always stored; remove 'stores'")
        if self.assertions.headers and (self.needs_browser or not self.makes_request):
            raise ValueError("the assertion 'headers' needs a request outside the browser")
        if self.assertions.any_status and self.assertions.status_code:
            raise ValueError("give 'any_status' or 'status_code', not both")
        if self.user and not self.makes_request:
            raise ValueError("'user' needs a 'url'; for a command use wp --user=admin")
        if self.data is not None and self.json_body is not None:
            raise ValueError("give 'data' or 'json', not both")
        if self.files and (self.json_body is not None or self.method not in (None, "POST")):
            raise ValueError("PHP reads 'files' only from a POST with no 'json'")
        if self.url and (self.type == "shortcode" or self.shortcode):
            raise ValueError("a shortcode is rendered in a page of its own; remove 'url'")
        if self.url and self.type == "ability":
            raise ValueError("an ability is run by its name; remove 'url'")
        if self.type == "checkout" and (
            self.url or self.assertions.status_code or self.assertions.stores is not None
        ):
            raise ValueError("a checkout takes no 'url', 'status_code' or 'stores'; remove it")
        if (held_by := self.assertions.held_by) is not None and held_by > (self.at_once or -1):
            raise ValueError("'held_by' needs an 'at_once' that is at least as large")
        if self.nonce_field and not self.nonce_action:
            raise ValueError("'nonce_field' needs a 'nonce_action'")
        return self
