"""Turning what the probe saw into findings, and deciding whose they are."""
