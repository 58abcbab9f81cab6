"""macOS's sandbox-exec."""

from collections.abc import Sequence
from pathlib import Path

from plugincompass.hosts.sandbox.base import SYSTEM_FILES, Access, Sandbox

_MAC_FILES = (
    "/System /Library/Apple /Library/Frameworks /Library/Developer/CommandLineTools /opt/local "
    "/opt/homebrew /private/var/db/dyld /private/var/db/timezone /private/var/select "
    "/private/etc/ssl /dev/random /dev/urandom"
)
_PROFILE = """(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-shm ipc-posix-sem)
(allow process-info* signal (target same-sandbox))
(allow file-read-data (vnode-type DIRECTORY))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))"""
_MACHINES_NETWORK = """(allow network* (local ip) (remote ip))
(allow system-socket)
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))"""


class SandboxExec(Sandbox):
    name = "sandbox-exec"

    def command(self, argv: Sequence[str], access: Access) -> list[str]:
        readable = [*SYSTEM_FILES, *map(Path, _MAC_FILES.split()), *access.readable]
        rules = [_PROFILE]
        # Paths are parameters, so that none is read as a part of the profile.
        parameters: list[str] = []
        for rights, paths in (("file-read*", readable), ("file* network*", access.writable)):
            for path in paths:
                rules.append(f'(allow {rights} (subpath (param "P{len(parameters)}")))')
                parameters.append(f"-DP{len(parameters)}={path.resolve()}")
        if network := access.network:
            site, proxy = (
                f'"localhost:{port}"' for port in (network.site_port, network.proxy_port)
            )
            rules.append(f"(allow network-bind network-inbound (local tcp {site}))")
            rules.append(f"(allow network-outbound (remote tcp {site}) (remote tcp {proxy}))")
        else:
            rules.append(_MACHINES_NETWORK)
        return ["/usr/bin/sandbox-exec", *parameters, "-p", "\n".join(rules), *argv]
