"""No benchmark: fitting the networks that ship, and those that have not seen a language."""
