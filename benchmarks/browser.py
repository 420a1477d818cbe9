"""Real Chromium, logged in to an installation."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.installation import Installation

_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium() -> Iterator[Browser]:
    if (program := next(filter(None, map(shutil.which, _NAMES)), None)) is None:
        raise RuntimeError("Install Chromium, such as with `apt install chromium`.")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program) as each,
    ):
        yield each


def logged_in(browser: Browser, matinee: Installation, *options: str) -> Page:
    link = matinee.json("login", *options)["link"]
    page = browser.new_context(base_url=link.partition("/login")[0]).new_page()
    page.goto(link)
    return page
