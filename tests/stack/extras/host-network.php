<?php
/**
 * Plugin Name: Host Network
 * Network: true
 */

define( 'HOST_NETWORK_PLUGIN', true );
add_action( 'wp_footer', fn() => print( 'host-network-plugin' ) );
