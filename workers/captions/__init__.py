"""Captions in a team's own style, on arrays and text."""
