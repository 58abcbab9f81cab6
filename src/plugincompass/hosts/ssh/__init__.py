"""The user's own WordPress, reached over SSH."""
