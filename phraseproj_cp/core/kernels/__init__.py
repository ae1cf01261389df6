"""What compiled code stands on. A kernel is a function that Numba compiles."""
