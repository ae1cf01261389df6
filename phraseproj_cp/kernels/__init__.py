"""What compiled code stands on: compiling, flat arrays, sorting, hash tables, and the networks."""
