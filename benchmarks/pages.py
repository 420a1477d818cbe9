"""How long each page takes to answer, and what it looks like.

    MATINEE_HOME=… python -m benchmarks.pages [--pictures FOLDER]

It asks an installation that is running, such as the one that `benchmarks.learning` fills with
5,023 films. Each request is for another trailer, filter or search.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import httpx

from benchmarks import report, timing
from benchmarks.browser import chromium, logged_in
from benchmarks.installation import Installation
from schemas.settings import settings

TARGET_MS = 200
_REQUESTS = 60
_SUBJECTS = ("a man", "a woman", "a car", "a crowd", "a horse", "a boat", "two children", "a gun")
_PLACES = ("at night", "in a forest", "in the city", "by the sea", "in a kitchen", "in the snow")
PHRASES = [f"{subject} {place}" for subject in _SUBJECTS for place in _PLACES]


def addresses(web: httpx.Client, ids: Sequence[int]) -> dict[str, Callable[[], str]]:
    random = Random(0)
    choices, pages = web.get("/api/filters").json(), web.get("/api/trailers").json()["pages"]

    def filtered() -> str:
        name = random.choice([name for name, values in choices.items() if values])
        return f"/?{urlencode({name: random.choice(choices[name])})}"

    return {
        "Library": lambda: f"/?page={random.randint(1, pages)}",
        "Library, filtered": filtered,
        "Trailer": lambda: f"/trailers/{random.choice(ids)}",
        "Similar": lambda: f"/trailers/{random.choice(ids)}/similar",
        "Audience": lambda: f"/trailers/{random.choice(ids)}/audience",
        "Shared footage": lambda: f"/trailers/{random.choice(ids)}/footage",
        "Search by text": lambda: f"/search?text={random.choice(PHRASES)}",
        "Search by a shot": lambda: f"/search?trailer={random.choice(ids)}",
        "The map's points": lambda: f"/api/map?colouring={random.choice(['genre', 'kmeans'])}",
        "A keyframe": lambda: f"/media/{random.choice(ids)}/0.jpg",
        **{
            name: partial(str, f"/{name.lower()}")
            for name in ("Add", "Map", "Models", "Survey", "Queues")
        },
    }


def timed(web: httpx.Client, name: str, address: Callable[[], str], times: int) -> float:
    return timing.timed(name, lambda: web.get(address()).raise_for_status(), times)


def wait_for_map(web: httpx.Client) -> None:
    while web.get("/api/map").json()["state"] == "preparing":
        time.sleep(1)


def take_pictures(matinee: Installation, pages: dict[str, Callable[[], str]], folder: Path) -> None:
    with chromium() as browser:
        page = logged_in(browser, matinee)
        for name, address in pages.items():
            if not (path := address()).startswith(("/api/", "/media/")):
                for width, height in ((1440, 900), (390, 844)):
                    page.set_viewport_size({"width": width, "height": height})
                    page.goto(path)
                    page.wait_for_timeout(1500)
                    page.screenshot(path=folder / f"{name} {width}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=Path, help="Save each page here, wide and narrow.")
    pictures = parser.parse_args().pictures
    matinee = Installation(settings().home)
    with httpx.Client(base_url=settings().local_url, trust_env=False, timeout=300) as web:
        web.get(matinee.json("login")["link"])
        wait_for_map(web)
        done = web.get("/api/trailers", params={"state": "done", "size": "500"}).json()["cards"]
        pages = addresses(web, [each["id"] for each in done])
        timing.header()
        slowest = max(timed(web, name, address, _REQUESTS) for name, address in pages.items())
    if pictures:
        take_pictures(matinee, pages, pictures)
    report.conclude({f"every page within {TARGET_MS} ms": slowest < TARGET_MS})


if __name__ == "__main__":
    main()
