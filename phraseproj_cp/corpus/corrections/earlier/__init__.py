"""Downloads of formats 1 to 3, which gave a sentence's whole state and no decisions."""
