import threading
import time

import httpx
import pytest

from resight.web.server import Server


@pytest.fixture
def server(gallery):
    server = Server(gallery, "secret", "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    server.root = server.link.partition("/?")[0]
    yield server
    server.stop()
    thread.join()


@pytest.fixture
def api(server):
    headers = {"Authorization": "Bearer secret"}
    with httpx.Client(
        base_url=f"{server.root}/api", headers=headers, timeout=120, trust_env=False
    ) as client:

        def settled():
            while any(job["state"] in ("waiting", "adding") for job in client.get("/jobs").json()):
                time.sleep(0.05)
            return client.get("/jobs").json()

        client.settled = settled
        yield client
