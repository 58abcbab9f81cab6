"""The SSH server, with its default limits, a banner and a talkative shell."""

from pathlib import Path

from tests.stack.accounts import IS_ROOT, give
from tests.stack.servers import Server, call, program


def new_key(file):
    """Gives the public half."""
    call(program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file)
    return Path(f"{file}.pub").read_text().strip()


def sshd(folder, account, port):
    if IS_ROOT:
        # Its service unit would make this, and sshd will not start without it.
        Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {new_key(folder / 'host_key')}\n")
    new_key(folder / "client_key")
    (folder / "client_key.pub").chmod(0o644)
    (folder / "banner").write_text("Authorised use only.\n")
    home = folder.make("home")
    for name in (".bashrc", ".profile", ".zshenv"):
        folder.render("profile.sh", f"home/{name}")
    give(account, home)
    config = folder.render("sshd_config", port=port, user=account.pw_name)
    return Server([program("sshd"), "-D", "-e", "-f", config], port, folder / "sshd.log")
