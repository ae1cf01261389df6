"""The span model behind `logprob`: signals, habits and scores."""
