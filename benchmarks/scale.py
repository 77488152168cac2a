"""Searching ten thousand and a million sightings.

python benchmarks/scale.py [COUNT]

It takes 10 GB of memory and 5 GB of temporary files.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from itertools import cycle
from pathlib import Path

import faiss
import numpy as np

from resight import Gallery
from resight.appearance.adaptation import unit
from resight.appearance.looks import GIST, look_at_all
from resight.gallery import recognising
from resight.gallery.catalogue import Filter
from resight.gallery.scope import Scope
from resight.parallel import CORES

from timing import DATA, VIPER, command, pictures, race, seconds

SMALL, CAMERAS, HOURS, SHORTLIST = 10_000, 20, 720, 100
WORDS = ["red top, slim", "blue trousers, backpack", "stocky, white or grey top, no bag"]


def originals(scratch):
    """Add real crops of two sets, and avatars."""
    shutil.unpack_archive(Path(__file__).parents[1] / "tests" / "photos.zip", scratch)
    cuhk = sorted((DATA / "cuhk03-part" / "bounding_box_train").iterdir())[::8]
    with Gallery.open(scratch / "originals") as gallery:
        gallery.add(VIPER / "cam_a", cuhk, scratch / "photos", crops=True)
    return scratch / "originals"


def multiplied(source, folder, count):
    """Make a month of sightings. Each embedding is a mix of three, with noise and a camera's bias.

    To spare 40 KB a sighting, its other rows are those of the first of the three, through views.
    """
    shutil.copytree(source, folder)
    random = np.random.default_rng(0)
    with closing(sqlite3.connect(folder / "gallery.sqlite")) as db, db:
        blobs = db.execute("SELECT gist FROM looks ORDER BY sighting").fetchall()
        gists = np.frombuffer(b"".join(blob for (blob,) in blobs), GIST)
        vectors = gists["embedding"].astype(np.float32)
        biases = 0.25 * vectors[random.integers(len(vectors), size=CAMERAS)]
        db.executescript("""
            DELETE FROM sightings; DELETE FROM sources;
            CREATE TABLE mixed (sighting INTEGER PRIMARY KEY, original INTEGER, gist BLOB);
        """)
        for table in ("looks", "shapes", "colours", "views"):
            names = [column[1] for column in db.execute(f"PRAGMA table_info({table})")][1:]
            fetch = f"(SELECT {{0}} FROM few_{table} few WHERE few.sighting = original) AS {{0}}"
            columns = ", ".join(name if name == "gist" else fetch.format(name) for name in names)
            db.execute(f"ALTER TABLE {table} RENAME TO few_{table}")
            db.execute(f"CREATE VIEW {table} AS SELECT sighting, {columns} FROM mixed")
        db.executemany(
            "INSERT INTO sources (id, digest, camera, started, verified, added, duration, complete)"
            " VALUES (?, randomblob(32), ?, ?, 1, 0, 3600, 1)",
            [
                (i, f"camera {i % CAMERAS}", 1.8e9 + i // CAMERAS * 3600)
                for i in range(CAMERAS * HOURS)
            ],
        )
        db.execute("PRAGMA cache_size = -500000")
        for first in range(1, count + 1, SMALL):
            ids = np.arange(first, first + SMALL)
            sources = (ids - 1) * CAMERAS * HOURS // count
            picks = random.integers(len(vectors), size=(3, SMALL))
            weights = random.uniform([1, 0.2, -0.5], [1, 1, 0.5], (SMALL, 3)).T.astype(np.float32)
            mixed = np.einsum("ks,ksd->sd", weights, vectors[picks]) + biases[sources % CAMERAS]
            mixed += 0.5 * vectors.std(axis=0) * random.standard_normal(mixed.shape, np.float32)
            made = gists[picks[0]]
            made["embedding"] = unit(mixed)
            db.executemany(
                "INSERT INTO sightings VALUES (?1, ?2, ?3, '[0, 0, 48, 128]', 0, ?4, ?4 + 5)",
                (
                    (number, source, random.bytes(32), number * 37 % 3590)
                    for number, source in zip(ids.tolist(), sources.tolist(), strict=True)
                ),
            )
            rows = zip(ids.tolist(), (picks[0] + 1).tolist(), map(bytes, made), strict=True)
            db.executemany("INSERT INTO mixed VALUES (?, ?, ?)", rows)
    return folder


def searches(folder, photos):
    """Time each kind of warm search, with another query each time."""
    times, photo, words = {}, cycle(photos), cycle(WORDS)
    with Gallery.open(folder) as gallery:
        ids = cycle(sighting.id for sighting in gallery.list(top=50))
        jobs = {
            "photo": lambda: gallery.find(next(photo)),
            "sighting": lambda: gallery.find(like=next(ids)),
            "photo, one camera": lambda: gallery.find(next(photo), camera="camera 3"),
            "photo, one day": lambda: gallery.find(
                next(photo), after="2027-01-20", before="2027-01-21"
            ),
            "description": lambda: gallery.find(describe=next(words)),
            "photo and description": lambda: gallery.find(next(photo), describe=next(words)),
        }
        for name, job in jobs.items():
            times[name] = np.median([seconds(job) for _ in range(10)][3:])
    return times


def shortlists(folder, photos):
    """Set the first 100 by adapted likeness against FAISS's exact scan of the same places."""
    with Gallery.open(folder) as gallery:
        for _ in range(2):
            gallery.find(photos[0])
        state, scope = gallery._memory.recognition, Scope(gallery._memory.blocks, Filter(), 0)
        lens, ids = state.recogniser._lens(False), scope.roll.ids
        peer = faiss.IndexShards(lens.crowd.shape[1], True, True)
        for share in np.array_split(ids, CORES):
            shard = faiss.IndexFlatIP(peer.d)
            for some in np.array_split(share, 50):
                shard.add(lens.place(state._people(some)))
            peer.add_shard(shard)
        faiss.omp_set_num_threads(1)  # Each shard has its own thread.
        rows = []
        for photo in photos:
            query, found = state.query(look_at_all([photo], None), []), {}
            sought = lens.place(query.people)

            def ours(query=query, sought=sought, found=found):
                state._pool = None
                pool = state.pool(ids[recognising.sifted(state, scope, query, scope.passed, 100)])
                found["ours"] = pool.keys[np.argsort(pool.places(lens) @ sought[0])[-SHORTLIST:]]

            def theirs(sought=sought, found=found):
                found["theirs"] = ids[peer.search(sought, SHORTLIST)[1][0]]

            times = race(ours, theirs, rounds=2)
            rows.append([*times, np.isin(found["theirs"], found["ours"]).mean()])
    own, other, recall = np.mean(rows, axis=0)
    print(
        f"Shortlist of {SHORTLIST}: {1e3 * own:.0f} ms, {other / own:.1f}x FAISS's "
        f"{1e3 * other:.0f} ms, at recall {recall:.4f} over {len(rows)} photos"
    )


