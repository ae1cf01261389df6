"""What every step shares: sentences, files, errors, kernels, and running programs and models."""
