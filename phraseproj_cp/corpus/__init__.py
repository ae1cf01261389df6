"""Records beside their translations: pairing files, corrections, and scores against gold."""
