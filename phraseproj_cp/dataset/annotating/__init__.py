"""The parts of `annotate`: the user's texts, the tagger's work, and the two as a corpus."""
