"""Galleries of avatars, as each released format stored them. The archives never change."""

import hashlib
import shutil
from pathlib import Path

import pytest

from resight import Gallery
from resight.gallery.schema import MIGRATIONS

SIGHTINGS = [
    (1, "door", None, None, False),
    (2, "door", None, None, False),
    (4, "café", None, None, False),
    (5, "door", None, None, True),
    (6, "entrance", 0, 7.7, False),
    (7, "entrance", 0, 7.9, False),
    (8, "entrance", 0.6, 6.7, False),
    (9, "entrance", 1.9, 7.9, False),
]


@pytest.mark.parametrize("number", range(1, 2 + len(MIGRATIONS)))
def test_a_released_gallery_opens_whole(number, tmp_path, photos):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{number}.zip"), tmp_path)
    with Gallery.open(tmp_path, create=False) as gallery:
        sightings = list(gallery.list())
        assert [(s.id, s.camera, s.start, s.end, s.silhouette) for s in sightings] == SIGHTINGS
        times = [s.time and s.time.timestamp() - 1799049600 for s in sightings[:5]]
        assert times == [0, 0, None, None, 960]
        assert [len(gallery.views(s)) for s in sightings] == [1] * 4 + [4] * 4
        pixels = b"".join(gallery.crop(s).tobytes() for s in sightings[:4])
        assert hashlib.sha256(pixels).hexdigest().startswith("9272cdd43a3d31ce")
        assert [(v.a, v.b, v.same) for v in gallery.verdicts(1)] == [(1, 4, True), (1, 2, False)]
        assert [e.action for e in gallery.log()] == ["confirm", "confirm", "forget", "find", "edit"]
        assert len(gallery.export(format="mot", camera="entrance").splitlines()) == 281
        assert gallery.scene(6).ndim == 3
        assert gallery.find(photos[4][1], top=1)[0].sighting.id == 2
        assert gallery.find(describe="yellow top, backpack", top=1)[0].camera == "entrance"
        erased = {"crops": True, "camera": "door", "start": "2027-01-04T08:00Z"}
        assert gallery.add(photos[8][0], **erased).forgotten == 1
        assert gallery.check().ok
