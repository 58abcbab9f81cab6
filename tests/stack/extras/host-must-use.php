<?php
define( 'HOST_MUST_USE_PLUGIN', true );
add_action( 'wp_footer', fn() => print( 'host-must-use-plugin' ) );
