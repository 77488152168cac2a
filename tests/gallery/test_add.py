import os
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from resight import Gallery, GalleryError, UsageError
from resight.gallery.views import View

from people import crowd, person, save


def test_a_folder_with_clutter_bad_files_odd_names_and_a_loop(gallery, tmp_path):
    folder = tmp_path / "大门 café"
    good = [
        save(person(i), folder / name, "PNG")
        for i, name in enumerate(["a b.JPG", "m.png", "z人.png"])
    ]
    for name in (".DS_Store", "._a.jpg", "Thumbs.db", "notes.txt", "b-text.jpg"):
        (folder / name).write_text("not a picture")
    (folder / "c-empty.png").touch()
    (folder / "d-cut.png").write_bytes(good[0].read_bytes()[:900])
    (folder / "loop").symlink_to(folder)
    (folder / "up").symlink_to(tmp_path)
    save(person(9), tmp_path / "outside.png")

    added = gallery.add(folder, tmp_path / "missing.png", crops=True)
    assert [(s.source, s.camera) for s in gallery.list()] == [(path, "大门 café") for path in good]
    for number, sighting in enumerate(gallery.list()):
        np.testing.assert_array_equal(gallery.crop(sighting), person(number))
    assert {s.source.name: s.cause.split(":")[0] for s in added.skipped} == {
        "b-text.jpg": "not a picture in a known format",
        "c-empty.png": "the file is empty",
        "d-cut.png": "damaged picture",
        "missing.png": "No such file or directory",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8(gallery, tmp_path):
    path = save(person(0), tmp_path / os.fsdecode(b"caf\xe9") / os.fsdecode(b"\xff.png"))
    gallery.add(path, crops=True)
    assert gallery.list()[0].source == path
    assert gallery.forget(source=path) == (1,)


def test_a_file_is_known_by_its_content(gallery, tmp_path):
    path = save(person(0), tmp_path / "door" / "a.png")
    gallery.add(path, crops=True)
    assert gallery.add(path, shutil.copy(path, tmp_path / "copy.png"), crops=True).known == 2
    assert gallery.show(1).source == path
    moved = path.rename(tmp_path / "moved.png")
    assert gallery.add(moved, crops=True).sightings == ()
    assert [(s.source, s.camera) for s in gallery.list()] == [(moved, "door")]


def test_boxes_are_clipped_and_each_is_a_sighting(gallery):
    frame = np.hstack([person(0), person(1), person(2)])
    gallery.add(
        frame,
        boxes=[(-10, -5, 48.2, 200), (48, 0, 96, 128)],
        camera="door",
        start="2027-01-04T08:15",
    )
    assert [s.box for s in gallery.list()] == [(0, 0, 48, 128), (48, 0, 96, 128)]
    np.testing.assert_array_equal(gallery.crop(2), person(1))
    sighting = gallery.show(2)
    assert (sighting.source, sighting.start, sighting.time_verified) == (None, None, True)
    assert sighting.time == datetime(2027, 1, 4, 8, 15).astimezone()


def test_a_frame_with_no_boxes_adds_nothing(gallery):
    assert gallery.add(person(0), boxes=np.empty((0, 4))).sightings == ()


def test_equal_frames_at_different_times_are_different_sightings(gallery):
    for start in ("2027-01-04T08:00", "2027-01-04T08:01", "2027-01-04T08:01"):
        gallery.add(person(0), crops=True, start=start)
    assert gallery.stats().sightings == 2


@pytest.mark.parametrize(
    "box", [(5, 5, 5, 50), (30, 5, 10, 50), (100, 0, 140, 50), (0, 0, np.nan, 5), (1, 2, 3)]
)
def test_a_bad_box_is_refused_and_nothing_is_stored(gallery, box):
    with pytest.raises(UsageError, match="left, top, right, bottom"):
        gallery.add(person(0), boxes=[(0, 0, 20, 60), box])
    assert gallery.stats().sightings == 0


@pytest.mark.parametrize(
    "array",
    [
        person(0) / 255,
        person(0).transpose(2, 0, 1),
        person(0)[:0],
        person(0)[..., 0],
        np.empty((0, 9, 9, 3)),
        None,
    ],
)
def test_a_bad_array_gets_the_contract(gallery, array):
    for call in (lambda: gallery.add(person(1), array, crops=True), lambda: gallery.find(array)):
        with pytest.raises(UsageError, match="RGB, height x width x 3, uint8"):
            call()
    assert gallery.stats().sightings == 0


def test_batches_and_reversed_views_are_pictures(gallery):
    assert (
        len(
            gallery.add(
                np.stack([person(0), person(1)]), person(2)[..., ::-1], crops=True
            ).sightings
        )
        == 3
    )


@given(st.integers(1, 1500), st.integers(1, 1500), st.data())
def test_any_box_keeps_some_pixels(height, width, data):
    left, top = data.draw(st.integers(0, width - 1)), data.draw(st.integers(0, height - 1))
    box = (
        left,
        top,
        data.draw(st.integers(left + 1, width)),
        data.draw(st.integers(top + 1, height)),
    )
    kept = View.of(np.zeros((height, width, 3), np.uint8), box).person()
    assert 0 < min(kept.shape[:2]) <= max(kept.shape[:2]) <= 320


def test_a_large_picture_takes_under_40_kb(gallery):
    gallery.add([person(i).repeat(12, axis=0).repeat(12, axis=1) for i in range(12)], crops=True)
    assert gallery.stats().bytes / 12 < 40_000


@pytest.mark.skipif(os.name != "posix", reason="permissions are POSIX modes")
def test_a_gallery_is_private(gallery, tmp_path):
    crowd(gallery, 1)
    folder = tmp_path / "gallery"
    assert [stat.S_IMODE(p.stat().st_mode) for p in (folder, *folder.iterdir())] == [0o700, 0o600]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA user_version = 99", "newer resight"), ("PRAGMA application_id = 1", "not a resight")],
)
def test_a_foreign_file_is_refused_untouched(tmp_path, statement, cause):
    Gallery.open(tmp_path).close()
    path = tmp_path / "gallery.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute(statement)
    before = path.read_bytes()
    with pytest.raises(GalleryError, match=cause):
        Gallery.open(tmp_path)
    assert path.read_bytes() == before


def test_a_link_to_a_sibling_does_not_rename_its_camera(gallery, tmp_path):
    save(person(0), tmp_path / "site" / "z-door" / "a.png")
    (tmp_path / "site" / "latest").symlink_to("z-door")
    gallery.add(tmp_path / "site", crops=True)
    assert gallery.stats().cameras == {"z-door": 1}


def test_an_impossible_name_is_skipped(gallery):
    assert len(gallery.add("x" * 300 + ".png", crops=True).skipped) == 1


def test_a_known_file_keeps_its_camera_and_says_so(gallery, tmp_path):
    path = save(person(0), tmp_path / "a.png")
    gallery.add(path, crops=True, camera="door")
    assert gallery.add(path, crops=True, camera="door").notes == ()
    assert "another camera" in gallery.add(path, crops=True, camera="yard").notes[0]
    assert gallery.show(1).camera == "door"


@pytest.mark.parametrize("start", ["0001-01-02", "9999-12-31T23:59-12:00", 1.5])
def test_a_time_that_could_not_be_listed_is_refused(gallery, start):
    with pytest.raises(UsageError, match="time"):
        gallery.add(person(0), crops=True, start=start)


def test_a_date_is_its_midnight(gallery):
    gallery.add(person(0), crops=True, start=date(2027, 1, 4))
    assert gallery.show(1).time == datetime(2027, 1, 4).astimezone()
