"""The checks that need no scenarios, one to a file. `registry` finds them here."""
