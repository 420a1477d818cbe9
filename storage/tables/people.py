"""People, and the faces that are theirs."""
