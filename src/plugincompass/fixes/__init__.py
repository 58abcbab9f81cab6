"""Repairs for the faults that have one certain cure. Each is only a proposal until re-tested."""
