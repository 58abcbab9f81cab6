<?php
/**
 * Prints the plugin's WP-CLI commands, each with the arguments that its synopsis names.
 */

namespace PluginCompass;

function own_commands( $parent ) {
	foreach ( $parent->get_subcommands() as $command ) {
		if ( $command->can_have_subcommands() ) {
			yield from own_commands( $command );
			continue;
		}
		$run      = \Closure::bind( fn() => $this->when_invoked, $command, \WP_CLI\Dispatcher\Subcommand::class )();
		$callable = ( new \ReflectionFunction( $run ) )->getStaticVariables()['callable'] ?? '';
		$callback = describe_callback( $callable );
		if ( $callback['own'] ) {
			$words = array_slice( \WP_CLI\Dispatcher\get_path( $command ), 1 );
			$code  = reflect_callback( $callable );
			$takes = $code instanceof \ReflectionFunctionAbstract ? $code->getNumberOfParameters() : 0;
			yield $callback + array( 'words' => $words, 'parameters' => $takes, 'arguments' => \WP_CLI\SynopsisParser::parse( (string) $command->get_synopsis() ) );
		}
	}
}

// WP-CLI holds back a command whose parent nobody has added.
( new \WP_CLI\Bootstrap\RegisterDeferredCommands() )->add_deferred_commands();
echo "\n", wp_json_encode( array( 'commands' => iterator_to_array( own_commands( \WP_CLI::get_root_command() ), false ) ) );
