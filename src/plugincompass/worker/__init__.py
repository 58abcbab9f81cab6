"""`plugincompass worker`: one host's share of a fleet's runs."""
