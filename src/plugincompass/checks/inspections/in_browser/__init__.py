"""The audit's work in a browser."""
