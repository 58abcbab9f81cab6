"""The finding types that several checks or a fixer share. A check declares its own in its file."""

from plugincompass.findings.finding_type import FindingType

PHP_FATAL = FindingType(
    "php_fatal",
    "crash",
    "error",
    "PHP stopped with a fatal error. One raised inside WordPress is traced back to the plugin's line.",
    "Correct this line: PHP stops here, and the visitor gets an error page.",
)
PHP_PARSE_ERROR = FindingType(
    "php_parse_error",
    "crash",
    "error",
    "PHP cannot parse a file. It is a warning if no request loaded that file.",
    "Correct the syntax on this line or just before it.",
)
HANG = FindingType(
    "hang",
    "crash",
    "error",
    "A step ran out of time in the plugin's code, or printed without end.",
    "Look for an infinite loop or a wait that never ends. If the work is only slow, raise "
    "TEST_STEP_TIMEOUT.",
)
CALLBACK_MISSING = FindingType(
    "callback_missing",
    "crash",
    "error",
    "The plugin hooks a function or method that does not exist or cannot be called. It is a "
    "warning if nothing is known to fire that hook, or if a bundled library hooks it and it was "
    "not called.",
    "Hook a function or public method that exists, with its namespace or class.",
)
UPDATE_DEACTIVATES = FindingType(
    "update_deactivates",
    "compatibility",
    "error",
    "The plugin's main file has another name than before, so WordPress switches it off on update.",
    "Keep the main file's name.",
)
BEHAVIOUR_CHANGED = FindingType(
    "behaviour_changed",
    "behaviour",
    "warning",
    "The plugin does something otherwise than the version that it was compared with.",
    "Read each entry of `changes`, and undo those that you did not mean.",
    example="return $price / 100; // The last release gave cents.",
)
SQL_ERROR = FindingType(
    "sql_error",
    "crash",
    "error",
    "A query has bad syntax, or the database refused it.",
    "Correct the query, or the table that it uses.",
)
EARLY_OUTPUT = FindingType(
    "early_output",
    "behaviour",
    "error",
    "Output starts before WordPress has sent its headers.",
    "Remove any bytes before <?php or after ?>, and print only while a page is being built.",
)
HEADER_TOO_LATE = FindingType(
    "header_too_late",
    "behaviour",
    "warning",
    "A redirect, cookie or other header is sent after WordPress has begun the page, so it is lost.",
    "Handle the request before the page begins, such as on admin_init or template_redirect.",
)
SHORTCODE_ECHOES = FindingType(
    "shortcode_echoes",
    "behaviour",
    "error",
    "A shortcode prints its HTML in place of returning it.",
    "Return the HTML from the callback.",
)
BLOCK_ECHOES = FindingType(
    "block_echoes",
    "behaviour",
    "error",
    "A block prints its HTML in place of returning it.",
    "Return the HTML from the callback.",
)
REWRITE_NOT_FLUSHED = FindingType(
    "rewrite_not_flushed",
    "behaviour",
    "error",
    "The plugin's rewrite rules or post types are not in the stored rewrite table after activation.",
    "In the activation hook, register the rules and post types, then call flush_rewrite_rules(). "
    "Flushing alone is not enough, since init has already run.",
)
ACTIVATION_FAILED = FindingType(
    "activation_failed",
    "crash",
    "error",
    "WordPress did not activate the plugin.",
    "Let activation finish: meet what the plugin asks for, and do not exit in it.",
)
PLUGIN_INACTIVE = FindingType(
    "plugin_inactive",
    "behaviour",
    "error",
    "The plugin deactivated itself.",
    "Give it what it checks for, through required_plugins or setup.",
)
PAGE_FAILED = FindingType(
    "page_failed",
    "crash",
    "error",
    "A page that works without the plugin is blank, is cut short, redirects for ever or answers "
    "with an error.",
    "Let the page load: it works without the plugin.",
)
JS_EXCEPTION = FindingType(
    "js_exception",
    "crash",
    "error",
    "A script threw an exception that nothing caught.",
    "Correct this line: the rest of the script does not run.",
)
ASSET_MISSING = FindingType(
    "asset_missing",
    "behaviour",
    "error",
    "One of the plugin's scripts, styles or images does not load.",
    "Correct the URL, with plugins_url( 'path', __FILE__ ), or ship the file.",
)
SCENARIO_FAILED = FindingType(
    "scenario_failed",
    "behaviour",
    "error",
    "What a scenario expects does not hold.",
    "Change the plugin so that this holds, or correct the scenario if it is wrong.",
)

