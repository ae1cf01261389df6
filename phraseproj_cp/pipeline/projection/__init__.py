"""From a batch to its problems, and from their answers to projections."""
