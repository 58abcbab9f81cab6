"""wp_mail() does all of its work, and only the last step is captured."""

from tests.support import codes, custom, line_of

SMTP = """
    add_action( 'phpmailer_init', function ( $mailer ) {
        $mailer->isSMTP();
        $mailer->Host  = 'smtp.example';
        $mailer->Body .= ' Regards from ' . $mailer->From;
    }, PHP_INT_MAX );
    add_filter( 'wp_mail_from', fn() => get_option( 'sender', "shop@{$_SERVER['HTTP_HOST']}" ) );
    add_action( 'wp_mail_succeeded', fn( $mail ) => print( "Sent for {$mail['headers']['X-Order']}" ) );
    add_action( 'wp_mail_failed', fn() => print( 'Refused' ) );
    function sample_send( $text ) { wp_mail( 'ada@example.com', 'Order', $text, 'X-Order: 7' ); }
"""


def sending(name, code, **assertions):
    return custom(name, f"wp eval '{code}'") | {"assertions": assertions}


async def test_every_hook_runs_and_what_wordpress_refuses_is_not_sent(run_on_both, make_plugin):
    sent = [{"to": "ada@example.com", "body": "Thanks. Regards from shop@"}]
    result = await run_on_both(
        make_plugin(SMTP),
        sending("Sent", 'sample_send( "Thanks." );', contains=["Sent for 7"], mail=sent),
        sending(
            "No sender",
            'update_option( "sender", "nobody" ); sample_send( "Thanks." );',
            contains=["Refused"],
            mail_count=0,
        ),
        sending(
            "No recipient",
            'delete_option( "sender" ); wp_mail( "ada", "Order", "Thanks." ); mail( "a@b.c", "Own", "" );',
            mail_count=1,
            mail_contains=["Subject: Own"],
        ),
    )
    assert (result.status, result.errors, result.warnings) == ("passed", [], [])


async def test_the_audit_sends_mail_in_each_form_that_wordpress_takes(run, make_plugin):
    plugin = make_plugin("""
        add_filter( 'wp_mail', function ( $mail ) {
            update_option( 'last_recipient', strtolower( $mail['to'] ) );
            return $mail;
        } );
    """)
    errors = (await run(plugin, audit=True)).errors
    assert [(e.code, e.line) for e in errors] == [("php_fatal", line_of(plugin, "strtolower"))]


async def test_a_crash_while_the_mailer_is_set_up_fails_the_audit(run, make_plugin):
    plugin = make_plugin("add_action( 'phpmailer_init', fn( $mailer ) => $mailer->useSMTP() );")
    errors = (await run(plugin, audit=True)).errors
    assert [(e.code, e.line) for e in errors] == [("php_fatal", line_of(plugin, "useSMTP"))]


async def test_a_mailer_that_the_plugin_sets_up_itself_sends_nothing_out(run_on_both, make_plugin):
    plugin = make_plugin("""
        function sample_piped() {
            remove_all_actions( 'phpmailer_init' );
            add_action( 'phpmailer_init', function ( $mailer ) {
                $mailer->setFrom( "shop@{$_SERVER['HTTP_HOST']}" );
            } );
            wp_mail( 'ada@example.com', 'First', 'Thanks.' );
            $GLOBALS['phpmailer']->Mailer   = 'sendmail';
            $GLOBALS['phpmailer']->Sendmail = '/bin/false';
            $GLOBALS['phpmailer']->Subject  = 'Piped';
            $GLOBALS['phpmailer']->send();
        }
        function sample_replaced() {
            add_action( 'phpmailer_init', function ( &$mailer ) {
                $mailer = new class() { function send() { return true; } };
            } );
            wp_mail( 'ada@example.com', 'Replaced', 'Thanks.' );
            mail( 'ada@example.com', 'Own', 'Thanks.' );
        }
    """)
    result = await run_on_both(
        plugin,
        sending("Piped", "sample_piped();", mail_count=2, mail_contains=["Subject: Piped"]),
        sending("Replaced", "sample_replaced();", mail_count=2, mail=[{"subject": "Replaced"}]),
    )
    assert (result.status, set(codes(result.warnings))) == ("passed", {"http_blocked"})


INVITATIONS = """
    add_action( 'admin_menu', fn() => add_options_page( 'I', 'I', 'manage_options', 'invite', function () {
        if ( isset( $_POST['email'] ) && check_admin_referer( 'invite' ) ) {
            update_option( 'invitation', $token = wp_generate_password( 24, false ) );
            $page = get_permalink( get_option( 'invitation_page', -1 ) ) ?: home_url( '/' );
            wp_mail( sanitize_email( $_POST['email'] ), 'Come', add_query_arg( 't', $token, $page ) );
        }
        echo '<form method="post">' . wp_nonce_field( 'invite', '_wpnonce', true, false );
        echo '<input type="email" name="email" required><button>Invite</button></form>';
    } ) );
    add_shortcode( 'invitation', function () {
        if ( ! isset( $_GET['t'] ) || get_option( 'invitation' ) !== $_GET['t'] ) { return 'No'; }
        if ( isset( $_POST['wish'] ) ) { return accept_invitation(); }
        return '<form method="post"><input name="wish"><button>Accept</button></form>';
    } );
"""


async def test_a_mailed_link_is_used_on_the_page_of_the_shortcode_that_reads_it(run, make_plugin):
    plugin = make_plugin(INVITATIONS)
    (error,) = (
        await run(plugin, audit=True, disable_checks=["undefined-names", "branches"])
    ).errors
    assert (error.code, error.line) == ("php_fatal", line_of(plugin, "accept_invitation"))
    again = await run(plugin, *error.reproduce)
    assert (error.code, error.line) in [(one.code, one.line) for one in again.errors]
    sound = make_plugin(INVITATIONS + "function accept_invitation() { return 'Thanks'; }")
    assert (await run(sound, audit=True)).errors == []
