"""Files that are sent as a request's whole body, and those that are sent back."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from anyio import fail_after, from_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse

from schemas.errors import BadInputError
from tasks import scratch

_STALL_SECONDS = 60
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
RAW_BODY: dict[str, Any] = {"requestBody": {"required": True, "content": _BINARY}}


class Body(io.RawIOBase):
    """Lets a route, which runs in a thread, read the request as it arrives."""

    def __init__(self, request: Request) -> None:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise BadInputError("Send the file itself as the body, as `curl --data-binary` does.")
        self.size = int(request.headers.get("content-length", 0))
        self._pieces = request.stream()
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(from_thread.run(self._next_piece))
        piece, self._rest = self._rest[: len(buffer)], self._rest[len(buffer) :]
        buffer[: len(piece)] = piece
        return len(piece)

    async def _next_piece(self) -> bytes:
        try:
            with fail_after(_STALL_SECONDS):
                return await anext(self._pieces, b"")
        except (ClientDisconnect, TimeoutError):
            raise BadInputError("The upload was broken off.") from None


@contextmanager
def saved(request: Request) -> Iterator[Path]:
    """The body as a file, for as long as this lasts."""
    with scratch.folder() as work:
        with (work / "body").open("wb") as file:
            shutil.copyfileobj(Body(request), file)
        yield work / "body"


def attachment(content: Iterator[bytes], name: str, media_type: str) -> StreamingResponse:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return StreamingResponse(
        content, headers={"Content-Disposition": disposition}, media_type=media_type
    )
