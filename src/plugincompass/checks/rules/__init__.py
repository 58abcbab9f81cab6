"""Pure functions from a trace to suspicions, one to a file. `rule.py` says what a rule is."""
