"""Replays of a journey with one thing changed, one kind to a file. A rule judges the difference."""
