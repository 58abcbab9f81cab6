<?php
// A network finds its site by address, so that must be settled before the probe loads.
defined( 'ABSPATH' ) || exit;
require_once PLUGINCOMPASS_CODE . '/probe/address.php';
