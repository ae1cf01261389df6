"""JSON records, in the dialects of the tools that write them."""
