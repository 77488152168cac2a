"""The ``serve`` command."""

import os
import secrets
from typing import Annotated

from typer import Context, Option

from resight.cli.options import GalleryFolder, open_gallery
from resight.cli.output import complain, say


def serve(
    context: Context,
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None,
        Option(metavar="P", min=0, max=65535, help="By default 8765, or any if that is taken."),
    ] = None,
    gallery: GalleryFolder = None,
) -> None:
    """Start the app, to add footage, search, compare and report in a browser."""
    from resight.web.server import Server

    token = os.environ.get("RESIGHT_TOKEN") or secrets.token_urlsafe(24)
    with open_gallery(context, gallery, create=True) as opened:
        server = Server(opened, token, host, port)
        if not server.local:
            complain("Other machines can reach this, and nothing that it sends is encrypted.")
        say("Open this link. Whoever has it can see and erase the gallery. Ctrl-C stops the app.")
        print(server.link, flush=True)
        server.run()
