"""Repeating what the audit did with a guard left out, or with an inert marker in a value."""
