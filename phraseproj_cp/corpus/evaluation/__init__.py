"""Scores of one annotated file against another."""
