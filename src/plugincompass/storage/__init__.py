"""Files and processes on this machine, shared safely between runs."""
