"""The `phraseproj` command."""
