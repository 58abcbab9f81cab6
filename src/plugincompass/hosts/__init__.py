"""Hosts lend disposable WordPress sites."""
