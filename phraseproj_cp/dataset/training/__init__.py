"""What `train` reads, and what it says of the model."""
