"""What every route shares: the gallery, and the forms of an answer."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Path, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from resight.gallery import Gallery
from resight.records import to_json

_LARGEST = 10**15  # A browser holds whole numbers exactly up to here.


async def _gallery(request: Request) -> Gallery:
    gallery: Gallery = request.app.state.gallery
    return gallery


Opened = Annotated[Gallery, Depends(_gallery)]
Number = Annotated[int, Field(ge=1, le=_LARGEST)]
InPath = Annotated[int, Path(ge=1, le=_LARGEST)]


class Body(BaseModel):
    """A request, in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Problem:
    """Why a request was refused."""

    detail: str


def answer(document: object, status: int = 200) -> Response:
    """Send records as JSON, which any file's name can be written in."""
    return Response(to_json(document), status, media_type="application/json")


def problem(status: int, detail: str) -> Response:
    """Refuse a request."""
    return answer(Problem(detail), status)


def sends(*kinds: str) -> dict[str, Any]:
    """Describe a route that answers with a file."""
    return {
        "response_class": Response,
        "responses": {200: {"content": {kind: {} for kind in kinds}}},
    }


TAKES_A_FILE = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
