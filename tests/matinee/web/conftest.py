from itertools import count

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, logged_in

_PATIENCE_MS = 180_000
_names = (f"tester {number}" for number in count())

expect.set_options(timeout=_PATIENCE_MS)


@pytest.fixture(scope="session")
def client_of(stack):
    """Makes HTTP clients, by default each with a token of its own."""
    url = stack.json("status")["urls"]["web"]

    def make(*options, token=True):
        client = httpx.Client(base_url=url, trust_env=False, timeout=180)
        if token:
            client.grant = stack.json("tokens", "create", next(_names), *options)
            client.headers["Authorization"] = f"Bearer {client.grant['token']}"
        return client

    return make


@pytest.fixture
def api(matinee, client_of):
    with client_of() as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, matinee):
    """A test fails if the console has an error, or another host was asked for anything."""
    page = logged_in(browser, matinee)
    page.set_default_timeout(_PATIENCE_MS)
    page.errors = errors = []
    own = (page.url, "blob:", "data:")
    page.on(
        "console",
        lambda said: said.type == "error" and errors.append(f"{said.text} {said.location}"),
    )
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(own) or errors.append(sent.url))
    yield page
    found = list(errors)
    page.context.close()
    assert found == []
