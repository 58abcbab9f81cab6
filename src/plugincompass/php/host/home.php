<?php
/**
 * The host's WordPress: where it is, what its wp-config.php says, and its database.
 */

namespace PluginCompass\Host;

const GUARD = '<?php exit; ?>';

final class Home {
	public static $core;
	public static $prefix;
	/** Our private folder; null before set-up. */
	public static $private;

	private static $database;

	public static function folder() {
		return self::$core . '/wp-content/plugincompass';
	}

	public static function config_file() {
		$above = dirname( self::$core );
		$is_up = ! is_file( self::$core . '/wp-config.php' ) && ! is_file( "$above/wp-settings.php" );
		return ( $is_up ? $above : self::$core ) . '/wp-config.php';
	}

	public static function enter( $path ) {
		$path       = preg_replace( '~^\~(?=/|$)~', (string) getenv( 'HOME' ), $path );
		self::$core = find_core( (string) realpath( $path ) );
		if ( ! @is_file( self::$core . '/wp-settings.php' ) || ! @is_readable( self::config_file() ) ) {
			throw new Failure( 'wordpress_missing', "There is no WordPress with a readable wp-config.php in $path on the host." );
		}
		self::$private = ( glob( addcslashes( self::folder(), '*?[\\' ) . '/private-*' ) ?: array( null ) )[0];
		self::$prefix  = self::run_config();
	}

	/** Runs wp-config.php up to where it would load WordPress, as WP-CLI does. */
	private static function run_config() {
		define( 'ABSPATH', self::$core . '/' );
		$file = self::config_file();
		$code = preg_replace( '/\b(require|include)(_once)?\b[^;\n]*wp-settings\.php[^;\n]*;/', 'return;', file_get_contents( $file ) );
		$code = strtr( $code, array( '__DIR__' => var_export( dirname( $file ), true ), '__FILE__' => var_export( $file, true ) ) );
		@eval( preg_replace( '/^.*?<\?php/s', '', $code, 1 ) );
		return $table_prefix ?? 'wp_';
	}

	public static function database() {
		if ( ! self::$database ) {
			if ( ! class_exists( 'mysqli' ) ) {
				throw new Failure( 'database_trouble', "The host's command-line PHP lacks the mysqli extension." );
			}
			mysqli_report( MYSQLI_REPORT_ERROR | MYSQLI_REPORT_STRICT );
			preg_match( '~^(\[.*\]|[^:]*)(?::(\d+))?(?::(/.*))?$~', DB_HOST, $at );
			$link  = mysqli_init();
			$flags = defined( 'MYSQL_CLIENT_FLAGS' ) ? MYSQL_CLIENT_FLAGS : 0;
			@$link->real_connect( $at[1], DB_USER, DB_PASSWORD, DB_NAME, (int) ( $at[2] ?? 0 ) ?: null, $at[3] ?? null, $flags );
			$link->set_charset( 'utf8mb4' );
			$link->query( "SET SESSION sql_mode = '', foreign_key_checks = 0, lock_wait_timeout = 30" );
			self::$database = $link;
		}
		return self::$database;
	}

	/**
	 * A host limits connections, and a run needs this one only to make and remove sites.
	 * Operations share it and the next statement opens it again, so none may rely on it across a yield.
	 */
	public static function hang_up() {
		self::$database = null;
	}
}

/** Runs a statement with each `?` replaced by a value, and gives the first column. */
function sql( $statement, ...$values ) {
	$link   = Home::database();
	$result = $link->query(
		preg_replace_callback(
			'/\?/',
			static function () use ( $link, &$values ) {
				return $values ? "'" . $link->real_escape_string( (string) array_shift( $values ) ) . "'" : '?';
			},
			$statement
		)
	);
	$column = array();
	while ( true !== $result && $row = $result->fetch_row() ) {
		$column[] = $row[0];
	}
	return $column;
}

function quoted_name( $name ) {
	return '`' . str_replace( '`', '``', $name ) . '`';
}

function tables_under( $prefix, $type = 'BASE TABLE' ) {
	$query = 'SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = ? AND table_name LIKE ?';
	return sql( $query, $type, addcslashes( $prefix, '_%\\' ) . '%' );
}

function host_option( $name ) {
	return sql( 'SELECT option_value FROM ' . quoted_name( Home::$prefix . 'options' ) . ' WHERE option_name = ?', $name )[0];
}

function op_hello( array $request ) {
	Home::enter( $request['path'] );
	$is_network = defined( 'MULTISITE' ) && MULTISITE;
	$private    = Home::$private;
	preg_match( "/wp_version = '([^']+)'/", file_get_contents( Home::$core . '/wp-includes/version.php' ), $version );
	try {
		$url = defined( 'WP_SITEURL' ) && ! $is_network && parse_url( WP_SITEURL, PHP_URL_HOST )
			? WP_SITEURL
			: host_option( 'siteurl' );
		$home = defined( 'WP_HOME' ) && parse_url( WP_HOME, PHP_URL_HOST ) ? WP_HOME : host_option( 'home' );
	} finally {
		Home::hang_up();
	}
	return describe_hosting( $request ) + array(
		'core_dir'    => Home::$core,
		'config_file' => Home::config_file(),
		'private_dir' => $private,
		'url'         => rtrim( $url, '/' ),
		'home_url'    => rtrim( $home, '/' ),
		'prefix'      => Home::$prefix,
		'is_network'  => $is_network,
		'subdomains'  => $is_network && defined( 'SUBDOMAIN_INSTALL' ) && SUBDOMAIN_INSTALL,
		'wordpress'   => $version[1],
		'php'         => PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION . '.' . PHP_RELEASE_VERSION,
		'wp_cli'      => find_program( $request['wp_cli'] ),
		'free_bytes'  => function_exists( 'disk_free_space' ) ? (int) disk_free_space( Home::$core ) : 0,
		'is_hooked'   => 2 === substr_count( file_get_contents( Home::config_file() ), $request['hook_mark'] ) && is_file( Home::folder() . '/gate.php' ),
		'has_code'    => $private && is_dir( "$private/code/" . $request['code'] ),
		'setup'       => $private ? read_record( "$private/host.php" ) : null,
	);
}

/** Bytes, or 0 where the system does not say. */
function op_memory() {
	preg_match( '/MemAvailable:\s*(\d+)/', (string) @file_get_contents( '/proc/meminfo' ), $found );
	return 1024 * (int) ( $found[1] ?? 0 );
}

function op_sql( array $request ) {
	return sql( $request['statement'] );
}
