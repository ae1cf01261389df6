"""From input files to output files, in four stages.

plan     Cut the corpus into chunks and blocks, from counts alone.
prepare  In the workers: parse and tokenise the first block.
learn    In this process, on all cores: make the model of that block.
project  In the workers: turn each chunk into the bytes of the outputs.

`run.py` puts them in order, `executors.py` says where a stage runs, and `journal.py` writes the
results so that a run can be resumed.
"""
