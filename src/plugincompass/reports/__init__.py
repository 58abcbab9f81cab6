"""A result, rendered for people, for CI and for agents."""
