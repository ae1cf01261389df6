"""Aligning words: spelling, EM, the HMM, the lexicon, and hard links."""
