"""Evaluation, and experiments from a config."""
