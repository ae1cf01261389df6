"""Word similarities from a multilingual model."""
