"""Getting plugins as files that are ready to deploy."""
