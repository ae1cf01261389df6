"""A person's corrections: their files, their sentences, and what they teach."""
