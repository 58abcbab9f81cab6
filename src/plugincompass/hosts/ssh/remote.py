"""What the agent tells of the host, and the addresses that follow from it."""

import asyncio
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel

from plugincompass.hosts.base import Platform, is_version
from plugincompass.hosts.php_code import code_digest, code_files
from plugincompass.hosts.ssh.agent import Agent
from plugincompass.hosts.ssh.wp_config import HOOK_MARK
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.settings import Settings


class SetupRecord(BaseModel):
    """Kept on the host, so that teardown undoes only what set-up did."""

    format: Literal[1] = 1
    converted: bool = False
    proven: bool = False


class Remote(BaseModel):
    core_dir: str
    config_file: str
    private_dir: str | None
    url: str
    home_url: str
    prefix: str
    is_network: bool
    subdomains: bool
    wordpress: str
    # The command line's version. The web server's is known only once it has been asked.
    php: str
    site_php: str | None
    php_program: str
    disabled_functions: list[str]
    wp_cli: str | None
    wp_cli_is_php: bool
    # The script that starts our unpacked copy of it.
    wp_cli_entry: str | None
    can_unpack_wp_cli: bool
    free_bytes: int
    is_hooked: bool
    has_code: bool
    setup: SetupRecord | None

    @property
    def home_dir(self) -> str:
        return f"{self.core_dir}/wp-content/plugincompass"

    @property
    def code_dir(self) -> str:
        return f"{self.private_dir}/code/{code_digest()}"

    @property
    def has_own_folder(self) -> bool:
        """As in Bedrock, where the site is at / and WordPress at /wp."""
        return urlsplit(self.url).path != urlsplit(self.home_url).path

    def base_url(self, settings: Settings) -> str:
        url = urlsplit(settings.base_url or self.url)
        domain = settings.subsite_domain
        if domain and (self.subdomains or not settings.base_url):
            port = f":{url.port}" if url.port and ":" not in domain else ""
            url = url._replace(netloc=domain + port)
        return url.geturl()

    def site_url(self, settings: Settings, site_id: str) -> str:
        url = urlsplit(self.base_url(settings))
        if self.subdomains:
            return url._replace(netloc=f"{site_id}.{url.netloc.removeprefix('www.')}").geturl()
        return f"{url.geturl()}/{site_id}"

    def is_multisite(self, settings: Settings) -> bool:
        return self.is_network if settings.multisite is None else settings.multisite

    def require_functions(self) -> None:
        if self.disabled_functions:
            raise HostError(
                "php_function_disabled",
                f"The host's command-line PHP has {', '.join(self.disabled_functions)} disabled.",
                f"Have that taken out of disable_functions for {self.php_program}, or set "
                "TEST_WP_PHP to another PHP. The web server's PHP can stay as it is.",
            )

    def require_wp_cli(self, settings: Settings) -> None:
        if not self.wp_cli:
            raise HostError(
                "wp_cli_missing",
                f"The host has no program {settings.wp_cli!r}.",
                "Install WP-CLI there, or set TEST_WP_CLI to its path.",
            )

    def require_set_up(self, *, proven: bool) -> None:
        if not (self.is_hooked and self.setup and (self.setup.proven or not proven)):
            raise HostError(
                "host_not_set_up",
                f"The WordPress in {self.core_dir} is not set up for test sites.",
                "Run `plugincompass host setup`, and follow what it says.",
            )

    def require_platform(self, platform: Platform) -> None:
        offers = (
            ("PHP", platform.php, self.site_php or self.php),
            ("WordPress", platform.wordpress, self.wordpress),
            ("the database", "sqlite" if platform.database == "sqlite" else None, "mysql"),
        )
        for what, wanted, actual in offers:
            if wanted and not is_version(actual, wanted):
                raise InvalidRequest(
                    "version_unavailable",
                    f"The SSH host has {what} {actual}, and cannot give {wanted}.",
                    "Leave that out, or unset TEST_WP_HOST: the embedded host lets you choose.",
                )

    def require_isolation(self, settings: Settings) -> None:
        if settings.multisite and not self.is_network:
            raise HostError(
                "not_a_network",
                "TEST_WP_MULTISITE is true, and the host's WordPress is not a network.",
                "Run `plugincompass host setup` to convert it, or set TEST_WP_MULTISITE=false.",
            )


def greet(agent: Agent, settings: Settings) -> asyncio.Future[Any]:
    return agent.call(
        "hello",
        path=settings.wp_path,
        wp_cli=settings.wp_cli,
        php=settings.php or "php",
        code=code_digest(),
        hook_mark=HOOK_MARK,
    )


async def install_code(agent: Agent, remote: Remote) -> None:
    if not remote.has_code:
        files = {name: code.decode() for name, code in code_files().items()}
        await agent.call("install_code", code=code_digest(), files=files)
    if remote.can_unpack_wp_cli:
        remote.wp_cli_entry = await agent.start_program(
            "unpack_wp_cli", {}, 120, program=remote.wp_cli
        )
