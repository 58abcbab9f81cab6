"""The request, result, events and settings that every layer shares."""
