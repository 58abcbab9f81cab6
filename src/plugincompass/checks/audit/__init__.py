"""The checks that need no scenarios: ask what the plugin registered, and exercise it."""
