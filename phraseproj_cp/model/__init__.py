"""What is learned from a corpus: the aligners, and the span model behind `logprob`."""

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
SYMMETRIZATIONS = ("learned", "grow-diag-final-and", "intersection", "union")
