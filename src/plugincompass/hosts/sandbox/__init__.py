"""Ways to keep a program to its own files and network. `choice.py` finds one that holds."""
