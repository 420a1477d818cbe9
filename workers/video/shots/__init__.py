"""Finds the cuts, fades and dissolves in a stream of frames."""

from workers.video.shots.finder import ShotFinder
from workers.video.shots.frames import THUMBNAIL_SIZE, thumbnail
from workers.video.shots.transition import Transition

__all__ = ["THUMBNAIL_SIZE", "ShotFinder", "Transition", "thumbnail"]
