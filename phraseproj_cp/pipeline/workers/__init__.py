"""Where a stage runs: in this process and its helpers, in threads, or on a cluster."""
