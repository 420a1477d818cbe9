"""Playable copies, maps and surveys."""
