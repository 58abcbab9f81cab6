"""Runs a command under Landlock. The first argument holds the rules, as JSON.

Landlock covers files and TCP ports, and a seccomp filter refuses every other kind of socket.
"""

import ctypes
import errno
import json
import os
import signal
import stat
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _IO_URING_SETUP = 444, 445, 446, 425
_EXECUTE, _WRITE_FILE, _READ_FILE, _LIST, _MAKE_DEVICE = 1, 2, 4, 8, 1 << 6 | 1 << 11
# With those to truncate, to control a device and to connect to a Unix socket.
_RIGHTS_OF_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | 7 << 14
_BIND_AND_CONNECT, _ABSTRACT_SOCKETS_AND_SIGNALS = 3, 3
# The versions of Landlock that brought TCP ports, devices, scopes and Unix sockets.
_PORTS, _DEVICES, _SCOPES, _UNIX_SOCKETS = 4, 5, 6, 9
# For each machine: seccomp's name for it, and the calls socket, setsid and setpgid.
_MACHINES = {"x86_64": (0xC000003E, 41, 112, 109), "aarch64": (0xC00000B7, 198, 157, 154)}
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES
_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes) -> int:
    given = (ctypes.c_long(one) if isinstance(one, int) else one for one in arguments)
    if (result := int(getattr(_libc, function)(*given))) < 0:
        sys.exit(f"Landlock cannot be used: {os.strerror(ctypes.get_errno())}.")
    return result


def restrict(version: int, readable: list[str], writable: list[str], ports: list[int]) -> None:
    handled = (1 << 15 + (version >= _DEVICES) + (version >= _UNIX_SOCKETS)) - 1
    scopes = _ABSTRACT_SOCKETS_AND_SIGNALS * (version >= _SCOPES)
    wanted = struct.pack("QQQ", handled, _BIND_AND_CONNECT * bool(ports), scopes)
    ruleset = call("syscall", _CREATE_RULESET, wanted, len(wanted), 0)
    # Programs list the folders above their own, and PHP those of its settings.
    grants = [
        (["/"], _LIST),
        (readable, _EXECUTE | _READ_FILE),
        (writable, handled & ~_MAKE_DEVICE),
    ]
    for paths, rights in grants:
        for path in filter(os.path.exists, paths):
            place = os.open(path, os.O_PATH)
            fitting = (
                rights if stat.S_ISDIR(os.fstat(place).st_mode) else rights & _RIGHTS_OF_A_FILE
            )
            call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", fitting, place), 0)
    for port in ports:
        call("syscall", _ADD_RULE, ruleset, 2, struct.pack("QQ", _BIND_AND_CONNECT, port), 0)
    call("syscall", _RESTRICT_SELF, ruleset, 0)


def filter_calls(*, is_site: bool, allows_unix: bool) -> None:
    """A site's processes also stay in their group, so that they all end with it."""
    machine, socket, *leaving_the_group = _MACHINES[os.uname().machine]

    def if_equal(value: int, verdict: int) -> list[tuple[int, int, int, int]]:
        return [(_IF_EQUAL, 0, 1, value), (_RETURN, 0, 0, verdict)]

    def unless(verdict: int, *values: int) -> list[tuple[int, int, int, int]]:
        tests = [(_IF_EQUAL, len(values) - n, 0, value) for n, value in enumerate(values)]
        return [*tests, (_RETURN, 0, 0, verdict)]

    # The data holds the call's number at 0, the machine at 4, and arguments at 16, 24 and 32.
    steps = [(_LOAD, 0, 0, 4), *unless(_REFUSE, machine), (_LOAD, 0, 0, 0)]
    steps += [(_IF_AT_LEAST, 0, 1, 1 << 30), (_RETURN, 0, 0, _REFUSE)]
    for number in [_IO_URING_SETUP, *leaving_the_group * is_site]:
        steps += if_equal(number, _REFUSE)
    steps += [*unless(_ALLOW, socket), (_LOAD, 0, 0, 16)]
    steps += if_equal(1, _ALLOW if allows_unix else _REFUSE)
    if is_site:
        # IPv4 or IPv6, a stream, and TCP.
        steps += [*unless(_REFUSE, 2, 10), (_LOAD, 0, 0, 24), (_AND, 0, 0, 15), *unless(_REFUSE, 1)]
        steps += [(_LOAD, 0, 0, 32), *unless(_REFUSE, 0, 6)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    call("prctl", 22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0)


def give_up_privileges() -> None:
    """Root keeps only its right to pass files' permissions, which Landlock still overrules."""
    call("prctl", 38, 1, 0, 0, 0)
    header, held = struct.pack("Ii", 0x20080522, 0), ctypes.create_string_buffer(24)
    _libc.capget(header, held)
    kept = struct.unpack_from("I", held)[0] & 2
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def main(rules_text: str, *argv: str) -> None:
    rules, version = json.loads(rules_text), call("syscall", _CREATE_RULESET, 0, 0, 1)
    if version < _PORTS or os.uname().machine not in _MACHINES:
        sys.exit("This kernel's Landlock cannot restrict the network.")
    give_up_privileges()
    restrict(version, rules["readable"], rules["writable"], rules["ports"] or [])
    filter_calls(is_site=bool(rules["ports"]), allows_unix=version >= _UNIX_SOCKETS)
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(argv[0], argv)


if __name__ == "__main__":
    main(*sys.argv[1:])