_FILLS_THE_LOG = "Correct this line: the request survives, but it fills the site's error log."
PHP_WARNING = FindingType(
    "php_warning", "behaviour", "warning", "PHP or WordPress logged a warning.", _FILLS_THE_LOG
)
PHP_NOTICE = FindingType(
    "php_notice", "behaviour", "warning", "PHP or WordPress logged a notice.", _FILLS_THE_LOG
)
PHP_DEPRECATED = FindingType(
    "php_deprecated",
    "compatibility",
    "warning",
    "The plugin uses something that PHP or WordPress has deprecated.",
    _FILLS_THE_LOG,
)
DOING_IT_WRONG = FindingType(
    "doing_it_wrong",
    "compatibility",
    "warning",
    "WordPress says that one of its functions was called incorrectly.",
    _FILLS_THE_LOG,
)
SQL_MISSING_TABLE = FindingType(
    "sql_missing_table",
    "behaviour",
    "warning",
    "A query reads or alters a table that does not exist. It is a note if a set-up step makes that table.",
    "Create the table at activation, before it is used.",
)
ACTIVATION_OUTPUT = FindingType(
    "activation_output",
    "behaviour",
    "warning",
    "The plugin prints something during activation.",
    "Print nothing while the plugin loads or activates; use admin_notices for messages.",
)
HTTP_BLOCKED = FindingType(
    "http_blocked",
    "setup",
    "note",
    "The plugin called a host that is neither allowed nor mocked, or PHP's own mail().",
    "List its host in allow_http, or answer it with http_mocks.",
    "host",
)
JS_CONSOLE_ERROR = FindingType(
    "js_console_error",
    "behaviour",
    "warning",
    "A script logged an error to the browser's console.",
    "Correct its cause.",
)
REQUEST_FAILED = FindingType(
    "request_failed",
    "behaviour",
    "warning",
    "The site refused a request that a script made.",
    "Check the request's action, nonce and arguments, unless this refusal is intended.",
)
JS_BLOCKED = FindingType(
    "js_blocked",
    "setup",
    "note",
    "A script failed, probably because it needs a host that is not in allow_http.",
    "List the host in allow_http.",
    "host",
)
STYLESHEET_NEVER_LOADED = FindingType(
    "stylesheet_never_loaded",
    "behaviour",
    "warning",
    "The plugin ships a stylesheet that nothing enqueues. It is a note if some code would.",
    "Enqueue it with wp_enqueue_style() where it is needed, or stop shipping it.",
)
PAGE_CLOSED = FindingType(
    "page_closed",
    "behaviour",
    "warning",
    "The plugin closes a page to visitors, which may be its purpose. It is a note if the "
    "administrator gets the page, or if it is a feed, the search, the REST API or the login page.",
    "Ignore this if the plugin is meant to close this page to visitors.",
)

MYSQL_UNTESTED = FindingType(
    "mysql_untested",
    "setup",
    "note",
    "The plugin's tables were created on SQLite, and MySQL has not seen them.",
    "SQLite accepts some tables that MySQL refuses. Set database to mysql to be sure.",
    "host",
)
SELF_CHECK_UNTESTED = FindingType(
    "self_check_untested",
    "setup",
    "note",
    "The plugin called its own site by a scheme or address family that the test site is not served on.",
    "Nothing has to change. Test on an SSH host that is served that way to see the other outcome.",
    "host",
)
CORE_READ_ONLY = FindingType(
    "core_read_only",
    "setup",
    "warning",
    "The plugin writes in wp-admin or wp-includes, which the sandbox does not allow, so that work "
    "went untested.",
    "The plugin is not at fault. Test on an SSH host, where a site gets its own copy of such a file.",
    "host",
)
FIXED_PLUGIN_PATH = FindingType(
    "fixed_plugin_path",
    "compatibility",
    "warning",
    "The plugin includes a file by a fixed path through wp-content/plugins. That fails on a site "
    "that has moved its content folder or renamed the plugin's.",
    "Build the path from __DIR__ or plugin_dir_path( __FILE__ ), or for another plugin's file "
    "from WP_PLUGIN_DIR.",
)
WOOCOMMERCE_UNTESTED = FindingType(
    "woocommerce_untested",
    "setup",
    "warning",
    "The plugin hooks into WooCommerce, which is not on the site, so that work went untested. "
    "It is a note if WooCommerce is a small part of the plugin.",
    "Add woocommerce to required_plugins, or to the plugin's Requires Plugins header.",
    "request",
)
SCENARIO_SKIPPED = FindingType(
    "scenario_skipped",
    "setup",
    "warning",
    "test_mode leaves a test out.",
    "Set test_mode to both.",
    "request",
)
FIX_SKIPPED = FindingType(
    "fix_skipped",
    "setup",
    "warning",
    "No fix was tried, because the request names several versions.",
    "Test one version with fixing on, and then all of them again.",
    "request",
)
IGNORE_UNUSED = FindingType(
    "ignore_unused",
    "setup",
    "warning",
    "An entry in `ignore` matched nothing, in a run that could have found what it names.",
    "Remove the entry, so that the fault is reported if it comes back.",
    "request",
)
GRADE_UNAVAILABLE = FindingType(
    "grade_unavailable",
    "setup",
    "warning",
    "A scenario passed, but failed when it was run again for the grade.",
    "Make it pass on any fresh site, for example by expecting no time or random value.",
    "request",
)
SCENARIO_WEAK = FindingType(
    "scenario_weak",
    "setup",
    "warning",
    "A scenario passed, but would also pass on a plugin that does not work.",
    "Write what the hint says.",
    "request",
)

# These end the request.
FATAL = {PHP_FATAL, PHP_PARSE_ERROR, CALLBACK_MISSING, HANG}
# These fail whichever scenario meets them, with no assertion.
FAIL_ANY_STEP = FATAL | {SQL_ERROR, EARLY_OUTPUT, SHORTCODE_ECHOES, BLOCK_ECHOES, PAGE_FAILED}
