"""The audit of one state of a plugin: its sites, its order, and what it reports."""
