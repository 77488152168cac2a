"""Putting the app together, and listening for it."""

import ipaddress
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from resight.errors import GalleryError, ModelError, ResightError, SeveralPeopleError, UsageError
from resight.gallery import Gallery
from resight.web import footage, searching, sightings
from resight.web.common import Problem, answer, problem
from resight.web.guard import Guard
from resight.web.jobs import Jobs

USUAL_PORT = 8765

_STATIC = Path(__file__).with_name("static")


class Server:
    """The app on a socket, which takes connections from the moment that it is made.

    Attributes:
        link: the address that lets a browser in.
        local: whether only this machine can reach it.
    """

    def __init__(self, gallery: Gallery, token: str, host: str, port: int | None) -> None:
        self._socket = _listen(host, port)
        # Otherwise each answer's body waits 40 ms behind its headers.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = self._socket.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        shown = "localhost" if bound.is_unspecified else f"[{host}]" if ":" in host else host
        self.link, self.local = (
            f"http://{shown}:{port}/?token={quote(token, safe='')}",
            bound.is_loopback,
        )
        app = Guard(_app(gallery), token, host, local=self.local)
        # An access log would hold the token.
        config = uvicorn.Config(
            app,
            access_log=False,
            log_level="warning",
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until it is interrupted or stopped."""
        with suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        """Make ``run`` return, from another thread."""
        self._server.should_exit = True


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host.strip():  # That would mean every address.
        raise UsageError("the host is empty")
    try:
        if port is None:
            with suppress(OSError):
                return socket.create_server((host, USUAL_PORT), family=family)
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        raise ResightError(f"cannot listen on {host}, port {port}: {error.strerror}") from error


def _app(gallery: Gallery) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.gallery, app.state.jobs = gallery, Jobs(gallery)
        yield
        app.state.jobs.close()

    # The documentation pages would load scripts from another host.
    app = FastAPI(
        title="resight",
        version=version("resight"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    api = APIRouter(
        prefix="/api",
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # The guard has checked it.
        responses={status: {"model": Problem} for status in ("4XX", 503)},
    )
    for part in (searching, sightings, footage):
        api.include_router(part.router)
    app.include_router(api)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.get("/", include_in_schema=False)(lambda: FileResponse(_STATIC / "index.html"))
    app.exception_handler(ResightError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    return app


def _refused(_: Request, error: ResightError) -> Response:
    if isinstance(error, SeveralPeopleError):
        detail = f"photo {error.photo + 1} shows {len(error.boxes)} people: choose one with person"
        return answer({"detail": detail, "people": error.boxes}, 409)
    if isinstance(error, ModelError) or (isinstance(error, GalleryError) and error.__cause__):
        return problem(503, str(error))
    return problem(404 if isinstance(error, GalleryError) else 400, str(error))


def _invalid(_: Request, error: RequestValidationError) -> Response:
    causes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5])
    return problem(422, "; ".join(causes))
