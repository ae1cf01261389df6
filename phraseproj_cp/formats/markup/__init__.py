"""Formats that mark spans inside the text."""
