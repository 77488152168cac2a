"""Real processes that are killed, interrupted, short of disk or at work together.

RESIGHT_KILLS sets how many are killed.
"""

import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from threading import Thread

import numpy as np
import pytest

from resight import Gallery, GalleryError

from people import crowd, person

KILLS = int(os.environ.get("RESIGHT_KILLS", 12))
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["resight.gallery.ingest", "resight.models.runtime", "people"])
STEPS = 4
JOBS = {
    "add": lambda gallery, i: gallery.add(person(8 + 2 * i), person(9 + 2 * i), crops=True),
    "confirm": lambda gallery, i: gallery.confirm(i + 1, i + 2),
    "forget": lambda gallery, i: gallery.forget(2 * i + 1),
    "upgrade": lambda gallery, i: gallery.traits(2 * i + 1) if i < STEPS - 1 else gallery.check(),
}


def work(folder, job, pipe, room=None):
    """Send the number of steps that are done, first and after each."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    with Gallery.open(folder) as gallery:
        if job in ("add", "upgrade"):
            from resight.people.network import see

            see(person(0))
        if room is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        try:
            pipe.send(0)
            for i in range(STEPS):
                JOBS[job](gallery, i)
                pipe.send(i + 1)
        except GalleryError as error:
            pipe.send(str(error))
        except KeyboardInterrupt:
            pass


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    with Gallery.open(folder) as gallery:
        crowd(gallery, 8)
    return folder


def copied(start, folder, job):
    shutil.copytree(start, folder)
    if job == "upgrade":
        with closing(sqlite3.connect(folder / "gallery.sqlite")) as db, db:
            db.execute("UPDATE looks SET version = 'older'")
    return folder


def begun(folder, job, room=None):
    ours, theirs = PROCESSES.Pipe(duplex=False)
    # The new process cannot import this module by its name, so it runs the file.
    script = "import runpy; runpy.run_path(file)['work'](*given)"
    names = {"file": __file__, "given": (folder, job, theirs, room)}
    (process := PROCESSES.Process(target=exec, args=(script, names))).start()
    theirs.close()
    assert ours.recv() == 0
    return process, ours


def heard(process, pipe):
    process.join()
    said = [0]
    with pipe, pytest.raises(EOFError):  # noqa: PT012
        while True:
            said.append(pipe.recv())
    return said


def facts(gallery):
    ids = [sighting.id for sighting in gallery.list()]
    return [gallery.crop(i).tobytes() for i in ids], [(v.a, v.b) for v in gallery.verdicts(ids)]


def assert_survived(start, folder, job, done):
    """It holds what a job that was not stopped holds, at that step or the next, and can finish."""
    with Gallery.open(folder) as gallery, Gallery.open(copied(start, folder / "twin", job)) as twin:
        checked = gallery.check()
        assert checked.ok
        assert job == "upgrade" or not checked.repaired
        states = [facts(twin)]
        for i in range(STEPS):
            JOBS[job](twin, i)
            states.append(facts(twin))
        found = facts(gallery)
        halfway = job == "add" and found[0] == states[min(done + 1, STEPS)][0][:-1]
        assert found in states[done : done + 2] or (halfway and done < STEPS)
        for i in range(STEPS):
            JOBS[job](gallery, i)
        assert facts(gallery) == states[-1]
    shutil.rmtree(folder)


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_at_any_moment_loses_nothing(start, tmp_path, job):
    process, pipe = begun(copied(start, tmp_path / "timed", job), job)
    began = time.monotonic()
    assert [pipe.recv() for _ in range(STEPS)] == [1, 2, 3, 4]
    seconds, random, killed = time.monotonic() - began, np.random.default_rng(0), 0
    process.join()
    while killed < KILLS / len(JOBS):
        process, pipe = begun(folder := copied(start, tmp_path / "killed", job), job)
        time.sleep(random.uniform(0, seconds))
        process.kill()
        done = heard(process, pipe)[-1]
        assert_survived(start, folder, job, done)
        killed += done < STEPS
        seconds *= 1 if done < STEPS else 0.9


@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk_gets_an_error_and_loses_nothing(start, tmp_path, job):
    folder = copied(start, tmp_path / "full", job)
    room = (folder / "gallery.sqlite").stat().st_size + 90_000 if job == "add" else 6000
    *done, error = heard(*begun(folder, job, room))
    assert error.startswith("cannot use the gallery")
    assert_survived(start, folder, job, done[-1])


def test_an_interrupted_add_loses_nothing(start, tmp_path):
    process, pipe = begun(folder := copied(start, tmp_path / "stopped", "add"), "add")
    assert pipe.recv() == 1
    os.kill(process.pid, signal.SIGINT)
    done = max(1, heard(process, pipe)[-1])
    assert (process.exitcode, done < STEPS) == (0, True)
    assert_survived(start, folder, "add", done)


def test_two_writers_and_several_readers_share_a_gallery(start, tmp_path):
    folder, seen = copied(start, tmp_path / "shared", "add"), [[], [], []]
    writers = [begun(folder, job) for job in ("add", "add", "forget")]

    def read(firsts):
        with Gallery.open(folder) as gallery:
            while any(process.is_alive() for process, _ in writers):
                firsts.append(gallery.find(person(3), top=1)[0].sighting.id)
            firsts.append(gallery.find(person(3), top=1)[0].sighting.id)
        firsts.append("done")

    readers = [Thread(target=read, args=[firsts]) for firsts in seen]
    for act in (Thread.start, Thread.join):
        for reader in readers:
            act(reader)
    assert [heard(*writer)[-1] for writer in writers] == [STEPS] * 3
    assert [set(firsts) for firsts in seen] == [{4, "done"}] * 3
    with Gallery.open(folder) as gallery:
        checked = gallery.check()
        assert (checked.ok, checked.sightings, checked.repaired) == (True, 12, ())
