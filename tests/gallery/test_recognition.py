import sqlite3
from contextlib import closing

import numpy as np
import pytest

from resight import Gallery, GalleryError, UsageError


@pytest.fixture
def filled(gallery, photos):
    """Avatar n is sighting n + 1 at the door, and n + 41 in the yard. Those from 40 are absent."""
    for view, camera in enumerate(("door", "yard")):
        gallery.add([views[view] for views in photos[:40]], crops=True, camera=camera)
    return gallery


def who(match):
    return (match.sighting.id - 1) % 40


def test_it_finds_avatars_among_their_lookalikes_and_says_when_they_are_absent(filled, photos):
    results = [filled.find(views[2]) for views in photos]
    assert np.mean([who(found[0]) == i for i, found in enumerate(results[:40])]) > 0.7
    assert np.mean([found.found for found in results[:40]]) > 0.7
    assert np.mean([found.found for found in results[40:]]) < 0.35
    for found in results:
        chances = [match.probability for match in found]
        assert 1 >= chances[0] >= 0
        assert chances == sorted(chances, reverse=True)
        assert found.found == (chances[0] >= 0.7)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_tiny_gallery_knows_its_people_from_strangers(gallery, photos, size):
    gallery.add([views[0] for views in photos[: 4 * size : 4]], crops=True)
    assert gallery.find(photos[0][0][2:-2]).found
    assert np.mean([gallery.find(views[0]).found for views in photos[20:]]) < 0.25


def test_two_photos_count_for_more_than_one(gallery, photos):
    gallery.add([views[0] for views in photos], crops=True)

    def score(person, *views):
        found = gallery.find([photos[person][view] for view in views], top=60)
        return next(m.score for m in found if m.sighting.id == person + 1)

    assert np.mean([score(i, 1, 2) - (score(i, 1) + score(i, 2)) / 2 > 0 for i in range(20)]) > 0.8


def test_the_reason_names_parts_and_the_patches_are_on_them(filled, photos):
    match = filled.find(photos[0][2])[0]
    shares = dict(part.rsplit(" ", 1) for part in match.reason.split(", "))
    assert {"top", "bottom"} <= shares.keys()
    assert sum(int(share[:-1]) for share in shares.values()) == pytest.approx(100, abs=3)
    assert len(match.patches) == 5
    assert all(abs(p.query[1] - p.match[1]) <= 1 / 16 for p in match.patches)


def test_verdicts_outrank_scores_and_follow_chains(filled):
    before = filled.find(like=1, top=99)
    best, worst, next_worst = (before[i].sighting.id for i in (0, -1, -2))
    filled.confirm(1, worst)
    filled.confirm(worst, next_worst)
    filled.confirm(best, worst, different=True)
    after = filled.find(like=1, top=99)
    assert {(m.sighting.id, m.probability, m.confirmed) for m in (*after[:2], after[-1])} == {
        (worst, 1, True),
        (next_worst, 1, True),
        (best, 0, False),
    }
    assert (after.found, after[2].confirmed) == (True, None)
    for pair in ((worst, 1), (worst, next_worst), (best, worst)):
        filled.confirm(*pair, undo=True)
    assert filled.find(like=1, top=99) == before


def test_later_searches_learn_from_verdicts_and_erasure_takes_them_back(filled, photos, tmp_path):
    before = filled.find(photos[5][2])
    with Gallery.open(tmp_path / "gallery") as other:
        extra = other.add(
            [views[view] for views in photos[40:] for view in (0, 1)], crops=True
        ).sightings
        unlabelled = filled.find(photos[5][2])
        for pair in np.reshape(extra, (-1, 2)):
            other.confirm(*pair)
        assert filled.find(photos[5][2])[0].score != unlabelled[0].score
        other.forget(extra)
    assert filled.find(photos[5][2]) == before
    with closing(sqlite3.connect(tmp_path / "gallery" / "gallery.sqlite")) as db:
        assert not db.execute("SELECT * FROM verdicts").fetchall()


def test_a_verdict_that_cannot_hold_is_refused_and_changes_nothing(filled):
    filled.confirm(1, 2)
    filled.confirm(2, 3)
    filled.confirm(3, 4, different=True)
    before = filled.find(like=1)
    for pair, options, error, cause in (
        ((1, 3), {"different": True}, UsageError, "verdicts on 2, 1 and 3 are the same"),
        ((4, 1), {}, UsageError, "different people"),
        ((1, 1), {}, UsageError, "twice"),
        ((1, 999), {}, GalleryError, "no sighting 999"),
    ):
        with pytest.raises(error, match=cause):
            filled.confirm(*pair, **options)
    assert filled.find(like=1) == before
    filled.confirm(4, 3)  # A change of mind
    assert {m.sighting.id for m in filled.find(like=1) if m.confirmed} == {2, 3, 4}


def test_what_the_network_made_is_rebuilt_and_erased(filled, photos, tmp_path):
    file = tmp_path / "gallery" / "gallery.sqlite"
    before = filled.find(photos[3][2], describe="dark top, slim")
    with closing(sqlite3.connect(file)) as db, db:
        row = db.execute("SELECT clothes, gist, detail FROM looks").fetchone()
        db.execute("UPDATE looks SET version = 'other', gist = x'00', detail = x'00'")
        db.execute("DELETE FROM shapes WHERE sighting < 9")
    with Gallery.open(file.parent) as reopened:
        assert reopened.find(photos[3][2], describe="dark top, slim") == before
        # A page may end inside any one piece of a record.
        secrets = [(blob[60:100], blob[100:140]) for blob in row]
        assert all(a in file.read_bytes() or b in file.read_bytes() for a, b in secrets)
        reopened.forget(1)
    assert not any(piece in file.read_bytes() for pieces in secrets for piece in pieces)


def test_each_pictures_own_outline_helps_the_papers_method(gallery, photos):
    gallery.add([views[0] for views in photos], crops=True)

    def rank1(mask):
        firsts = [
            gallery.find(views[1], method="pridd", mask=mask)[0].sighting.id for views in photos
        ]
        return np.mean(np.equal(firsts, np.arange(1, 61)))

    assert rank1("silhouette") > rank1("none") + 0.05
