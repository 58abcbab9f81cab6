<?php
/**
 * The site that this request or command belongs to, and who may reach it.
 *
 * Runs before WordPress, so it uses nothing of WordPress.
 */

namespace PluginCompass;

final class Site {
	/** Starts each private file, so that a web server which is asked for one sends nothing. */
	const GUARD = '<?php exit; ?>';

	/** The site's configuration, as its host wrote it. */
	public static $config = array();

	/** Whether this request came by a valid login link. */
	public static $by_login_link = false;

	private static $orders = array();

	public static function read( $file ) {
		$text = @file_get_contents( $file );
		return $text ? json_decode( substr( $text, strlen( self::GUARD ) ), true ) : null;
	}

	/** Takes on a site, and ends any request that lacks its secret. */
	public static function open( array $config ) {
		self::$config = $config;
		// The plugin must see the request as a visitor would have sent it.
		foreach ( $_SERVER as $name => $value ) {
			if ( 0 === strpos( $name, 'HTTP_X_PLUGINCOMPASS_' ) ) {
				self::$orders[ strtolower( substr( $name, 21 ) ) ] = $value;
				unset( $_SERVER[ $name ] );
			}
		}
		if ( 'cli' !== PHP_SAPI && ! self::shows_secret() && ! self::redeems_login_link() ) {
			http_response_code( 403 );
			header( 'Content-Type: text/plain' );
			exit( "This is a private test site. Ask for a new login link.\n" );
		}
	}

	/** What the run asks of this request, by header, or of this command, by environment. */
	public static function order( $name ) {
		if ( 'cli' === PHP_SAPI ) {
			return (string) getenv( 'PLUGINCOMPASS_' . strtoupper( $name ) );
		}
		return self::$orders[ $name ] ?? self::cookie( $name );
	}

	public static function address() {
		$url = parse_url( self::$config['url'] );
		return array(
			'domain' => $url['host'] . ( isset( $url['port'] ) ? ':' . $url['port'] : '' ),
			'path'   => ( $url['path'] ?? '' ) . '/',
			'secure' => 'https' === $url['scheme'],
		);
	}

	/** Browsers share cookies between ports, so each cookie is named after its site. */
	private static function cookie_name( $name ) {
		return 'plugincompass-' . $name . '-' . self::$config['id'];
	}

	private static function cookie( $name ) {
		$value = $_COOKIE[ self::cookie_name( $name ) ] ?? '';
		return is_string( $value ) ? $value : '';
	}

	private static function shows_secret() {
		return hash_equals( self::$config['secret'], self::order( 'secret' ) );
	}

	public static function redeems_login_link() {
		$link = $_GET['plugincompass_login'] ?? '';
		if ( ! is_string( $link ) || ! preg_match( '/^([0-9a-f]{32})\.([0-9a-f]{64})$/D', $link, $part ) ) {
			return false;
		}
		if ( ! hash_equals( hash_hmac( 'sha256', 'login:' . $part[1], self::$config['secret'] ), $part[2] ) ) {
			return false;
		}
		// Creating the file is atomic, so only one request can use the link.
		if ( ! self::$by_login_link && ! @fopen( self::$config['scratch'] . '/used-' . $part[1], 'x' ) ) {
			return false;
		}
		$address = self::address();
		setcookie(
			self::cookie_name( 'secret' ),
			self::$config['secret'],
			array(
				'path'     => $address['path'],
				'secure'   => $address['secure'],
				'httponly' => true,
				'samesite' => 'Lax',
			)
		);
		self::$by_login_link = true;
		return true;
	}
}
