"""The span model behind `logprob`, and the links that it proposes."""
