<?php
/**
 * Stores the dependencies' rewrite rules. A flush after the plugin arrives would hide its own
 * missing one.
 */

flush_rewrite_rules( false );
