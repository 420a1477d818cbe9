"""Fingerprints, by which shared footage is found."""
