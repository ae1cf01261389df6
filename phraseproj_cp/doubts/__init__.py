"""Noticing pairs that are not translations, and naming the cause."""
