import shutil
import ssl
import subprocess
import time
from datetime import UTC, datetime

import pytest

from schemas.errors import BadInputError, PassingError
from schemas.webhooks import Endpoint, Message
from tests.receiver import receiving
from workers import webhooks

SECRET = webhooks.new_secret()
MESSAGE = Message("msg_1", "trailer.done", datetime(2030, 1, 2, tzinfo=UTC), {"title": "Amélie"})


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver


def send(receiver, url=None, allow_hosts=None):
    allowed = [receiver.host] if allow_hosts is None else allow_hosts
    webhooks.send(Endpoint(1, url or receiver.url, SECRET, allowed), MESSAGE)


def test_the_signature_is_that_of_the_specifications_example():
    secret, message_id = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    signed = webhooks.signature(secret, message_id, 1614265330, b'{"test": 2432232314}')
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_message_arrives_signed_with_the_urls_login(receiver):
    send(receiver, f"http://ann:p%40ss@{receiver.host}/é x?a=%20&b")
    [request] = receiver.requests
    assert request.path == "/%C3%A9%20x?a=%20&b"
    assert request.json == {
        "type": "trailer.done",
        "timestamp": "2030-01-02T00:00:00Z",
        "data": {"title": "Amélie"},
    }
    headers = request.headers
    assert (headers["Host"], headers["Authorization"]) == (receiver.host, "Basic YW5uOnBAc3M=")
    signed = headers["webhook-id"], int(headers["webhook-timestamp"]), request.body
    assert headers["webhook-signature"] == webhooks.signature(SECRET, *signed)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (307, "307. Redirects are not followed"),
        (500, "status 500"),
        ([b"T0KEN\r\n"], "not HTTP"),
        ([], "the server closed it"),
    ],
)
def test_anything_but_success_is_explained_without_the_url(receiver, answer, reason):
    receiver.answer = lambda _: answer
    with pytest.raises(PassingError, match=reason) as caught:
        send(receiver)
    assert "T0KEN" not in str(caught.value)
    assert len(receiver.requests) == 1


def test_a_private_address_needs_its_very_port_allowed(receiver):
    for allowed in ([], ["127.0.0.1:1"]):
        with pytest.raises(BadInputError, match="MATINEE_ALLOW_HOSTS"):
            send(receiver, allow_hosts=allowed)
    assert receiver.requests == []


def test_a_server_that_drips_its_answer_is_cut_off(receiver, monkeypatch):
    def drip(_):
        yield b"HTTP/1.1 200 OK\r\nX-Slow: "
        while True:
            time.sleep(0.02)
            yield b"."

    receiver.answer = drip
    monkeypatch.setattr(webhooks, "DEADLINE_SECONDS", 0.2)
    with pytest.raises(PassingError, match="did not answer within"):
        send(receiver)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_must_be_trusted(tmp_path, monkeypatch, request):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    request.addfinalizer(webhooks._tls.cache_clear)
    with receiving(tls) as receiver:
        with pytest.raises(PassingError, match="certificate is not trusted"):
            send(receiver)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        webhooks._tls.cache_clear()
        send(receiver)
    assert len(receiver.requests) == 1
