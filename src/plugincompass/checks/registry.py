"""What a check is, and which ones there are. Each file in `audit/` declares one."""

import importlib
import inspect
import pkgutil
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Literal, get_args

from plugincompass.checks import audit
from plugincompass.findings.finding_type import FindingType, declared_types
from plugincompass.models.problems import InvalidRequest
from plugincompass.models.request import RunRequest
from plugincompass.models.result import Category

if TYPE_CHECKING:
    from plugincompass.checks.audit_session import AuditSession

Need = Literal["browser", "woocommerce", "previous release"]
NEEDS: dict[Need, str] = {
    "browser": "a browser (test_mode both or visual)",
    "woocommerce": "WooCommerce among the required plugins",
    "previous release": "a previous release (upgrade_from)",
}
Work = Callable[["AuditSession"], Awaitable[None]]
# For `after`: the request's scenarios, and all checks that do not say this themselves.
EVERYTHING = "*"
# For `after`: the checks that open pages, and so learn what those give out.
PAGE_CHECKS = (
    "front-pages",
    "admin-screens",
    "admin-pages",
    "content-types",
    "shortcodes",
    "blocks",
)

_CHECKS: dict[str, "Check"] = {}


@dataclass(frozen=True)
class Check:
    id: str
    category: Category
    description: str
    run: Work
    needs: tuple[Need, ...]
    # The ids of the checks whose observations it uses. It runs even if they are turned off.
    after: tuple[str, ...]
    # Its budget on a quiet machine. The checks that may take longest start first.
    seconds: float
    is_on_by_default: bool
    # Whether it has nothing to work on without those that it comes after, and so turns them on.
    builds_on_them: bool = False
    # It runs after the others, on a fresh site where the plugin is as written, and not active.
    has_own_site: bool = False

    @property
    def summary(self) -> str:
        needs = [f"It needs {NEEDS[need]}." for need in self.needs]
        return " ".join(
            [self.description, *needs, *["It is off unless enabled."] * (not self.is_on_by_default)]
        )


def check(
    id: str,
    category: Category,
    *,
    needs: tuple[Need, ...] = (),
    after: tuple[str, ...] = (),
    seconds: float = 20,
    on_by_default: bool = True,
    builds_on_them: bool = False,
    own_site: bool = False,
) -> Callable[[Work], Work]:
    """Declares a check. The first paragraph of its docstring is what users read."""

    def declare(run: Work) -> Work:
        description = " ".join((inspect.getdoc(run) or "").partition("\n\n")[0].split())
        if id in _CHECKS or id in get_args(Category) or not description:
            raise ValueError(f"The check {id} needs an id of its own, and a docstring.")
        _CHECKS[id] = Check(
            id,
            category,
            description,
            run,
            needs,
            after,
            seconds,
            on_by_default,
            builds_on_them,
            own_site,
        )
        return run

    return declare


@cache
def all_checks() -> list[Check]:
    for module in pkgutil.iter_modules(audit.__path__):
        importlib.import_module(f"{audit.__name__}.{module.name}")
    return sorted(_CHECKS.values(), key=lambda check: check.id)


def all_finding_types() -> dict[str, FindingType]:
    all_checks()
    return declared_types()


@dataclass(frozen=True)
class Selection:
    chosen: Sequence[Check] = ()
    # The ids of those that would have run but for `disable_checks`.
    disabled: Sequence[str] = ()


def select_checks(request: RunRequest) -> Selection:
    """An id outranks a category. Between equals, turning off wins."""
    enable, disable = request.enable_checks, request.disable_checks
    if not (request.audit or enable or disable):
        return Selection()
    names = [*(check.id for check in all_checks()), *get_args(Category)]
    for name in (*enable, *disable):
        if name not in names:
            raise InvalidRequest(
                "unknown_check",
                f"There is no check or category {name[:80]!r}. Did you mean {nearest(name, names)!r}?",
                "`plugincompass checks` lists them.",
            )
    wanted = [
        check
        for check in all_checks()
        if check.id in enable
        or (check.is_on_by_default and (request.audit or check.category in enable))
    ]
    brought = {id for check in wanted if check.builds_on_them for id in check.after}
    wanted = [check for check in all_checks() if check in wanted or check.id in brought]
    disabled = [
        check.id
        for check in wanted
        if check.id in disable or (check.category in disable and check.id not in enable)
    ]
    return Selection([check for check in wanted if check.id not in disabled], disabled)


def nearest(name: str, names: Sequence[str]) -> str:
    return get_close_matches(name[:80].lower(), names, n=1, cutoff=0)[0]
