// The reference job on WordPress Playground. With "install", it makes the site that jobs copy.
import { createRequire } from "node:module";

const [installed, site, plugin, phar, errand] = process.argv.slice(2);
const { runCLI } = createRequire(`${installed}/`)("@wp-playground/cli");
const { playground, serverUrl } = await runCLI({
  command: "server",
  workers: 1,
  port: 9400,
  php: "8.2",
  verbosity: "quiet",
  wordpressInstallMode: errand ? "install-from-existing-files" : "do-not-attempt-installing",
  "mount-before-install": [{ hostPath: site, vfsPath: "/wordpress" }],
  mount: [
    { hostPath: plugin, vfsPath: "/wordpress/wp-content/plugins/vendor-login" },
    { hostPath: phar, vfsPath: "/tools/wp-cli.phar" },
  ],
});

const php = async (code) => (await playground.run({ code: `<?php require '/wordpress/wp-load.php'; ${code}` })).text;
const expect = (text, wanted) => {
  if (!text.includes(wanted)) throw new Error(`No ${wanted} in ${text.slice(0, 500)}`);
};

if (errand) {
  await php("$wp_rewrite->set_permalink_structure( '/%postname%/' ); flush_rewrite_rules( false );");
} else {
  const { cookie, nonce } = JSON.parse(await php(`
    require_once ABSPATH . 'wp-admin/includes/plugin.php';
    activate_plugin( 'vendor-login/vendor-login.php' );
    $token = WP_Session_Tokens::get_instance( 1 )->create( $end = time() + 999 );
    foreach ( array( AUTH_COOKIE => 'auth', LOGGED_IN_COOKIE => 'logged_in' ) as $name => $scheme ) {
      $_COOKIE[ $name ] = wp_generate_auth_cookie( 1, $end, $scheme, $token );
    }
    wp_set_current_user( 1 );
    $cookie = http_build_query( $_COOKIE, '', '; ' );
    echo json_encode( array( 'cookie' => $cookie, 'nonce' => wp_create_nonce( 'vendor_login_status' ) ) );`));
  const get = async (path, headers) => (await fetch(serverUrl + path, { headers })).text();
  expect(await get("/vendor-login"), "Vendor login");
  expect(await php("echo do_shortcode( '[vendor_login]' );"), "pwd");
  expect(await get("/wp-admin/options-general.php?page=vendor-login", { cookie }), "vendor_login_heading");
  expect(await get(`/wp-admin/admin-ajax.php?action=vendor_login_status&nonce=${nonce}`, { cookie }), '"logged_in":true');
  const wp = ["php", "/tools/wp-cli.phar", "--path=/wordpress", "--allow-root"];
  expect(await (await playground.cli([...wp, "rewrite", "list", "--match=/vendor-login", "--format=csv"])).stdoutText, "vendor_login=1");
}
process.exit(0);
