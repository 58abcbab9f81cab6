<?php
/**
 * Refuses the `wp` commands that would reach past the test site.
 *
 * It stops accidents. `wp eval` and the shell can still do whatever their user can.
 */

namespace PluginCompass;

final class Guard {
	const SHARED_THEMES  = 'the themes are shared with other sites';
	const SHARED_PLUGINS = 'it would replace code that is under test, or shared with other sites';
	const SHARED_CORE    = 'it would change the WordPress installation that all sites share';
	const ELSEWHERE      = 'it would run somewhere other than this test site';

	/** For each command: the only subcommands allowed, and why the rest are not. */
	const ALLOWED = array(
		'db'               => array( 'query prefix tables size columns search', 'it works on the whole database, which other sites may share' ),
		'core'             => array( 'version is-installed check-update verify-checksums update-db', self::SHARED_CORE ),
		'config'           => array( 'path has get is-true', "wp-config.php is shared, and holds the host's passwords" ),
		'maintenance-mode' => array( 'status is-active', 'maintenance mode would stop every site on the host' ),
		'cli'              => array( 'version info has-command check-update cmd-dump param-dump completions', "it would change the host's WP-CLI" ),
	);

	/** Patterns for a command and its subcommand, under their aliases too. */
	const REFUSED = array(
		'@\S*'                                           => self::ELSEWHERE,
		'package'                                        => "it would change the host's WP-CLI",
		'server'                                         => 'it would serve the installation without the secret of this site',
		'site delete'                                    => 'sites are removed by cleanup, with all their tables and files',
		'plugin (update|upgrade)'                        => self::SHARED_PLUGINS,
		'theme (install|update|upgrade|delete|uninstall)' => self::SHARED_THEMES,
		'scaffold (_s|underscores|child-theme|theme-tests)' => self::SHARED_THEMES,
	);

	const HARMLESS_SETTING = '/^(table_prefix|ABSPATH|DB_(CHARSET|COLLATE)|MULTISITE|SUBDOMAIN_INSTALL|SCRIPT_DEBUG|DISABLE_WP_CRON'
		. '|WP_(DEBUG(_LOG|_DISPLAY)?|HOME|SITEURL|CACHE|ENVIRONMENT_TYPE|(MAX_)?MEMORY_LIMIT|(CONTENT|PLUGIN)_(DIR|URL)))$/D';

	/** Judges the command line, before WP-CLI acts on --ssh or runs a command that needs no WordPress. */
	public static function watch() {
		$runner = \WP_CLI::get_runner();
		self::check_target( $runner->config );
		if ( $runner->alias ) {
			self::refuse( $runner->alias, self::ELSEWHERE );
		}
		self::check_command( $runner->arguments, $runner->assoc_args );
		\WP_CLI::add_hook( 'before_run_command', array( self::class, 'check_nested' ) );
	}

	/** A command run within this process. One that is launched loads this file afresh. */
	public static function check_nested( $words = array(), $flags = array() ) {
		// WP-CLI translates the old spellings only after this hook.
		$translate = static function () use ( $words, $flags ) {
			return \WP_CLI\Runner::back_compat_conversions( $words, $flags );
		};
		list( $words, $flags ) = \Closure::bind( $translate, null, \WP_CLI\Runner::class )();
		self::check_command( $words, $flags );
		if ( array( 'db', 'query' ) === array_slice( $words, 0, 2 ) && isset( self::site()['host_prefix'] ) ) {
			self::refuse( 'db query', 'within another command it would use the mysql client, which is not bound to this site' );
		}
	}

	private static function check_target( array $config ) {
		foreach ( array( 'ssh', 'http' ) as $flag ) {
			if ( ! empty( $config[ $flag ] ) ) {
				self::refuse( "--$flag", self::ELSEWHERE );
			}
		}
		$site = self::site();
		if ( ! self::is_within( (string) $config['url'], $site['url'] ) ) {
			self::refuse( "--url={$config['url']}", self::ELSEWHERE );
		}
		if ( realpath( (string) $config['path'] ) !== realpath( $site['core_dir'] ) ) {
			self::refuse( "--path={$config['path']}", self::ELSEWHERE );
		}
	}

	private static function is_within( $url, $site_url ) {
		list( $asked, $own ) = preg_replace( array( '~^https?://~i', '~[?#].*~s' ), '', array( $url, $site_url ) );
		return 0 === stripos( "$asked/", "$own/" ) && false === strpos( rawurldecode( $asked ), '/..' );
	}

	private static function check_command( array $words, array $flags ) {
		list( $command, $subcommand, $subject ) = array_pad( array_values( $words ), 3, '' );
		$name                                   = trim( "$command $subcommand" );
		foreach ( self::REFUSED as $pattern => $reason ) {
			if ( preg_match( "/^$pattern( |$)/", $name ) ) {
				self::refuse( $name, $reason );
			}
		}
		if ( '' !== $subcommand && isset( self::ALLOWED[ $command ] ) ) {
			list( $allowed, $reason ) = self::ALLOWED[ $command ];
			if ( ! in_array( $subcommand, explode( ' ', $allowed ), true ) ) {
				self::refuse( $name, $reason );
			}
		}
		if ( 'config get' === $name && ! preg_match( self::HARMLESS_SETTING, $subject ) ) {
			self::refuse( "$name $subject", self::ALLOWED['config'][1] );
		}
		if ( 'plugin install' === $name && ! empty( $flags['force'] ) ) {
			self::refuse( "$name --force", self::SHARED_PLUGINS );
		}
		if ( ! empty( $flags['all-tables'] ) ) {
			self::refuse( "$command --all-tables", "it reaches other sites' tables, unlike --all-tables-with-prefix" );
		}
	}

	private static function site() {
		return Site::$config ?: Site::read( getenv( 'PLUGINCOMPASS_SITE' ) );
	}

	private static function refuse( $what, $reason ) {
		if ( ! Site::$config ) {
			Site::open( self::site() );
		}
		$message = "`wp $what` is refused: $reason.";
		Journal::write( 'refused', array(), $message );
		\WP_CLI::error( $message );
	}
}

if ( '1' !== getenv( 'PLUGINCOMPASS_TRUSTED' ) ) {
	Guard::watch();
}
