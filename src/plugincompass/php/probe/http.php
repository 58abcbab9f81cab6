<?php
/**
 * Decides what becomes of each call through WordPress's HTTP API: own site, mock, allowed or blocked.
 */

namespace PluginCompass;

function matches_glob( $glob, $text ) {
	return (bool) preg_match( '~^' . str_replace( '\*', '.*', preg_quote( $glob, '~' ) ) . '$~isD', $text );
}

function is_own_url( $url ) {
	$own = preg_quote( preg_replace( '~^https?://~', '', Site::$config['url'] ), '~' );
	return preg_match( "~^https?://$own([/?#]|$)~", $url ) && ! preg_match( '~^[^?]*/(\.|%2e){2}(/|$)~i', $url );
}

function is_allowed_url( $url ) {
	$host = (string) parse_url( $url, PHP_URL_HOST );
	foreach ( Site::$config['probe']['allow_http'] ?? array() as $glob ) {
		if ( matches_glob( $glob, $host ) || matches_glob( $glob, $host . ':' . parse_url( $url, PHP_URL_PORT ) ) ) {
			return true;
		}
	}
	return false;
}

function mocked_response( $url, array $args ) {
	$without_query = explode( '?', $url )[0];
	foreach ( Site::$config['probe']['http_mocks'] ?? array() as $mock ) {
		$fits = matches_glob( $mock['url'], $url ) || matches_glob( rtrim( $mock['url'], '/' ), rtrim( $without_query, '/' ) );
		if ( $fits && in_array( $mock['method'], array( null, strtoupper( $args['method'] ) ), true ) ) {
			if ( ! empty( $args['stream'] ) ) {
				file_put_contents( $args['filename'], $mock['body'] );
			}
			$headers = class_exists( \WpOrg\Requests\Utility\CaseInsensitiveDictionary::class )
				? new \WpOrg\Requests\Utility\CaseInsensitiveDictionary( $mock['headers'] )
				: new \Requests_Utility_CaseInsensitiveDictionary( $mock['headers'] );
			return array(
				'headers'  => $headers,
				'body'     => empty( $args['stream'] ) ? $mock['body'] : '',
				'response' => array( 'code' => $mock['status'], 'message' => get_status_header_desc( $mock['status'] ) ),
				'cookies'  => array(),
				'filename' => $args['filename'] ?? null,
			);
		}
	}
	return null;
}

function record_http( $url, $method, $outcome ) {
	if ( Journal::has_room_for( 'http', "$outcome:$url" ) ) {
		Journal::write( 'http', array( 'url' => (string) $url, 'method' => (string) $method, 'outcome' => $outcome ), '', Journal::stack() );
	}
}

function loopback_headers() {
	$headers = array( 'X-PluginCompass-Secret' => Site::$config['secret'] );
	foreach ( array( 'step', 'seconds', 'cpu', 'without' ) as $name ) {
		$headers[ "X-PluginCompass-$name" ] = Site::instruction( $name );
	}
	return array_filter( $headers );
}

add_filter(
	'pre_http_request',
	static function ( $answer, $args, $url ) {
		$url = (string) $url;
		// WordPress refuses a URL without a host by itself.
		if ( false !== $answer || ! parse_url( $url, PHP_URL_HOST ) ) {
			return $answer;
		}
		$mocked = mocked_response( $url, $args );
		if ( $mocked || is_own_url( $url ) || is_allowed_url( $url ) ) {
			record_http( $url, $args['method'], $mocked ? 'mocked' : 'sent' );
			return $mocked ?? false;
		}
		record_http( $url, $args['method'], 'blocked' );
		return new \WP_Error( 'http_request_failed', 'PluginCompass blocked this request. List its host in allow_http, or answer it with http_mocks.' );
	},
	PHP_INT_MAX,
	3
);

// This runs again for each redirect, and below what a plugin's filters can see.
add_action(
	'requests-requests.before_request',
	static function ( &$url, &$headers, &$data, &$method, &$options ) {
		$headers = array_diff_key( (array) $headers, loopback_headers() );
		if ( is_own_url( $url ) ) {
			$headers          += loopback_headers();
			$options['verify'] = false;
			// Plugins allow their own site five seconds, which a busy host can need just to start.
			if ( $options['blocking'] && $options['timeout'] >= 1 ) {
				$options['timeout'] = max( $options['timeout'], (float) Site::instruction( 'seconds' ) / 2 );
			}
		} elseif ( ! is_allowed_url( $url ) ) {
			record_http( $url, $method, 'blocked' );
			$failure = class_exists( \WpOrg\Requests\Exception::class ) ? \WpOrg\Requests\Exception::class : \Requests_Exception::class;
			throw new $failure( 'PluginCompass blocked a redirect to a host that is not in allow_http.', 'blocked' );
		}
	},
	10,
	5
);

/** Whether a call to the site failed for its own scheme or options, such as IPv6 alone. */
function is_asked_another_way( $url, $failure ) {
	$own = parse_url( Site::$config['url'] );
	if ( parse_url( $url, PHP_URL_SCHEME ) !== $own['scheme'] ) {
		return true;
	}
	$host = preg_replace( '/^.*\.localhost$/', '127.0.0.1', $own['host'] );
	return preg_match( '/connect|resolve/i', $failure ) && ! preg_match( '/timed out|reset/i', $failure )
		&& @fsockopen( $host, $own['port'] ?? ( 'https' === $own['scheme'] ? 443 : 80 ), $number, $error, 2 );
}

add_action(
	'http_api_debug',
	static function ( $response, $context, $transport, $args, $url ) {
		if ( is_own_url( (string) $url ) && $args['blocking'] && $args['timeout'] >= 1 ) {
			$failed = is_wp_error( $response ) && preg_match( '/timed out|connect|resolve|empty reply|reset/i', $response->get_error_message() );
			if ( $failed && is_asked_another_way( (string) $url, $response->get_error_message() ) ) {
				record_http( $url, $args['method'], 'unreachable' );
			} elseif ( $failed || in_array( wp_remote_retrieve_response_code( $response ), array( 502, 504 ), true ) && ! wp_remote_retrieve_header( $response, 'x-plugincompass-request' ) ) {
				Journal::write( 'loopback_failed', compact( 'url' ), $failed ? $response->get_error_message() : 'bad gateway' );
			}
		}
	},
	10,
	5
);

// wp_safe_remote_get() refuses private addresses and unusual ports, even ones that the run allows.
add_filter(
	'http_request_host_is_external',
	static function ( $is_external, $host, $url ) {
		return $is_external || is_allowed_url( $url );
	},
	10,
	3
);
add_filter(
	'http_allowed_safe_ports',
	static function ( $ports, $host, $url ) {
		return is_allowed_url( $url ) ? array_merge( $ports, array( parse_url( $url, PHP_URL_PORT ) ) ) : $ports;
	},
	10,
	3
);
