"""Benchmarks. Run each from the top of the clone, as `python -m benchmarks.QUESTION.NAME`."""
