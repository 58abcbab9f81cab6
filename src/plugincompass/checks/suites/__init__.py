"""What the checks that run other tools need: Plugin Check, and the plugin's PHPUnit suite."""

# Both the check's id and the tool's slug on wordpress.org.
PLUGIN_CHECK = "plugin-check"
