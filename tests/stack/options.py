"""The ways in which hosts differ."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    web: Literal["nginx", "apache"] = "nginx"
    workers: int = 5
    table_prefix: str = "host_"
    may_make_databases: bool = False
    https: bool = False
    subdomains: bool = False
    # False gives nginx only what a single site needs.
    rewrite_rules: bool = True
    # A network plugin, a must-use plugin and an object cache, each of which shows if it loads.
    extras: bool = False
    # WordPress in /wp, its content in /app, and its constants set by a class that refuses repeats.
    bedrock: bool = False
    # On nginx: the headers that its page cache ignores. None is no cache.
    cache_ignores: str | None = None
    # On nginx: the user and password that it asks for.
    basic_auth: tuple[str, str] | None = None
