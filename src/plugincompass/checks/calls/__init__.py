"""Calling the plugin's routes, actions, shortcodes, blocks and widgets with valid input."""
