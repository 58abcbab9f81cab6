<?php
/**
 * Decides what becomes of each call to another host: it is mocked, sent or blocked.
 *
 * The hooks here serve WordPress's HTTP API, and network/ has the other ways to call out.
 */

namespace PluginCompass;

const BLOCKED = 'PluginCompass blocked this request. List its host in allow_http, or answer it with http_mocks.';

function matches_glob( $glob, $text ) {
	return (bool) preg_match( '~^' . str_replace( '\*', '.*', preg_quote( $glob, '~' ) ) . '$~isD', $text );
}

function is_own_url( $url ) {
	$own = preg_quote( preg_replace( '~^https?://~', '', Site::$config['url'] ), '~' );
	return preg_match( "~^https?://$own([/?#]|$)~", $url ) && ! preg_match( '~^[^?]*/(\.|%2e){2}(/|$)~i', $url );
}

function port_of( $url ) {
	return parse_url( $url, PHP_URL_PORT ) ?? ( 0 === stripos( $url, 'https:' ) ? 443 : 80 );
}

function is_allowed_url( $url ) {
	$host = (string) parse_url( $url, PHP_URL_HOST );
	foreach ( Site::$config['probe']['allow_http'] ?? array() as $glob ) {
		if ( matches_glob( $glob, $host ) || matches_glob( $glob, $host . ':' . port_of( $url ) ) ) {
			return empty( Site::$config['probe']['only_public'] ) || ! is_private_host( trim( $host, '[]' ) );
		}
	}
	return false;
}

/** A site with a proxy resolves no names, and leaves those to it. */
function is_private_host( $host ) {
	$address = empty( Site::$config['proxy'] ) || 'localhost' === $host ? gethostbyname( $host ) : $host;
	return filter_var( $address, FILTER_VALIDATE_IP ) && ! filter_var( $address, FILTER_VALIDATE_IP, FILTER_FLAG_NO_PRIV_RANGE | FILTER_FLAG_NO_RES_RANGE );
}

/** The position of the first mock that fits, or null. */
function find_mock( $url, $method ) {
	$without_query = explode( '?', $url )[0];
	foreach ( Conditions::mocks() as $position => $mock ) {
		$fits = matches_glob( $mock['url'], $url ) || matches_glob( rtrim( $mock['url'], '/' ), rtrim( $without_query, '/' ) );
		if ( $fits && in_array( $mock['method'], array( null, strtoupper( $method ) ), true ) ) {
			return $position;
		}
	}
	return null;
}

/** Records the call, and gives `mocked`, `sent` or `blocked`. */
function admit_call( $url, $method, array $details = array() ) {
	$outcome = is_own_url( $url ) || is_allowed_url( $url ) ? 'sent' : 'blocked';
	$outcome = null === find_mock( $url, $method ) ? $outcome : 'mocked';
	record_http( $url, $method, $outcome, $details );
	return $outcome;
}

function mocked_response( $url, array $args ) {
	$mock = Conditions::mocks()[ find_mock( $url, $args['method'] ) ];
	if ( ! empty( $mock['error'] ) ) {
		$failures = array(
			'timeout'     => sprintf( 'cURL error 28: Operation timed out after %d milliseconds with 0 bytes received', 1000 * (float) $args['timeout'] ),
			'unreachable' => sprintf( "cURL error 7: Failed to connect to %s port %d: Couldn't connect to server", parse_url( $url, PHP_URL_HOST ), port_of( $url ) ),
		);
		return new \WP_Error( 'http_request_failed', $failures[ $mock['error'] ] );
	}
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

/** How long the caller would wait, and what it sends. */
function call_details( $seconds, $body ) {
	$body = is_array( $body ) || is_object( $body ) ? http_build_query( $body ) : (string) $body;
	return array( 'timeout' => (float) $seconds, 'body' => substr( $body, 0, 200000 ) );
}

function record_http( $url, $method, $outcome, array $details = array() ) {
	// So that the journal tells whether a query or the call came first. PHPUnit's runs record no queries.
	if ( class_exists( Queries::class, false ) ) {
		Queries::judge_last();
	}
	if ( Journal::has_room_for( 'http', "$outcome:$url" ) ) {
		Journal::write( 'http', array( 'url' => (string) $url, 'method' => (string) $method, 'outcome' => $outcome ) + $details, '', Journal::stack() );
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
		$outcome = admit_call( $url, $args['method'], call_details( empty( $args['blocking'] ) ? 0 : $args['timeout'], $args['body'] ?? '' ) );
		if ( 'blocked' === $outcome ) {
			return new \WP_Error( 'http_request_failed', BLOCKED );
		}
		return 'mocked' === $outcome ? mocked_response( $url, $args ) : false;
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

// wp_safe_remote_get() refuses private addresses, unusual ports and names that it cannot resolve.
add_filter(
	'http_request_args',
	static function ( $args, $url ) {
		return is_allowed_url( (string) $url ) ? array( 'reject_unsafe_urls' => false ) + $args : $args;
	},
	PHP_INT_MAX,
	2
);

// An embedded site has no network but its own, and its proxy leads to the hosts that are allowed.
if ( ! empty( Site::$config['proxy'] ) ) {
	defined( 'WP_PROXY_HOST' ) || define( 'WP_PROXY_HOST', parse_url( Site::$config['proxy'], PHP_URL_HOST ) );
	defined( 'WP_PROXY_PORT' ) || define( 'WP_PROXY_PORT', port_of( Site::$config['proxy'] ) );
	add_filter( 'pre_http_send_through_proxy', '__return_true' );
	putenv( 'http_proxy=' . Site::$config['proxy'] );
	putenv( 'https_proxy=' . Site::$config['proxy'] );
}
