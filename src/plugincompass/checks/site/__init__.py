"""Using one site: its session, and the steps, requests and commands in it."""
