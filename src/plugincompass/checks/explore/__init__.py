"""Finding what the plugin offers or declares, and trying each once. `plans.py` says how."""
