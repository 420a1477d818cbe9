import re
import socket

import pytest

from matinee.web import app, login, pages, people_pages
from tests.media import CARPHONE

ROUTES = sorted(
    {
        (method.upper(), path)
        for path, each in app.create().openapi()["paths"].items()
        for method in each
    }
    | {
        (method, r.path)
        for part in (pages, people_pages, login)
        for r in part.router.routes
        for method in r.methods
    }
    | {("GET", "/openapi.json"), ("GET", "/static/../api/status")}
)
READING_POSTS = {"/api/search/picture", "/search/picture", "/logout"}


def filled(path):
    return re.sub(r"\{\w+}", "1", path)


def csrf_of(client):
    return {"X-CSRF-Token": re.search(r'csrf-token" content="(\w+)', client.get("/").text)[1]}


def test_every_route_needs_credentials(matinee, client_of):
    stranger, guesser = client_of(token=False), client_of(token=False)
    guesser.headers["Authorization"] = "Bearer mt_guess"
    assert len(ROUTES) > 50
    for method, path in ROUTES:
        for client in (stranger, guesser):
            if path != "/login":
                answer = client.request(method, filled(path))
                assert (answer.status_code, answer.headers.get("location", "")[:6]) in [
                    (401, ""),
                    (303, "/login"),
                ], path


def test_a_read_only_token_reads_and_is_refused_by_every_writing_route(matinee, client_of):
    reader = client_of("--read-only")
    for method, path in ROUTES:
        status = reader.request(method, filled(path)).status_code
        if method != "GET" and path not in {*READING_POSTS, "/login"}:
            assert status == 403, path
        elif path != "/login":
            assert status in (200, 204, 400, 404, 409, 422), path


def test_a_token_is_stored_hashed_and_ends_with_its_sessions_when_revoked(matinee, client_of):
    program, person = client_of(), client_of(token=False)
    name, token = program.grant["name"], program.grant["token"]
    assert person.post("/login", data={"token": token}).status_code == 303
    assert [each.get("/api/status").status_code for each in (program, person)] == [200, 200]
    stored = str(matinee.sql("SELECT * FROM credentials")) + matinee.run("tokens", "list").stdout
    assert (name in stored, any(s in stored for s in (token, *person.cookies.values()))) == (
        True,
        False,
    )
    assert "is taken" in matinee.run("tokens", "create", name, status=1).stderr
    matinee.run("tokens", "revoke", name)
    assert [each.get("/api/status").status_code for each in (program, person)] == [401, 401]


def test_the_link_that_up_prints_logs_in_until_it_expires(matinee, client_of):
    link = re.search(r"http\S+/login\S+", matinee.run("up", "--detach").stderr)[0]
    person = client_of(token=False)
    cookie = person.get(link).headers["set-cookie"].lower()
    assert ("httponly" in cookie, "samesite=lax" in cookie) == (True, True)
    assert person.get("/").status_code == 200
    code = link.partition("code=")[2]
    assert person.get("/api/status", headers={"Authorization": f"Bearer {code}"}).status_code == 401
    assert code not in (matinee.home / "logs" / "web.log").read_text()
    matinee.sql("UPDATE credentials SET expires_at = now() WHERE kind = 'link'")
    assert "expired" in client_of(token=False).get(link).text


def test_a_cookie_alone_changes_nothing(matinee, client_of):
    person, other = client_of(token=False), client_of(token=False)
    for client in (person, other):
        client.get(matinee.json("login")["link"])
    statuses = [
        person.post("/api/retries", json={}, headers=proof).status_code
        for proof in ({}, csrf_of(other), csrf_of(person))
    ]
    assert statuses == [403, 403, 200]
    from_elsewhere = {
        "data": {"token": client_of().grant["token"]},
        "headers": {"Sec-Fetch-Site": "cross-site"},
    }
    assert person.post("/login", **from_elsewhere).status_code == 403

    session = dict(person.cookies)
    person.post("/logout", headers=csrf_of(person))
    person.cookies.update(session)
    assert person.get("/api/status").status_code == 401


@pytest.mark.parametrize("path", [CARPHONE, CARPHONE.parent, f"file://{CARPHONE}"])
def test_no_route_reads_a_path_or_tells_whether_it_exists(matinee, api, path):
    def answers(place):
        listed = api.post("/api/lists?name=a.csv", content=f"title,file\nHeat,{place}\n")
        linked = api.post("/api/trailers", json={"links": [str(place)]})
        watched = api.post("/api/watches", json={"link": str(place)})
        assert [each.json()[0]["id"] for each in (listed, linked)] == [None, None]
        assert watched.status_code == 400
        return [each.text.replace(str(place), "") for each in (listed, linked, watched)]

    assert answers(path) == answers(str(path).replace("skvideo", "nowhere"))
    named = api.post(
        "/api/uploads", params={"name": str(CARPHONE)}, content=b"not that file"
    ).json()
    [stored] = matinee.objects(f"trailers/{named['id']}/")
    assert (named["source"], stored.size) == (CARPHONE.name, 13)
    assert (len(matinee.json("list")), api.get("/api/watches").json()) == (1, [])


def test_a_body_past_the_limit_is_refused_before_it_is_read(api):
    head = f"POST /api/uploads?name=a.mp4 HTTP/1.1\r\nHost: x\r\nContent-Length: {21 * 10**9}\r\n"
    with socket.create_connection((api.base_url.host, api.base_url.port)) as connection:
        connection.sendall(f"{head}Authorization: {api.headers['Authorization']}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert api.post("/api/trailers", content=iter([b"{}"])).status_code == 411


def test_logging_in_leads_on_to_the_page_that_was_asked_for_and_never_elsewhere(matinee, client_of):
    person, token = client_of(token=False), {"token": client_of().grant["token"]}
    login = person.get("/search?text=a+b").headers["location"]
    assert person.post(login, data=token).headers["location"] == "/search?text=a+b"
    for elsewhere in ("//films.example", "/\\films.example", "https://films.example"):
        assert (
            person.post("/login", params={"next": elsewhere}, data=token).headers["location"] == "/"
        )
    assert person.get("/api/status", auth=("a proxy's", "own")).status_code == 200
