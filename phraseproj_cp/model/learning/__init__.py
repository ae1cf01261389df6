"""Learning the model from a corpus, and storing it."""
