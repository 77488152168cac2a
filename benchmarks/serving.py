"""The HTTP API against the library, under load, and on a large gallery.

python benchmarks/serving.py [search] [load] [browse]
"""

import base64
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np

from resight import Gallery

from timing import DATA, VIPER, race, seconds

PHOTO = min((VIPER / "cam_b").iterdir())
QUERIES = {
    "a photo": ({"photos": [base64.b64encode(PHOTO.read_bytes()).decode()]}, [PHOTO], {}),
    "a sighting": ({"like": [1]}, [], {"like": 1}),
    "a description": ({"describe": "red top, slim"}, [], {"describe": "red top, slim"}),
}


@contextmanager
def served(site):
    line = sys.executable, "-m", "resight", "serve", "--port", "0", "--gallery", site
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        link = httpx.URL(next(text for text in process.stdout if text.startswith("http")).strip())
        headers = {"Authorization": f"Bearer {link.params['token']}"}
        try:
            with httpx.Client(base_url=link.join("api"), headers=headers, timeout=300) as api:
                yield api
        finally:
            process.terminate()


def search(site):
    with Gallery.open(site) as gallery, served(site) as api:
        for name, (body, photos, options) in QUERIES.items():
            library, http = race(
                lambda photos=photos, options=options: gallery.find(photos, **options),
                lambda body=body: api.post("/search", json=body).raise_for_status(),
                rounds=25,
            )
            print(f"By {name}: {1e3 * http:.0f} ms over HTTP, {http / library:.2f}x the library's")


def load(site):
    def client(api, until):
        times, errors, bodies = [], 0, [body for body, *_ in QUERIES.values()]
        while time.monotonic() < until:
            answer = api.post("/search", json=bodies[len(times) % len(bodies)])
            times.append(answer.elapsed.total_seconds())
            errors += not answer.is_success
        return times, errors

    def crowd(api, name, length):
        with ThreadPoolExecutor(8) as pool:
            times, errors = zip(
                *pool.map(client, [api] * 8, [time.monotonic() + length] * 8), strict=True
            )
        times = np.concatenate(times)
        print(
            f"{name}: {len(times)} searches, {sum(errors)} errors, "
            f"median {np.median(times):.2f} s, slowest {times.max():.2f} s"
        )

    with served(site) as api:
        client(api, time.monotonic() + 5)
        crowd(api, "Eight clients", 20)
        crops = sorted((VIPER / "cam_b").iterdir())[1:41]
        for file in (*crops, *sorted((DATA / "mot").glob("*.mp4"), reverse=True)):
            options = {"name": file.name, "crops": True}
            api.post("/uploads", params=options, content=file.read_bytes()).raise_for_status()
        crowd(api, "The same for a minute, while crops and clips are added", 60)
        print("Sightings by then:", api.get("/cameras").json())


def browse(site):
    """Copy the stored rows up to 100,000 sightings, on 20 cameras, in 1,000 recordings."""
    with sqlite3.connect(site / "gallery.sqlite") as db:
        numbers = "WITH n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < {})"
        db.executescript(f"""
            {numbers.format(1999)}
            INSERT INTO sources (id, digest, camera, started, verified, added)
            SELECT i, randomblob(32), 'camera ' || (i % 20), 1.8e9 + 3600 * (i / 20), 1, 0 FROM n;
            {numbers.format(100_999)} INSERT INTO sightings
            SELECT i, 1000 + i % 1000, randomblob(32), '[0, 0, 48, 128]', 0,
                i % 3593, i % 3593 + 5 FROM n;
            {numbers.format(100_999)} INSERT INTO views
            SELECT i, 0, box, crop, crc FROM n JOIN views ON sighting = 1 + i % 600 AND rank = 0;
        """)
    with served(site) as api:
        for name, path, options in (
            ("The cameras", "/cameras", {}),
            ("The first page", "/sightings", {"top": 60}),
            ("The last page", "/sightings", {"top": 60, "skip": 99_940}),
            ("One camera's", "/sightings", {"top": 60, "skip": 2000, "camera": "camera 3"}),
        ):
            (took,) = race(
                lambda path=path, options=options: api.get(path, params=options).raise_for_status()
            )
            print(f"{name}: {1e3 * took:.0f} ms")
        took = seconds(
            lambda: [
                api.get(f"/sightings/{i}/views/0").raise_for_status() for i in range(5000, 5060)
            ]
        )
        print(f"A page's 60 pictures, one after another: {1e3 * took:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        with Gallery.open(name) as gallery:
            gallery.add(VIPER / "cam_a", crops=True)
        for job in (search, load, browse):
            if job.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                job(Path(name))
