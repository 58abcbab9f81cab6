"""Programs that a sandbox starts. They use the standard library alone."""
