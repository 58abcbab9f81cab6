<?php
/**
 * What stands in front of a site on a real host: a page cache, and basic authentication.
 */

namespace PluginCompass;

final class Front {
	/** The run takes this out of a reply again, so that assertions see the plugin's own header. */
	const CACHE_CONTROL = 'private, no-store, x-plugincompass';

	const CREDENTIALS = array( 'HTTP_AUTHORIZATION', 'REDIRECT_HTTP_AUTHORIZATION', 'PHP_AUTH_USER', 'PHP_AUTH_PW', 'REMOTE_USER', 'REDIRECT_REMOTE_USER', 'AUTH_TYPE' );

	/** Before the site is opened, so that a refusal is not cached either. */
	public static function enter( array $site ) {
		if ( 'cli' === PHP_SAPI ) {
			return;
		}
		$question = preg_replace( '/\W/', '', $_SERVER['HTTP_X_PLUGINCOMPASS_QUESTION'] ?? '' ) ?: '-';
		self::forbid_caching( $question );
		// Again at the last moment, since a plugin may remove headers or replay old ones.
		header_register_callback(
			static function () use ( $question ) {
				self::forbid_caching( $question );
				header( 'Cache-Control: ' . self::CACHE_CONTROL, false );
			}
		);
		empty( $site['authorization'] ) || self::hide_credentials( $site['authorization'] );
	}

	private static function forbid_caching( $question ) {
		// For nginx, Varnish, LiteSpeed and CDNs, which are often set to ignore Cache-Control.
		header( 'X-Accel-Expires: 0' );
		header( 'Surrogate-Control: no-store' );
		header( 'X-LiteSpeed-Cache-Control: no-cache' );
		header( 'CDN-Cache-Control: no-store' );
		// Shows the run whether a reply was made for its request.
		header( "X-PluginCompass-Answers: $question" );
	}

	/** WordPress would try the host's password as an application password, and a plugin could log it. */
	private static function hide_credentials( $hosts ) {
		$sent = $_SERVER['HTTP_AUTHORIZATION'] ?? $_SERVER['REDIRECT_HTTP_AUTHORIZATION'] ?? '';
		if ( ! $sent && isset( $_SERVER['PHP_AUTH_PW'] ) ) {
			$sent = 'Basic ' . base64_encode( "{$_SERVER['PHP_AUTH_USER']}:{$_SERVER['PHP_AUTH_PW']}" );
		}
		if ( $sent && $sent !== $hosts ) {
			return;
		}
		$_SERVER = array_diff_key( $_SERVER, array_flip( self::CREDENTIALS ) );
		// A request has room for one Authorization header, so one for the plugin came by another name.
		if ( $own = $_SERVER['HTTP_X_PLUGINCOMPASS_AUTHORIZATION'] ?? '' ) {
			$_SERVER['HTTP_AUTHORIZATION'] = $own;
			$pair                          = 0 === stripos( $own, 'Basic ' ) ? explode( ':', base64_decode( substr( $own, 6 ) ), 2 ) : array();
			if ( 2 === count( $pair ) ) {
				list( $_SERVER['PHP_AUTH_USER'], $_SERVER['PHP_AUTH_PW'] ) = $pair;
			}
		}
	}
}
