<?php
/**
 * Saves and restores named states of the site: its database and its files.
 */

namespace PluginCompass\Checkpoints;

use PluginCompass\Conditions;
use PluginCompass\Root;
use PluginCompass\Site;

require_once __DIR__ . '/store.php';
require_once __DIR__ . '/files.php';

final class SiteState {
	private $store;
	private $database;

	public function __construct() {
		$this->store    = new Store( Site::$config['scratch'] . '/checkpoints' );
		$this->database = $this->open_database();
	}

	public function save( $name ) {
		$state = array( 'database' => $this->database->save() );
		foreach ( $this->folders() as $key => $folder ) {
			$state[ $key ] = $folder->save();
		}
		$this->store->publish( $name, $state );
	}

	/** Gives the tables and paths that had changed. */
	public function restore( $name ) {
		$state = $this->store->state( $name );
		// The state may be older than the probe's move of the stored URLs, which must then be redone.
		foreach ( preg_grep( '/^address-/', scandir( Site::$config['scratch'] ) ) as $marker ) {
			unlink( Site::$config['scratch'] . "/$marker" );
		}
		$changed = $this->database->restore( $state['database'] );
		foreach ( array_intersect_key( $this->folders(), $state ) as $key => $folder ) {
			$changed = array_merge( $changed, $folder->restore( $state[ $key ] ) );
		}
		return array_map( 'strval', $changed );
	}

	private function folders() {
		$folders = array( 'files' => Site::$config['content_dir'], 'root' => Root::folder(), 'conditions' => Conditions::folder() );
		return array_map( fn( $folder ) => new Files( $this->store, $folder ), $folders );
	}

	private function open_database() {
		if ( defined( 'PLUGINCOMPASS_SQLITE' ) ) {
			require_once __DIR__ . '/sqlite.php';
			return new Sqlite( $this->store, DB_DIR . '/.ht.sqlite' );
		}
		require_once __DIR__ . '/mysql.php';
		// A site with a database of its own may have tables without its prefix.
		return new Mysql( $this->store, isset( Site::$config['host_prefix'] ) ? Site::$config['table_prefix'] : '' );
	}
}
