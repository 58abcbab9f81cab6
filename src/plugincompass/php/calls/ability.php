<?php
/**
 * Answers a REST request with an ability's result, as WordPress's own route for abilities would.
 */

namespace PluginCompass;

/** WordPress catches what a callback throws, and keeps neither file nor line. An Exception may be meant. */
function recording_errors( callable $callback ) {
	return static function ( ...$arguments ) use ( $callback ) {
		try {
			return $callback( ...$arguments );
		} catch ( \Error $error ) {
			Lifetime::record_uncaught( $error );
			throw $error;
		}
	};
}

function result_of_ability( \WP_Ability $ability, $input ) {
	$usual = $ability->normalize_input( $input );
	$valid = is_wp_error( $usual ) ? $usual : $ability->validate_input( $usual );
	if ( is_wp_error( $valid ) ) {
		$valid->add_data( array( 'status' => 400 ) );
		return $valid;
	}
	if ( true !== $ability->check_permissions( $usual ) ) {
		return new \WP_Error( 'ability_invalid_permissions', 'This user may not run the ability.', array( 'status' => rest_authorization_required_code() ) );
	}
	$result = $ability->execute( $input );
	return is_wp_error( $result ) ? $result : new \WP_REST_Response( $result );
}

return static function ( array $arguments ) {
	add_filter(
		'wp_register_ability_args',
		static function ( $settings, $name ) use ( $arguments ) {
			foreach ( $name === $arguments['ability'] ? array( 'execute_callback', 'permission_callback' ) : array() as $key ) {
				is_callable( $settings[ $key ] ?? null ) && $settings[ $key ] = recording_errors( $settings[ $key ] );
			}
			return $settings;
		},
		PHP_INT_MAX,
		2
	);
	$run = static function () use ( $arguments, &$run ) {
		// The ability may make REST requests of its own.
		remove_filter( 'rest_pre_dispatch', $run, PHP_INT_MAX );
		$abilities = function_exists( 'wp_get_abilities' ) ? wp_get_abilities() : array();
		reply( array( 'names' => array_keys( $abilities ) ) );
		$ability = $abilities[ $arguments['ability'] ] ?? null;
		$result  = $ability ? result_of_ability( $ability, $arguments['input'] ) : new \WP_Error( 'ability_not_found', 'There is no such ability.', array( 'status' => 404 ) );
		return is_wp_error( $result ) ? rest_convert_error_to_response( $result ) : $result;
	};
	add_filter( 'rest_pre_dispatch', $run, PHP_INT_MAX );
};
