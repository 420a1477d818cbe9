"""Records as files for other programs, a piece at a time."""
