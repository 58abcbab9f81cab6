"""Putting our files and lines on a host, and taking them off again."""

import secrets
import shlex
from collections.abc import Callable
from urllib.parse import urlsplit

from plugincompass.hosts.basic_auth import authorization_of
from plugincompass.hosts.php_code import GUARD, code_files
from plugincompass.hosts.ssh import rewrites, wp_config
from plugincompass.hosts.ssh.agent import Agent
from plugincompass.hosts.ssh.lane_databases import remove_lane_databases
from plugincompass.hosts.ssh.preflight import require_supported, will_convert
from plugincompass.hosts.ssh.programs import php_environment, wp_cli_command
from plugincompass.hosts.ssh.remote import Remote, SetupRecord
from plugincompass.models.problems import HostError, InvalidRequest
from plugincompass.models.settings import Settings

_NETWORK_TABLES = ("blogs", "blogmeta", "registration_log", "signups", "site", "sitemeta")


class Installation:
    def __init__(self, agent: Agent, remote: Remote, settings: Settings) -> None:
        self.done: list[str] = []
        self._agent = agent
        self._remote = remote
        self._settings = settings
        self._record = remote.setup or SetupRecord()
        self._private = remote.private_dir or f"{remote.home_dir}/private-{secrets.token_hex(16)}"

    async def wp(self, *arguments: str) -> str:
        """WP-CLI on the host's own site, with none of its plugins."""
        remote = self._remote
        argv = [
            *wp_cli_command(remote, self._settings),
            f"--path={remote.core_dir}",
            "--skip-plugins",
            "--skip-themes",
        ]
        line = f"umask 022; {shlex.join([*argv, *arguments])}"
        done = await self._agent.run(
            line, remote.core_dir, php_environment(remote, self._settings), 120
        )
        if done.exit_code != 0:
            raise HostError(
                "wp_cli_failed",
                f"`wp {' '.join(arguments[:2])}` failed on the host: {done.output[-400:]}",
                "Make that command work as the SSH user, then run this again.",
            )
        return done.stdout

    async def _edit(self, file: str, change: Callable[[str], str]) -> bool:
        # Undecodable bytes pass through unchanged.
        before = (await self._agent.read(file) or b"").decode(errors="surrogateescape")
        if (after := change(before)) == before:
            return False
        if after:
            await self._agent.write(file, after.encode(errors="surrogateescape"))
        else:
            await self._agent.call("remove", path=file)
        return True

    async def save_record(self, **changes: bool) -> None:
        self._record = self._record.model_copy(update=changes)
        content = (GUARD + self._record.model_dump_json()).encode()
        await self._agent.write(f"{self._private}/host.php", content, 0o600)

    async def install(self, confirm: Callable[[str], bool]) -> None:
        remote = self._remote
        remote.require_functions()
        remote.require_wp_cli(self._settings)
        converts = will_convert(remote, self._settings)
        await require_supported(self._agent, remote, self._settings)
        await self.wp("core", "is-installed")
        if converts and not confirm(f"Convert {remote.url} to a multisite network?"):
            raise InvalidRequest(
                "not_confirmed",
                "The host is a single site, and was left as it is.",
                "Pass --yes to convert it, or set TEST_WP_MULTISITE=false to test without a network.",
            )
        await self._back_up_config()
        await self.save_record()
        gate = code_files()["ssh/gate.php"]
        gate = gate.replace(b"PRIVATE_FOLDER", self._private.rpartition("/")[2].encode())
        await self._agent.write(f"{remote.home_dir}/index.php", b"<?php\n", 0o644)
        await self._agent.write(f"{remote.home_dir}/gate.php", gate, 0o644)
        gate_file = f"{remote.home_dir}/gate.php"
        # Before the conversion, so that a wp-config.php that cannot be written stops nothing halfway.
        if await self._edit(remote.config_file, lambda text: wp_config.with_hooks(text, gate_file)):
            self.done.append(f"Added two lines to {remote.config_file}.")
        if converts:
            await self._convert()
        await self._reload_config()

    async def _reload_config(self) -> None:
        url, authorization = self._remote.base_url(self._settings), authorization_of(self._settings)
        await self._agent.call("reload_config", url=url, authorization=authorization)

    async def _back_up_config(self) -> None:
        backup = f"{self._private}/wp-config.backup.php"
        if await self._agent.read(backup) is None:
            config = await self._agent.read(self._remote.config_file) or b""
            await self._agent.write(backup, f"{GUARD}\n".encode() + config, 0o600)
            self.done.append(f"Saved wp-config.php as {backup}, below its first line.")

    async def _convert(self) -> None:
        url = urlsplit(self._remote.url)
        await self.save_record(converted=True)
        await self.wp("eval-file", await self._upload("convert.php"), url.netloc, f"{url.path}/")
        constants: dict[str, str | int | bool] = {
            "MULTISITE": True,
            "SUBDOMAIN_INSTALL": False,
            "DOMAIN_CURRENT_SITE": url.netloc,
            "PATH_CURRENT_SITE": f"{url.path}/",
            "SITE_ID_CURRENT_SITE": 1,
            "BLOG_ID_CURRENT_SITE": 1,
        }
        await self._edit(
            self._remote.config_file, lambda text: wp_config.with_network(text, constants)
        )
        self.done.append("Converted the site to a subdirectory network.")

    async def _upload(self, name: str) -> str:
        file = f"{self._private}/{name}"
        await self._agent.write(file, code_files()[f"ssh/{name}"], 0o600)
        return file

    async def write_apache_rules(self) -> None:
        base = urlsplit(self._remote.base_url(self._settings)).path
        file = f"{self._remote.core_dir}/.htaccess"
        if await self._edit(file, lambda text: rewrites.with_apache_rules(text, base)):
            self.done.append(f"Added rewrite rules to {file}.")

    async def remove(self) -> None:
        remote, agent = self._remote, self._agent
        if remote.private_dir:
            if await agent.call("tickets"):
                raise HostError("host_busy", "Runs are using the host.", "Wait for them to end.")
            await agent.call("cleanup")
            for site in await agent.call("sites"):
                await agent.call("delete", site=site["id"])
            await agent.call("delete_templates")
            self.done += await remove_lane_databases(agent)
        if self._record.converted:
            await self._undo_conversion()
        config = remote.config_file
        if await self._edit(config, lambda text: wp_config.without(text, wp_config.HOOK_MARK)):
            self.done.append(f"Removed our lines from {config}.")
        if await self._edit(f"{remote.core_dir}/.htaccess", rewrites.without_apache_rules):
            self.done.append("Removed our rules from .htaccess.")
        if remote.private_dir and await agent.call("remove_home"):
            self.done.append(f"Removed all test sites and templates, and {remote.home_dir}.")

    async def _undo_conversion(self) -> None:
        remote, prefix = self._remote, self._remote.prefix
        in_use = (
            f"SELECT 1 FROM `{prefix}blogs` WHERE blog_id > 1 UNION SELECT 1 FROM `{prefix}sitemeta` "
            "WHERE meta_key = 'active_sitewide_plugins' AND meta_value != 'a:0:{}'"
        )
        if remote.is_network and await self._agent.call("sql", statement=in_use):
            self.done.append("Kept the network, which now has sites or plugins of its own.")
            return
        mark = wp_config.NETWORK_MARK
        await self._edit(remote.config_file, lambda text: wp_config.without(text, mark))
        await self._reload_config()
        tables = ", ".join(f"`{prefix}{name}`" for name in _NETWORK_TABLES)
        await self._agent.call("sql", statement=f"DROP TABLE IF EXISTS {tables}")
        self.done.append("Made the network a single site again.")
