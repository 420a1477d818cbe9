import json
import socket
from urllib.parse import unquote

from tests.media import BIKES, scene, write_still, write_video
from tests.stack import eventually, settled
from workers.video.reader import Video

TITLE = '=1+1 <b>"É"</b>\r\nSet-Cookie: a=b'


def upload(api, file):
    return api.post("/api/uploads", params={"name": file.name}, content=file.read_bytes()).json()


def test_the_api_and_the_command_line_give_the_same_answers(matinee, api, new_video):
    videos = [new_video(f"{name}.mp4", shots=2) for name in ("heat", "ronin")]
    heat, ronin = (settled(matinee, upload(api, each)["id"]) for each in videos)
    assert (heat["title"], heat["state"], upload(api, videos[0])["id"]) == (
        "heat",
        "done",
        heat["id"],
    )
    assert matinee.json("add", videos[1])[0]["id"] == ronin["id"]
    own = f"/api/trailers/{heat['id']}"
    for path, command in (("", "show"), ("/similar", "similar"), ("/overlaps", "overlaps")):
        assert api.get(own + path).json() == matinee.json(command, heat["id"])
    assert api.get("/api/models").json() == matinee.json("models")

    assert (
        api.patch(own, json={"title": TITLE, "genres": ["Crime"], "tags": ["4k"]}).status_code
        == 200
    )
    title = api.get(own).json()["title"]
    for chosen in (
        {"genre": "crime"},
        {"tag": "4K"},
        {"title": 'é"<'},
        {"title": "1+1", "pace": "fast"},
    ):
        assert heat["id"] in [
            c["id"] for c in api.get("/api/trailers", params=chosen).json()["cards"]
        ]
    for chosen in (
        {"title": "%"},
        {"pace": "slow"},
        {"state": "failed"},
        {"object": "unicorn"},
        {"action": "\0a"},
    ):
        assert api.get("/api/trailers", params=chosen).json()["total"] == 0
    second = api.get("/api/trailers", params={"size": 1, "page": 2}).json()
    assert (second["pages"], second["cards"][0]["title"]) == (2, title)

    shots = api.get(f"{own}/shots")
    assert unquote(shots.headers["content-disposition"]).endswith(f"{title}.csv")
    assert ("set-cookie" in shots.headers, len(shots.text.splitlines()) >= 3) == (False, True)
    assert json.loads(api.get("/api/export").text.splitlines()[0]) == api.get(own).json()

    source, media = videos[0].read_bytes(), f"/media/{heat['id']}/playable"
    eventually(lambda: api.get(f"{own}/playback").json()["state"] == "ready")
    whole = api.get(media).content
    assert abs(len(whole) - len(source)) < 2000
    for asked, piece in (
        ("10-19", whole[10:20]),
        ("-5", whole[-5:]),
        ("100-999999999", whole[100:]),
    ):
        answer = api.get(media, headers={"Range": f"bytes={asked}"})
        assert (answer.status_code, answer.content) == (206, piece)
    assert api.get(media, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416

    api.delete(own)
    gone = [api.get(each).status_code for each in (own, media, f"/media/{heat['id']}/0.jpg")]
    assert gone == [404] * 3
    eventually(
        lambda: (
            len(
                [
                    each
                    for each in matinee.objects("trailers/")
                    if each.object_name.endswith("source")
                ]
            )
            == 1
        )
    )


def test_copies_fold_into_one_recommendation(matinee, api, new_video, tmp_path):
    frames = [picture.rgb((320, 136)) for picture in Video(BIKES)][30:137]
    cuts = [
        write_video(tmp_path / "a.mp4", frames),
        write_video(tmp_path / "b.avi", frames, codec="mpeg4", bit_rate=600_000),
    ]
    asked, first, second = (
        each["id"] for each in matinee.json("add", new_video(), *cuts, "--wait")
    )
    [entry] = api.get(f"/api/trailers/{asked}/recommendations").json()
    assert {entry["card"]["id"], entry["copies"][0]["id"]} == {first, second}
    twin, other = api.get(f"/api/trailers/{first}/recommendations").json()
    assert (twin["card"]["id"], twin["is_copy"], other["is_copy"]) == (second, True, False)
    assert twin["reasons"]["shots"][0]["score"] > 0.9
    assert "The same cut" in api.get(f"/trailers/{first}/footage").text


def test_a_list_goes_in_and_a_bad_row_is_named(matinee, api):
    rows = b"id;title;url\nfilms/6;Heat;http://127.0.0.1:1/heat.mp4\n7;Lost;\n"
    tried = api.post("/api/lists?name=a.csv&dry_run=true", content=rows).json()
    assert (len(tried), matinee.json("list")) == (2, [])
    heat, lost = api.post("/api/lists?name=a.csv", content=rows).json()
    assert (heat["external_id"], lost["source"]) == ("films/6", "a.csv, row 3")
    assert api.get("/api/trailers/ext:films%2F6").json()["id"] == heat["id"]
    assert "MATINEE_ALLOW_HOSTS" in settled(matinee, heat["id"])["error"]


def test_an_upload_that_breaks_off_adds_nothing(matinee, api, tmp_path):
    head = "POST /api/uploads?name=a.mp4 HTTP/1.1\r\nHost: x\r\nContent-Length: 5000\r\n"
    before = matinee.sql("SELECT count(*) FROM cleanups WHERE due_at > now() + '12 h'")
    with socket.create_connection((api.base_url.host, api.base_url.port)) as connection:
        connection.sendall(
            f"{head}Authorization: {api.headers['Authorization']}\r\n\r\nhalf".encode()
        )
        eventually(
            lambda: (
                matinee.sql("SELECT count(*) FROM cleanups WHERE due_at > now() + '12 h'") > before
            )
        )
    whole = upload(api, write_still(tmp_path / "a.png", scene(5)))
    assert [each["id"] for each in matinee.json("list")] == [whole["id"]]


def test_mistakes_are_explained(api):
    wrong = {
        api.get("/api/trailers/ext:none"): (404, "There is no trailer"),
        api.get(f"/api/trailers/{'9' * 30}/similar"): (404, "There is no trailer"),
        api.get("/api/trailers/1/similar?k=0"): (422, "K: "),
        api.get("/api/trainings/7777"): (404, "no training"),
        api.post("/api/trailers", content="{", headers={"Content-Type": "application/json"}): (
            422,
            "JSON",
        ),
        api.post("/api/uploads?name=a.mp4", files={"file": b"a"}): (400, "as the body"),
        api.post("/api/search/picture", content=b"words"): (400, ""),
        api.get("/?page=0"): (422, "Page: "),
        api.get("/nowhere"): (404, "To the library"),
    }
    for answer, (status, words) in wrong.items():
        assert (answer.status_code, words in answer.text) == (status, True), answer.url
