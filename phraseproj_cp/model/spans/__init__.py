"""The span model behind `logprob`: signals, boundary counts, and scores."""
