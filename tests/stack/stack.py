"""The servers and their WordPress, as one host."""

from concurrent.futures import ThreadPoolExecutor

from tests.stack import bedrock, web, wordpress
from tests.stack.accounts import acting_as, service_account, ssh_account
from tests.stack.folder import Folder
from tests.stack.mariadb import mariadb, query
from tests.stack.options import Options
from tests.stack.servers import PATH, call, free_port
from tests.stack.snapshot import snapshot
from tests.stack.sshd import sshd


class Stack:
    """Use it in a `with`. Its servers are named `ssh`, `web`, `php` and `database`."""

    def __init__(self, **options):
        self.options = Options(**options)
        self.ssh_account = ssh_account()
        self.web_account = service_account("www-data")
        self.ssh_port, self.web_port = free_port(), free_port()
        self.domain = "network.localhost" if self.options.subdomains else "127.0.0.1"
        self.url = f"{'https' if self.options.https else 'http'}://{self.domain}:{self.web_port}"
        self.servers = {}

    def __enter__(self):
        self.folder = Folder()
        self.path = self.folder / ("www/wp" if self.options.bedrock else "www")
        self.ca_file = self.folder / "ca.pem" if self.options.https else None
        try:
            with ThreadPoolExecutor() as pool:
                for job in [pool.submit(self._start_database), pool.submit(self._start_the_rest)]:
                    job.result()
            wordpress.install(self)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in self.servers:
            self.stop(name)
        self.folder.remove()

    def _start_database(self):
        self._add("database", mariadb(self.folder, self.options))

    def _start_the_rest(self):
        folder, options = self.folder, self.options
        wordpress.copy_files(folder, self.ssh_account, options)
        if options.bedrock:
            bedrock.rearrange(folder, self.ssh_account, self.url)
        if options.https:
            web.certify(folder, self.domain)
        self._add("ssh", sshd(folder, self.ssh_account, self.ssh_port))
        self._add("php", web.php_fpm(folder, self.web_account, options))
        server = web.apache if options.web == "apache" else web.nginx
        self._add("web", server(folder, self.web_account, options, self.web_port))

    def _add(self, name, server):
        self.servers[name] = server
        self.start(name)

    def start(self, name):
        self.servers[name].start()

    def stop(self, name):
        self.servers[name].stop()

    @property
    def env(self):
        """The settings that lead PluginCompass here."""
        return {
            "TEST_WP_HOST": "127.0.0.1",
            "TEST_WP_SSH_USER": self.ssh_account.pw_name,
            "TEST_WP_SSH_PORT": str(self.ssh_port),
            "TEST_WP_SSH_KEY": str(self.folder / "client_key"),
            "TEST_WP_SSH_KNOWN_HOSTS": str(self.folder / "known_hosts"),
            "TEST_WP_PATH": str(self.path),
            "TEST_WP_CLI": str(self.folder / "bin/wp"),
            **({"SSL_CERT_FILE": str(self.ca_file)} if self.ca_file else {}),
        }

    def wp(self, *arguments):
        """Run WP-CLI on the host's own site, as the SSH user. Gives its output."""
        env = {
            "PATH": PATH,
            "HOME": str(self.folder / "home"),
            "PHP_INI_SCAN_DIR": f":{self.folder / 'php.d'}",
        }
        user = acting_as(self.ssh_account)
        return call(self.folder / "bin/wp", *arguments, cwd=self.path, env=env, **user)

    def sql(self, statement):
        """Gives rows as tuples of text."""
        return query(self.folder, statement)

    def snapshot(self):
        """Tables, users, sites, posts and files, templates aside."""
        return snapshot(self)
