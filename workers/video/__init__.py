"""From a file to shots, keyframes and frame packs, in one pass."""
