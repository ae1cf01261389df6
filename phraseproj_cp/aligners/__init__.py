"""Word alignment: the lexicon and its HMM, the neural encoder, symmetrisation."""
