"""What the player plays."""

from schemas.playback import Playback
from storage import playback as playbacks
from storage.database import transaction
from tasks import playback as preparing


def playback(trailer_id: int) -> Playback:
    """Ask again while it is preparing: asking is also what brings back lost work."""
    with transaction() as db:
        now = playbacks.standing(db, trailer_id)
        if now.playback.state != "preparing" or now.source is None:
            return now.playback
        is_first = playbacks.request(db, now.source)
    if is_first and now.is_decoded:  # so the file is known not to crash its reader
        preparing.glance(now.source)
    preparing.send(now.source)
    with transaction() as db:
        return playbacks.standing(db, trailer_id).playback


def retry(trailer_id: int) -> Playback:
    """Give one that failed a new start."""
    with transaction() as db:
        if source := playbacks.standing(db, trailer_id).source:
            playbacks.retry(db, source)
    return playback(trailer_id)
