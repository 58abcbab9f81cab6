"""The plain way to use an SSH host: a real subsite, and one `ssh` and one `wp` for each step."""

import secrets
import shlex

from benchmarks.job import output_of, start
from tests.support import EXAMPLE

_AS_ADMINISTRATOR = """
$token = WP_Session_Tokens::get_instance( 1 )->create( $end = time() + 999 );
foreach ( array( AUTH_COOKIE => 'auth', LOGGED_IN_COOKIE => 'logged_in' ) as $name => $scheme ) {
    $_COOKIE[ $name ] = wp_generate_auth_cookie( 1, $end, $scheme, $token );
}
wp_set_current_user( 1 );
"""


def _get(url):
    options = "array( 'cookies' => $_COOKIE, 'timeout' => 60 )"
    return f"echo wp_remote_retrieve_body( wp_remote_get( {url}, {options} ) );"


_AJAX = (
    "'admin-ajax.php?action=vendor_login_status&nonce=' . wp_create_nonce( 'vendor_login_status' )"
)
_STEPS = (
    ("Success", "option", "update", "blogname", "Test Site"),
    ("Success", "option", "update", "permalink_structure", "/%postname%/"),
    ("", "rewrite", "flush"),
    ("Success", "plugin", "activate", "vendor-login"),
    ("Vendor login", "eval", _get("home_url( '/vendor-login' )")),
    ("pwd", "eval", "echo do_shortcode( '[vendor_login]' );"),
    (
        "vendor_login_heading",
        "eval",
        _AS_ADMINISTRATOR + _get("admin_url( 'options-general.php?page=vendor-login' )"),
    ),
    ('"logged_in":true', "eval", _AS_ADMINISTRATOR + _get(f"admin_url( {_AJAX} )")),
    ("vendor_login=1", "rewrite", "list", "--match=/vendor-login", "--format=csv"),
    ("vendor-login", "plugin", "list", "--skip-update-check"),
)


async def job(stack):
    env, slug = stack.env, f"plain-{secrets.token_hex(4)}"
    login = f"{env['TEST_WP_SSH_USER']}@127.0.0.1"
    options = ["-F", "/dev/null", "-i", env["TEST_WP_SSH_KEY"], f"-oPort={stack.ssh_port}"]
    options += [f"-oUserKnownHostsFile={env['TEST_WP_SSH_KNOWN_HOSTS']}", "-oBatchMode=yes"]

    async def wp(*arguments):
        line = shlex.join([env["TEST_WP_CLI"], f"--path={stack.path}", *arguments])
        return await output_of(await start("ssh", "-n", *options, login, line))

    await wp("site", "create", f"--slug={slug}")
    # Copied under a shell, since the test host's profile prints, which scp cannot bear.
    archive = f"tar -C {shlex.quote(str(EXAMPLE.parent))} -c {EXAMPLE.name}"
    unpack = shlex.join(["ssh", *options, login, f"tar -x -C {stack.path}/wp-content/plugins"])
    await output_of(await start("sh", "-c", f"{archive} | {unpack}"))
    for wanted, *arguments in _STEPS:
        output = await wp(f"--url={stack.url}/{slug}", *arguments)
        assert wanted in output, (arguments, output[-300:])
