"""What every step shares: sentences, batches, limits and errors."""
