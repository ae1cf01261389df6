"""Whole corpora: streaming, workers, resuming, the report and the summary."""
