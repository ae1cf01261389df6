"""A data set's folder: its manifest, its card, and changing it without losing anyone's work."""
