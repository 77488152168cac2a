import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from resight import Gallery, GalleryError, UsageError
from resight.salience.methods import METHODS

from people import crowd, person, save


def ids(results):
    return [match.sighting.id for match in results]


@pytest.mark.parametrize("method", ["learned", *METHODS])
@pytest.mark.parametrize("count", [1, 2, 3, 9, 10, 24])
def test_every_method_finds_people_in_a_gallery_of_any_size(gallery, method, count):
    added = crowd(gallery, count)
    assert (
        tuple(ids(gallery.find(person(i, 1), method=method, top=1))[0] for i in range(count))
        == added
    )


def test_an_empty_gallery_has_no_matches(gallery):
    assert list(gallery.find(person(0))) == []


def test_a_match_says_what_it_knows(gallery):
    crowd(gallery, camera="door")
    results = gallery.find(person(3, 1), top=4)
    assert (len(results), results.searched, results.found) == (4, 24, True)
    assert [m.score for m in results] == sorted((m.score for m in results), reverse=True)
    assert (results[0].probability > 0.5, results[0].camera, results[0].start) == (
        True,
        "door",
        None,
    )
    papers = gallery.find(person(3, 1), method="pridd")
    assert (papers.found, papers[0].probability) == (None, None)


@pytest.mark.parametrize(
    ("other", "part", "rows"), [(30, "upper body", (0.1, 0.55)), (5, "legs", (0.5, 1))]
)
def test_the_reason_is_the_part_that_two_people_share(gallery, other, part, rows):
    added = crowd(gallery, 36)
    (match,) = [
        m
        for m in gallery.find(person(0, 1), top=36, method="adaptive")
        if m.sighting.id == added[other]
    ]
    assert match.reason.startswith(part)
    assert rows[0] < np.mean(match.patches[0].query[1::2]) < rows[1]


def test_like_leaves_its_own_sighting_out(gallery):
    first = crowd(gallery)[5]
    (second,) = gallery.add(person(5, 1), crops=True).sightings
    found = ids(gallery.find(like=first, top=99))
    assert (found[0], len(found), first in found) == (second, 24, False)


def test_several_photos_are_averaged(gallery):
    crowd(gallery)
    photos = [person(1, 1), person(8, 1)]
    apart = [
        {m.sighting.id: m.score for m in gallery.find(photo, top=24, method="adaptive")}
        for photo in photos
    ]
    together = gallery.find(*photos, method="adaptive")
    for match in together:
        assert match.score == pytest.approx(
            np.mean([scores[match.sighting.id] for scores in apart]), rel=1e-4
        )
    assert {m.sighting.id: m.photo for m in together[:2]} == {2: 0, 9: 1}


def test_a_file_an_array_and_a_box_in_a_scene_are_the_same_query(gallery, tmp_path):
    crowd(gallery)
    scene = np.hstack([person(i, 1) for i in range(4)])
    expected = gallery.find(person(2, 1))
    assert gallery.find(save(person(2, 1), tmp_path / "a.png")) == expected
    assert gallery.find(scene, boxes=(96, 0, 144, 128)) == expected


def test_filters_choose_sightings_and_leave_scores_alone(gallery):
    crowd(gallery, camera="undated")
    (early,) = gallery.add(person(30), crops=True, camera="a", start="2027-01-04T08:00Z").sightings
    (late,) = gallery.add(
        person(31), crops=True, camera="b", start="2027-01-04T11:00+01:00"
    ).sightings
    photo = person(30, 1)
    assert ids(gallery.find(photo, camera=["b", "a"])) == [early, late]
    assert gallery.find(photo, camera="a")[0].score == pytest.approx(gallery.find(photo)[0].score)
    results = gallery.find(photo, after="2027-01-04T10:00Z")
    assert (ids(results), results.undated) == ([late], 24)
    assert "24 undated" in results.notes[0]
    listing = gallery.list(before="2027-01-04T09:59Z", camera=["a", "b"])
    assert ([s.id for s in listing], listing.undated) == ([early], 0)


