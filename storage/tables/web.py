"""Access tokens, and what the library shows of each trailer."""
