"""PHP-FPM, and nginx or Apache in front of it."""

import base64
import grp
import hashlib

from tests.stack.accounts import IS_ROOT, give
from tests.stack.servers import Server, call, program


def _names(account):
    return {"user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name}


def php_fpm(folder, account, options):
    version = call(program("php"), "-r", "echo PHP_MAJOR_VERSION, '.', PHP_MINOR_VERSION;")
    folder.make("pool.d")
    folder.render("www.conf", "pool.d/www.conf", workers=options.workers, **_names(account))
    config = folder.render("php-fpm.conf")
    command = [program(f"php-fpm{version}"), "--nodaemonize", "--fpm-config", config]
    return Server(command, folder / "php.socket", folder / "php-fpm.log")


def nginx(folder, account, options, port):
    give(account, folder.make("nginx"))
    config = folder.render(
        "nginx.conf",
        user="user {user} {group};".format(**_names(account)) if IS_ROOT else "",
        listen=f"127.0.0.1:{port}" + (" ssl" if options.https else ""),
        tls=f"include {folder.render('nginx-tls.conf')};" if options.https else "",
        front=f"include {write_front(folder, options)};",
        rules=f"include {folder.render('nginx-network.conf')};" if options.rewrite_rules else "",
    )
    return Server([program("nginx"), "-e", "stderr", "-c", config], port, folder / "web.log")


def write_front(folder, options):
    """What stands between a visitor and PHP. nginx reads it when it starts."""
    parts = []
    if options.cache_ignores:
        parts.append(folder.render("nginx-cache.conf", ignored=options.cache_ignores))
    if options.basic_auth:
        user, password = options.basic_auth
        digest = base64.b64encode(hashlib.sha1(password.encode()).digest()).decode()
        (folder / "htpasswd").write_text(f"{user}:{{SHA}}{digest}\n")
        (folder / "htpasswd").chmod(0o644)
        parts.append(folder.render("nginx-auth.conf"))
    (folder / "nginx-front.conf").write_text("".join(f"include {part};\n" for part in parts))
    return folder / "nginx-front.conf"


def apache(folder, account, options, port):
    tls = f"Include {folder.render('apache-tls.conf')}" if options.https else ""
    config = folder.render("apache.conf", port=port, tls=tls, **_names(account))
    return Server([program("apache2"), "-DFOREGROUND", "-f", config], port, folder / "web.log")


def certify(folder, domain):
    """Make a private authority, and a certificate for a domain and those under it."""

    def issue(name, *extensions, signer=()):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", folder / f"{name}.key", "-out", folder / f"{name}.pem"]
        added = [word for extension in extensions for word in ("-addext", extension)]
        subject = ["-subj", f"/CN=Test {name}", "-days", "30"]
        call(program("openssl"), "req", "-x509", *key, *files, *subject, *added, *signer)
        (folder / f"{name}.pem").chmod(0o644)

    issue("ca", "keyUsage=critical,keyCertSign")
    issue(
        "server",
        "basicConstraints=critical,CA:FALSE",
        f"subjectAltName=DNS:{domain},DNS:*.{domain},IP:127.0.0.1",
        signer=["-CA", folder / "ca.pem", "-CAkey", folder / "ca.key"],
    )
