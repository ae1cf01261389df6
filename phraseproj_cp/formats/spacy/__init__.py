"""spaCy's documents."""
