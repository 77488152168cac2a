"""What every request passes before the app reads any of it: host, origin, token and size."""

import hashlib
import hmac
import ipaddress
import socket
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from resight.media.files import VIDEO_SUFFIXES
from resight.web.common import problem

MOST_BYTES, MOST_RECORDING_BYTES = 50 * 10**6, 20 * 10**9

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; media-src blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",  # What has been erased must not live on in a browser.
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """Wraps an app.

    Args:
        app: whose routes under ``/api`` need the token.
        token: the secret.
        host: the name that it was told to listen on.
        local: whether that is loopback. If not, the machine's name and addresses serve too.
    """

    def __init__(self, app: ASGIApp, token: str, host: str, *, local: bool) -> None:
        self._app, self._local = app, local
        self._token = _digest(token)
        self._pass = hashlib.sha256(self._token + b"cookie").hexdigest()
        self._names = {
            "localhost",
            host.lower(),
            *([] if local else [socket.gethostname().lower()]),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a request, or hand it on."""
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, received = Request(scope), 0
        name = request.query_params.get("name", "").lower()
        recording = scope["path"] == "/api/uploads" and name.endswith(tuple(VIDEO_SUFFIXES))
        limit = MOST_RECORDING_BYTES if recording else MOST_BYTES
        too_large = f"the request is larger than the limit of {limit // 10**6:,} MB"
        too_large += " for a file that is not named as a video" * bool(name and not recording)

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise HTTPException(413, too_large)
            return message

        async def headed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        early = self._early(request)
        if not early and int(request.headers.get("content-length", 0)) > limit:
            early = problem(413, too_large)
        return await (early or self._app)(scope, counted, headed)

    def _early(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        if not self._ours(host):
            return problem(403, "the Host header does not name this server")
        # A page on another port is a stranger too, though the browser sends it the same cookie.
        foreign = path.startswith("/api") and headers.get("sec-fetch-site") in (
            "same-site",
            "cross-site",
        )
        if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return problem(403, "the request comes from a foreign Origin")
        cookie = f"resight-{request.scope['server'][1]}"
        if path == "/" and "token" in request.query_params:
            onward = RedirectResponse("/", 303)
            if self._right(request.query_params["token"]):
                onward.set_cookie(cookie, self._pass, httponly=True, samesite="strict")
            return onward
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if (
            not path.startswith("/api")
            or (scheme.lower() == "bearer" and self._right(bearer.strip()))
            or hmac.compare_digest(_digest(request.cookies.get(cookie, "")), _digest(self._pass))
        ):
            return None
        refusal = problem(
            401, "the token is missing or wrong: open the link that resight serve printed"
        )
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _right(self, token: str) -> bool:
        return hmac.compare_digest(_digest(token), self._token)

    def _ours(self, host: str) -> bool:
        """Refuse a name that somebody else may have pointed here. That cannot befall an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or not self._local
        except ValueError:
            return False


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="backslashreplace")).digest()
