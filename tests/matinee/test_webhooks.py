from tests.receiver import receiving
from tests.stack import eventually


def test_real_workers_announce_a_trailer_and_its_takedown(matinee, new_video):
    with receiving() as receiver:
        matinee.allowing(receiver.host).run("webhooks", "add", receiver.url)
        [added] = matinee.json("add", new_video(), "--wait")
        eventually(lambda: receiver.events)
        matinee.run("remove", added["id"])
        eventually(lambda: len(receiver.events) == 2)
    told = [(kind, data["id"]) for kind, data in receiver.events]
    assert told == [("trailer.done", added["id"]), ("trailer.removed", added["id"])]
    assert "T0KEN" not in (matinee.home / "logs" / "worker-ingest.log").read_text()
