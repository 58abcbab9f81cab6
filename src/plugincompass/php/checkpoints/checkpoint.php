<?php
/**
 * One named state of the site: its database and its files.
 */

namespace PluginCompass\Checkpoints;

use PluginCompass\Root;
use PluginCompass\Site;

require_once __DIR__ . '/store.php';
require_once __DIR__ . '/files.php';

final class Checkpoint {
	private $name;
	private $store;

	public function __construct( $name ) {
		if ( ! preg_match( '/^[a-z0-9-]+$/D', $name ) ) {
			throw new \RuntimeException( "A checkpoint's name has only a-z, 0-9 and hyphens, unlike '$name'." );
		}
		$this->name  = $name;
		$this->store = new Store( Site::$config['scratch'] . '/checkpoints' );
	}

	public function save() {
		$this->store->publish( $this->name, array( 'database' => $this->database()->save(), 'files' => $this->files()->save(), 'root' => $this->root()->save() ) );
	}

	/** Gives the tables and paths that had changed. */
	public function restore() {
		$state = $this->store->state( $this->name );
		// The state may be older than the probe's move of the stored URLs, which must then be redone.
		foreach ( preg_grep( '/^address-/', scandir( Site::$config['scratch'] ) ) as $marker ) {
			unlink( Site::$config['scratch'] . "/$marker" );
		}
		$changed = array_merge( $this->database()->restore( $state['database'] ), $this->files()->restore( $state['files'] ) );
		$changed = array_merge( $changed, isset( $state['root'] ) ? $this->root()->restore( $state['root'] ) : array() );
		return array_map( 'strval', $changed );
	}

	private function files() {
		return new Files( $this->store, Site::$config['content_dir'] );
	}

	private function root() {
		return new Files( $this->store, Root::folder() );
	}

	private function database() {
		if ( defined( 'PLUGINCOMPASS_SQLITE' ) ) {
			require_once __DIR__ . '/sqlite.php';
			return new Sqlite( $this->store, DB_DIR . '/.ht.sqlite' );
		}
		require_once __DIR__ . '/mysql.php';
		// A site with a database of its own may have tables without its prefix.
		return new Mysql( $this->store, isset( Site::$config['host_prefix'] ) ? Site::$config['table_prefix'] : '' );
	}
}
