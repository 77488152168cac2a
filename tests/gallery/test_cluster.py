"""`add --ray`, on real clusters."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from ipaddress import ip_address

import psutil
import pytest

from resight import ClusterError, Gallery, UsageError
from resight.demo import FOOTAGE
from resight.gallery.cluster import _checked
from resight.gallery.reading import Still

from nodes import cluster
from people import person, save


@pytest.fixture
def footage(tmp_path):
    for i in range(20):
        save(person(i), tmp_path / "door" / f"{i:02}.png")
    (tmp_path / "door" / "broken.jpg").write_bytes(b"no picture")
    return tmp_path / "door"


def adding(folder, gallery, *options, environment=None):
    line = ["-m", "resight", "add", folder.name, "--crops", "--gallery", gallery, *options]
    return psutil.Popen(
        [sys.executable, *line],
        cwd=folder.parent,
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
    )


def rows(gallery):
    """All that is stored, but for when it was."""
    tables = "sightings", "tracks", "views", "looks", "colours", "shapes"
    with closing(sqlite3.connect(gallery / "gallery.sqlite")) as db:
        query = (
            "SELECT id, digest, path, camera, started, duration, position, complete FROM sources"
        )
        return [db.execute(q).fetchall() for q in (query, *(f"SELECT * FROM {t}" for t in tables))]


def watching(nodes):
    found = []
    for process in (child for node in nodes for child in node.children(recursive=True)):
        with suppress(psutil.Error):
            found += [process] * ("ray::_long" in " ".join(process.cmdline()))
    return found


def test_two_nodes_make_the_gallery_of_a_plain_add_though_their_workers_are_killed(footage):
    for name in ("entrance.mp4", "yard.mp4"):
        shutil.copy(FOOTAGE / name, footage)
    (footage / "empty.mp4").touch()
    plain, spread = footage.with_name("plain"), footage.with_name("spread")
    complaints = adding(footage, plain).communicate()[1]
    with cluster(2) as (address, environment, nodes):
        process = adding(footage, spread, "--ray", address, environment=environment)
        # The first video's row is there once a part of it has been stored.
        while not (watching(nodes) and len(rows(spread)[0]) > 20):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        assert not rows(spread)[0][-1][-1]
        assert [len(watching([node])) for node in nodes] == [1, 1]
        for worker in watching(nodes):
            worker.kill()
        said = process.communicate()[1]
    assert process.returncode == 1
    assert complaints.count("Skipped") == 2
    assert complaints in said
    assert len(rows(plain)[2]) > 4
    assert rows(spread) == rows(plain)


def test_a_local_cluster_keeps_to_this_machine_and_leaves_nothing_running(footage):
    with socket.create_server(("127.0.0.1", 0)) as proxy:  # Any web request would come here.
        environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        environment |= {"http_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}"}
        environment |= {"no_proxy": "127.0.0.1,localhost"}
        process = adding(footage, "site", "--ray", "local", environment=environment)
        family, hosts = set(), set()
        while process.poll() is None:
            with suppress(psutil.Error):
                for member in (psutil.Process(process.pid), *process.children(recursive=True)):
                    family.add(member)
                    open_to = (c for c in member.net_connections() if c.status == "LISTEN")
                    hosts |= {ip_address(c.laddr.ip.removeprefix("::ffff:")) for c in open_to}
            time.sleep(0.1)
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()
    assert process.communicate()[1].count("Skipped") == 1
    assert hosts
    assert all(host.is_loopback for host in hosts), hosts
    alive = psutil.wait_procs(family, 10)[1]
    assert all(member.status() == psutil.STATUS_ZOMBIE for member in alive)
    with Gallery.open(footage.with_name("site")) as gallery:
        assert gallery.find(person(3))[0].source.name == "03.png"


def test_a_wrong_address_is_refused_at_once(gallery):
    with pytest.raises(UsageError, match="HOST:PORT or local"):
        gallery.add(person(0), crops=True, ray="auto")
    with socket.socket() as shut:
        shut.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match="no cluster answers"):
            gallery.add(person(0), crops=True, ray=f"127.0.0.1:{shut.getsockname()[1]}")


@pytest.mark.parametrize("name", ["00.png", "gone.png"])
def test_a_node_with_other_footage_is_named(footage, name):
    with pytest.raises(ClusterError, match=f"{socket.gethostname()} lacks .*{name}"):
        _checked(Still(footage / name, b"another hash", None, set(), False))
