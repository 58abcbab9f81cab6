<?php
/**
 * A persistent cache with no prefix on its keys, like a Redis that all sites share.
 *
 * It keeps the groups that hold sites and options, which is where stale entries do harm.
 * It defines no wp_cache_init(), so WordPress loads its own functions, and we swap the object.
 */

define( 'HOST_OBJECT_CACHE', true );

require_once ABSPATH . WPINC . '/class-wp-object-cache.php';

class Host_Object_Cache extends WP_Object_Cache {
	const KEPT = array( 'options', 'site-options', 'sites', 'site-details', 'site-queries' );

	private function file( $key, $group ) {
		$blog = 'options' === $group ? get_current_blog_id() : 0;
		return dirname( ABSPATH ) . "/object-cache/$group-$blog-" . md5( $key );
	}

	public function get( $key, $group = 'default', $force = false, &$found = null ) {
		$value = parent::get( $key, $group, $force, $found );
		if ( $found || ! in_array( $group, self::KEPT, true ) ) {
			return $value;
		}
		$text  = @file_get_contents( $this->file( $key, $group ) );
		$found = false !== $text;
		return $found ? unserialize( $text ) : false;
	}

	public function set( $key, $data, $group = 'default', $expire = 0 ) {
		if ( in_array( $group, self::KEPT, true ) ) {
			$draft = $this->file( uniqid( '', true ), $group );
			file_put_contents( $draft, serialize( $data ) );
			rename( $draft, $this->file( $key, $group ) );
		}
		return parent::set( $key, $data, $group, $expire );
	}

	public function delete( $key, $group = 'default', $deprecated = false ) {
		@unlink( $this->file( $key, $group ) );
		return parent::delete( $key, $group );
	}

	public function flush() {
		array_map( 'unlink', glob( dirname( ABSPATH ) . '/object-cache/*' ) );
		return parent::flush();
	}
}

add_action(
	'muplugins_loaded',
	function () {
		$GLOBALS['wp_object_cache'] = new Host_Object_Cache();
		wp_cache_add_global_groups( array( 'site-options', 'sites', 'site-details', 'site-queries' ) );
	}
);