def commands(folder):
    photo = min((VIPER / "cam_b").iterdir())
    for line in (
        ["find", photo],
        ["find", photo, "--camera", "camera 3", "--after", "2027-02-01"],
        ["find", "--describe", WORDS[0]],
        ["list", "--top", "20"],
        ["show", "5"],
        ["confirm", "5", "6"],
        ["stats"],
        ["log"],
        ["edit", "--camera", "camera 3", "--shift", "1m"],
        ["export", "--camera", "camera 3", "--before", "2027-01-17"],
    ):
        took, peak = command(*line, "--gallery", folder)
        print(f"  {' '.join(map(str, line)).replace(str(DATA), '')}: {took:.1f} s, {peak:.0f} MB")


def main(scratch, count):
    source, photos, times = originals(scratch), pictures(VIPER / "cam_b", 30), []
    for size in (SMALL, count):
        folder = multiplied(source, scratch / str(size), size)
        with Gallery.open(folder) as gallery:
            took = seconds(lambda gallery=gallery: gallery.find(photos[0], describe=WORDS[0]))
        with closing(sqlite3.connect(folder / "gallery.sqlite")) as db:
            (room,) = db.execute("SELECT sum(length(data)) FROM blocks").fetchone()
        print(f"{size:,} sightings, summed up in {took:.0f} s and {room / size:.0f} bytes each")
        commands(folder)
        times.append(searches(folder, photos))
    for name, small in times[0].items():
        large = times[1][name]
        print(f"Warm, by {name}: {1e3 * small:.0f} and {1e3 * large:.0f} ms, {large / small:.2f}x")
    shortlists(folder, photos)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
