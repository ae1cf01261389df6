"""AMR graphs with their alignments."""
