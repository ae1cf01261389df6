"""What is learned from a corpus: word links, the scores of spans, and which pairs to doubt."""
