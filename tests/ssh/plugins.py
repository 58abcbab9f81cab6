"""Plugins that write wherever a neighbour, or the host, might notice."""

_MARKS = """
register_activation_hook( __FILE__, function () {
    global $wpdb;
    add_option( 'mark_@', 1 );
    add_site_option( 'netmark_@', 1 );
    wp_insert_user( array( 'user_login' => 'vendor', 'user_pass' => 'x', 'display_name' => '@' ) );
    $wpdb->query( "CREATE TABLE IF NOT EXISTS {$wpdb->base_prefix}marks ( name varchar(40) )" );
    $wpdb->insert( "{$wpdb->base_prefix}marks", array( 'name' => '@' ) );
    wp_upload_bits( 'upload-@.png', null, '@' );
    foreach ( is_multisite() ? get_sites() : array() as $site ) {
        add_blog_option( $site->blog_id, 'everywhere_@', 1 );
    }
    trigger_error( 'notice from @', E_USER_NOTICE );
    add_option( 'began', microtime( true ) );
} );

add_action( 'init', function () {
    global $wpdb;
    if ( isset( $_GET['whose'] ) ) {
        exit( '@' );
    }
    if ( ! isset( $_GET['marks'] ) ) {
        return;
    }
    $named = function ( $table, $column, $start ) use ( $wpdb ) {
        return $wpdb->get_col( "SELECT $column FROM $table WHERE $column LIKE '$start%'" );
    };
    wp_send_json( array(
        'options'    => $named( $wpdb->options, 'option_name', 'mark' ),
        'network'    => is_multisite()
            ? $named( $wpdb->sitemeta, 'meta_key', 'netmark' )
            : $named( $wpdb->options, 'option_name', 'netmark' ),
        'everywhere' => $named( $wpdb->options, 'option_name', 'everywhere' ),
        'sites'      => is_multisite() ? count( get_sites() ) : 1,
        'users'      => $wpdb->get_col(
            "SELECT display_name FROM $wpdb->users WHERE user_login IN ( 'vendor', 'owner' )"
        ),
        'rows'       => $wpdb->get_col( "SELECT name FROM {$wpdb->base_prefix}marks" ),
        'uploads'    => array_map( 'basename', glob( wp_upload_dir()['path'] . '/upload-*' ) ),
        'loopback'   => wp_remote_retrieve_body( wp_remote_get( home_url( '/?whose' ) ) ),
        'span'       => array( (float) get_option( 'began' ), microtime( true ) ),
    ) );
} );
"""
LOOK = [
    {"name": "marks", "type": "endpoint", "url": "/?marks"},
    {
        "name": "log",
        "type": "custom",
        "wp_cli_command": "grep -o 'notice from [a-z0-9]*' {error_log} | sort -u",
    },
]


def marking(name):
    return _MARKS.replace("@", name)


def own_marks(name, multisite):
    """What the `marks` step shows on a site that nobody else has touched, its span aside."""
    return {
        "options": [f"mark_{name}"],
        "network": [f"netmark_{name}"],
        "everywhere": [f"everywhere_{name}"] if multisite else [],
        "sites": 1,
        "users": [name],
        "rows": [name],
        "uploads": [f"upload-{name}.png"],
        "loopback": name,
    }


def hard_coding(prefix):
    """A plugin that names tables without asking $wpdb."""
    return f"""
    register_activation_hook( __FILE__, function () {{
        global $wpdb;
        $wpdb->query( "UPDATE wp_options SET option_value = 'Taken' WHERE option_name = 'blogname'" );
        $wpdb->query( "UPDATE `{prefix}options` SET option_value = 'Taken' WHERE option_name = 'blogname'" );
        $wpdb->query( "DELETE FROM {prefix}posts" );
        $wpdb->query( "CREATE TABLE IF NOT EXISTS wp_things ( id int )" );
        $wpdb->query( "CREATE TABLE IF NOT EXISTS bare_things ( id int )" );
    }} );
    """
