"""Asking the web app, which keeps the text model loaded, so that a command need not load it."""

import json
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

from matinee.service import access
from schemas.errors import MatineeError, ServerAwayError
from schemas.moments import Moment
from schemas.records import storable
from schemas.settings import settings

_PATIENCE_SECONDS = 280  # the first search may download the model


def search(text: str, count: int) -> list[Moment]:
    path = "/api/search?" + urlencode({"text": storable(text), "k": count})
    address = settings().local_url.removeprefix("http://")
    with access.brief_token() as token:
        try:
            with closing(HTTPConnection(address, timeout=_PATIENCE_SECONDS)) as web:
                web.request("GET", path, headers={"Authorization": f"Bearer {token}"})
                answer = web.getresponse()
                said = json.load(answer)
        except (OSError, HTTPException, ValueError) as error:
            raise ServerAwayError(f"The web app at {address}") from error
    if answer.status != HTTPStatus.OK:
        raise MatineeError(said.get("error", answer.reason))
    return [Moment(**each) for each in said]
