<?php
/**
 * Saves and restores the checkpoints that a request asks for, once the database's constants exist.
 *
 * WordPress has not loaded yet, so nothing that a plugin broke stands in the way.
 */

namespace PluginCompass\Checkpoints;

use PluginCompass\Conditions;
use PluginCompass\Journal;
use PluginCompass\Lifetime;
use PluginCompass\Site;

function follow_instructions() {
	if ( 'cli' === PHP_SAPI ) {
		return;
	}
	$names = array_filter( array( 'saved' => Site::instruction( 'checkpoint' ), 'restored' => Site::instruction( 'restore' ) ), 'strlen' );
	if ( $names ) {
		$has_worked = carry_out( $names );
		Lifetime::start_clocks();
		if ( ! $has_worked ) {
			http_response_code( 500 );
			exit;
		}
	}
	if ( 'conditions' === Site::instruction( 'call' ) ) {
		Conditions::change( json_decode( file_get_contents( 'php://input' ), true ) );
		exit;
	}
	if ( 'nothing' === Site::instruction( 'call' ) ) {
		exit;
	}
}

function carry_out( array $names ) {
	require_once __DIR__ . '/site-state.php';
	// A file that could not be read or written must never pass for a checkpoint.
	$reporting = error_reporting( E_ALL );
	set_error_handler(
		static function ( $level, $message ) {
			if ( error_reporting() & $level & ( E_WARNING | E_NOTICE ) ) {
				throw new \RuntimeException( $message );
			}
			return true;
		}
	);
	try {
		foreach ( $names as $action => $name ) {
			if ( ! preg_match( '/^[a-z0-9-]+$/D', $name ) ) {
				throw new \RuntimeException( "A checkpoint's name has only a-z, 0-9 and hyphens, unlike '$name'." );
			}
			$started = microtime( true );
			$state   = $state ?? new SiteState();
			$changed = array();
			if ( 'saved' === $action ) {
				$state->save( $name );
			} else {
				$changed = $state->restore( $name );
			}
			$milliseconds = 1000 * ( microtime( true ) - $started );
			Journal::write( 'checkpoint', compact( 'action', 'name', 'milliseconds', 'changed' ) );
		}
		return true;
	} catch ( \Throwable $error ) {
		Journal::write( 'checkpoint_failed', compact( 'action', 'name' ), $error->getMessage() );
		return false;
	} finally {
		restore_error_handler();
		error_reporting( $reporting );
	}
}
