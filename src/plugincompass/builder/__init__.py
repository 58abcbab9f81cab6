"""Conversations in which OpenCode writes a plugin, and the gate that lets it test one."""
