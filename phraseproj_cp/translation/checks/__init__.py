"""Judging what a translator gives back. Nothing here knows which translator that was."""
