"""From pairs of records to projections, in four stages.

plan     Cut the corpus into chunks and blocks, from counts alone.
prepare  In the workers: parse and tokenise the first block.
learn    In this process, on all cores: make the model of that block.
project  In the workers: project each chunk, and make of it what the caller wants.

`run.py` is the one entry, and puts them in order. `workers/` says where a stage runs. `files.py`
is the caller that writes files, by way of `output/`.
"""
