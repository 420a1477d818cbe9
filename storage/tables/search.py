"""A vector for each shot."""