@pytest.mark.parametrize("method", ["learned", "adaptive"])
def test_the_shortlist_keeps_the_right_person(gallery, method):
    added = crowd(gallery, 36)
    assert (
        tuple(
            ids(gallery.find(person(i, 1), shortlist=4, top=1, method=method))[0] for i in range(36)
        )
        == added
    )
    assert len(gallery.find(person(0, 1), shortlist=4, top=9, method=method)) == 9


def test_the_order_and_timing_of_adding_do_not_matter(gallery, tmp_path):
    crowd(gallery)
    with Gallery.open(tmp_path / "other") as other:
        for i in reversed(range(24)):
            other.add(person(i), crops=True)
            other.find(person(0, 1))
        scores = [[m.score for m in g.find(person(5, 1))] for g in (gallery, other)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_derived_data_is_rebuilt_from_the_crops(gallery, tmp_path):
    crowd(gallery)
    expected = gallery.find(person(5, 1), shortlist=10, method="adaptive")
    with closing(sqlite3.connect(tmp_path / "gallery" / "gallery.sqlite")) as db, db:
        db.execute("UPDATE colours SET version = 'other', signature = x'00'")
        db.execute("DELETE FROM colours WHERE sighting < 9")
    with Gallery.open(tmp_path / "gallery") as reopened:
        assert reopened.find(person(5, 1), shortlist=10, method="adaptive") == expected


def test_searching_while_another_connection_adds_and_forgets(gallery, tmp_path):
    added = crowd(gallery)

    def churn():
        with Gallery.open(tmp_path / "gallery") as other:
            for shot in range(30):
                other.forget(other.add(person(35, shot), crops=True).sightings)

    with ThreadPoolExecutor(3) as pool:
        writer = pool.submit(churn)
        assert (
            tuple(pool.map(lambda i: ids(gallery.find(person(i, 1)))[0], range(12))) == added[:12]
        )
        writer.result()


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"camera": "dor"}, GalleryError, "nearest names: door"),
        ({"like": 99}, GalleryError, "no sighting 99"),
        ({"after": "03/04/2027"}, UsageError, "ISO order"),
        ({"after": "2027-02-01", "before": "2027-01-01"}, UsageError, "no time is both"),
        ({"method": "best"}, UsageError, "pridd"),
        ({"mask": "hat"}, UsageError, "body"),
        ({"settings": {"bins": 8}}, UsageError, "learned method has no setting 'bins'"),
        ({"describe": "slim", "method": "pridd"}, UsageError, "not descriptions"),
        ({"top": 0}, UsageError, "at least 1"),
        ({"like": range(1, 33)}, UsageError, "limit of 32"),
        ({"like": range(1, 33), "describe": "slim"}, UsageError, "limit of 32"),
        ({"explain": "a.txt"}, UsageError, ".png"),
    ],
)
def test_mistakes_are_named(gallery, options, error, cause):
    crowd(gallery, 2, camera="door")
    with pytest.raises(error, match=cause):
        gallery.find(person(0), **options)


@pytest.mark.parametrize("count", [1, 12])
def test_the_pictures_show_the_person(gallery, tmp_path, count):
    crowd(gallery, count, camera=r"$\oops$ 大门")
    gallery.find(person(0, 1), explain=tmp_path / "why.png")
    gallery.show(1, picture=tmp_path / "maps.png")
    for name in ("why.png", "maps.png"):
        pixels = np.asarray(Image.open(tmp_path / name).convert("RGB"), int)
        assert (abs(pixels - (200, 30, 30)).max(axis=2) < 15).mean() > 0.01


def test_a_picture_is_never_drawn_over_an_input(gallery, tmp_path):
    source, photo = (save(person(0, shot), tmp_path / f"{shot}.png") for shot in (0, 1))
    gallery.add(source, crops=True)
    before = source.read_bytes(), photo.read_bytes()
    for path in (source, photo):
        with pytest.raises(UsageError, match="overwrite"):
            gallery.find(photo, explain=path)
    with pytest.raises(UsageError, match="overwrite"):
        gallery.show(1, picture=source)
    assert (source.read_bytes(), photo.read_bytes()) == before


def test_numpy_numbers_are_numbers(gallery):
    crowd(gallery, 4)
    given = gallery.find(like=np.array([1]), top=np.int64(2), settings={"alpha": np.float32(0.5)})
    assert given == gallery.find(like=1, top=2, settings={"alpha": 0.5})
