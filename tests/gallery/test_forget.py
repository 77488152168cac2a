import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import numpy as np
import pytest

from resight import Gallery, GalleryError, UsageError

from people import crowd, person, save


def rows(tmp_path, query):
    with closing(sqlite3.connect(tmp_path / "gallery" / "gallery.sqlite")) as db:
        return db.execute(query).fetchall()


def test_nothing_of_a_forgotten_sighting_stays_on_disk(gallery, tmp_path):
    path = save(person(30), tmp_path / "secret-camera" / "secret-name.png")
    gallery.add(path, crops=True)
    crowd(gallery)
    gallery.find(path)
    ((crop, signature),) = rows(
        tmp_path,
        "SELECT crop, signature FROM views JOIN colours USING (sighting) WHERE sighting = 1",
    )
    traces = [crop[500:540], crop[-200:-160], signature, b"secret-name", b"secret-camera"]

    def on_disk():
        data = b"".join(file.read_bytes() for file in (tmp_path / "gallery").iterdir())
        return [trace in data for trace in traces]

    assert all(on_disk())
    gallery.forget(1)
    assert not any(on_disk())
    assert path.exists()


def test_a_forgotten_sighting_leaves_no_mark_on_another_connections_scores(gallery, tmp_path):
    crowd(gallery)
    before = gallery.find(person(3, 1))
    with Gallery.open(tmp_path / "gallery") as other:
        extra = other.add(person(3, 2), crops=True).sightings
        assert gallery.find(person(3, 1)) != before
        other.forget(extra)
    assert gallery.find(person(3, 1)) == before


def test_add_brings_it_back_only_when_told(gallery):
    frame, boxes = np.hstack([person(0), person(1)]), [(0, 0, 48, 128), (48, 0, 96, 128)]
    gallery.add(frame, boxes=boxes)
    gallery.forget(2)
    again = gallery.add(frame, boxes=boxes)
    assert (again.sightings, again.known, again.forgotten) == ((), 1, 1)
    assert gallery.add(frame, boxes=boxes, restore=True).sightings == (3,)


def test_conditions_narrow_each_other(gallery, tmp_path):
    for i, name in enumerate(["a/1.png", "a/2.png", "ab/3.png"]):
        gallery.add(save(person(i), tmp_path / name), crops=True)
    gallery.add(person(5), crops=True, camera="a", start=datetime.now() - timedelta(days=40))

    def chosen(*sightings, **conditions):
        return gallery.forget(*sightings, **conditions, dry_run=True)

    assert chosen(source=tmp_path / "a") == (1, 2)
    assert chosen(source=tmp_path / "a" / ".." / "ab" / "3.png") == (3,)
    assert chosen(camera="a") == (1, 2, 4)
    assert chosen(2, 3, camera="a") == (2,)
    assert chosen(older_than="30d") == (4,)
    assert chosen(older_than="6 weeks") == ()
    assert chosen(older_than="0s") == (1, 2, 3, 4)
    assert chosen([], camera="a") == ()
    assert gallery.stats().sightings == 4


@pytest.mark.parametrize(
    ("sightings", "conditions", "error"),
    [
        ((), {}, UsageError),
        ((), {"source": ""}, UsageError),
        ((), {"older_than": "30"}, UsageError),
        ((), {"older_than": 30}, UsageError),
        ((), {"camera": 1}, UsageError),
        ((), {"camera": "", "older_than": "0s"}, UsageError),
        ((), {"older_than": "1 month"}, UsageError),
        ((1, 99), {}, GalleryError),
        ((), {"camera": "' OR 1=1 --"}, GalleryError),
        ((), {"source": "%"}, GalleryError),
    ],
)
def test_a_mistake_erases_nothing(gallery, sightings, conditions, error):
    crowd(gallery, 2)
    with pytest.raises(error):
        gallery.forget(*sightings, **conditions)
    assert gallery.stats().sightings == 2


def test_searches_and_erasures_are_logged(gallery, tmp_path):
    crowd(gallery, 2)
    gallery.find(person(1, 1))
    gallery.forget(2)
    searched, erased = gallery.log()
    assert (searched.action, searched.detail["matches"]) == ("find", [2, 1])
    assert (erased.action, erased.detail) == ("forget", {"sightings": [2]})
    assert gallery.log(top=1) == (erased,)


def test_a_persons_sightings_are_reviewed_and_erased_together(gallery, tmp_path):
    paths = [save(person(i), tmp_path / f"{i}.png") for i in range(4)]
    gallery.add(paths, crops=True)
    gallery.confirm(1, 2)
    gallery.confirm(2, 4)
    gallery.confirm(1, 3, different=True)
    assert [s.id for s in gallery.list(person=4)] == [1, 2, 4]
    erased = gallery.forget(person=4)
    assert (erased, erased.remaining) == ((1, 2, 4), (paths[0], paths[1], paths[3]))
    assert gallery.forget(person=4) == gallery.forget(1, 2) == gallery.forget(person=[]) == ()
    assert [s.id for s in gallery.list()] == [3]


def test_an_upload_moves_with_its_gallery_and_goes_even_if_the_erasure_is_cut_short(
    gallery, tmp_path, monkeypatch
):
    original = save(person(0), gallery.uploads.place("a.png"))
    gallery.add(original, crops=True)
    folder = shutil.copytree(tmp_path / "gallery", tmp_path / "copy")
    with Gallery.open(folder) as copy, monkeypatch.context() as patch:
        (path,) = folder.glob("uploads/*/a.png")
        assert copy.show(1).source == copy.sources()[0].source == path
        patch.setattr(copy.uploads, "purge", list)
        assert copy.forget(source=folder / "uploads") == (1,)
    assert path.exists()
    Gallery.open(folder).close()
    assert (path.exists(), original.exists()) == (False, True)
    assert (gallery.forget(1).remaining, original.exists()) == ((), False)


def test_a_slightly_different_box_does_not_bring_a_person_back(gallery):
    frame = np.hstack([person(0), person(1)])
    gallery.forget(gallery.add(frame, boxes=(0, 0, 48, 128)).sightings)
    again = gallery.add(frame, boxes=[(2, 3, 51, 125), (45, 0, 96, 128)])
    assert ([s.box for s in gallery.list()], again.forgotten) == ([(45, 0, 96, 128)], 1)


def test_a_source_is_found_by_any_of_its_names(gallery, tmp_path):
    path = save(person(0), tmp_path / "disk" / "a.png")
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "door").symlink_to(path.parent)
    (tmp_path / "link.png").symlink_to(path)
    save(person(0), tmp_path / "copy.png")
    gallery.add(tmp_path / "site", person(1), crops=True)
    for name in ("site", "disk", "link.png", "copy.png"):
        assert gallery.forget(source=tmp_path / name, dry_run=True) == (1,)
    path.unlink()
    assert gallery.forget(source=path) == (1,)


def test_lists_of_cameras_sources_and_ids(gallery, tmp_path):
    paths = [save(person(i), tmp_path / name / "x.png") for i, name in enumerate("abc")]
    gallery.add(paths, crops=True)
    assert gallery.forget(camera=["a", "c"], dry_run=True) == (1, 3)
    assert gallery.forget(source=paths[1:], dry_run=True) == (2, 3)
    assert gallery.forget(np.array([1, 2]), dry_run=True) == (1, 2)
    assert gallery.forget(camera=[], older_than="0s") == gallery.forget(1, source=[]) == ()
