"""Whole data sets: `transfer`, and `text` and `convert` for those who translate elsewhere."""
