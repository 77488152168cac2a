import sqlite3

import numpy as np
import pytest
from PIL import Image

import resight
from resight import GalleryError, Term, UsageError

from people import VARIATIONS, crowd, person, save


@pytest.fixture
def filled(gallery, walkers):
    """Avatar n is sighting n + 1."""
    gallery.add([frames[0] for frames in walkers], masks=True, camera="door")
    return gallery


def kinds(matches):
    return [VARIATIONS[(match.sighting.id - 1) % 9] for match in matches]


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("very long neck", "neck+"),
        ("stocky", "fat"),
        ("very slim", "thin"),
        ("long face", "long head"),
        ("wide head", "wide head"),
    ],
)
def test_a_description_finds_that_variation(filled, words, kind):
    results = filled.find(describe=words, top=6)
    assert kinds(results).count(kind) >= 5
    assert (results.found, results[0].probability, results.searched) == (None, None, 54)


def test_matches_show_their_value_and_percentile_for_each_term(filled):
    results = filled.find(describe="large waist, not a long neck, glasses", top=54)
    assert results.reading == ("large waist", "not long neck")
    assert "glasses" in results.notes[0]
    fits = [match.fit == "fit" for match in results]
    assert fits == sorted(fits, reverse=True)
    assert {"fit", "near miss", "miss"} <= {match.fit for match in results}
    waists = np.array([match.terms[0].value for match in results])
    for match in results:
        waist = match.terms[0]
        assert waist.value == pytest.approx(filled.traits(match.sighting)["waist"].value)
        assert waist.percentile == pytest.approx(100 * ((waists < waist.value).sum() + 0.5) / 54)
        assert (waist.fit == "fit") == (waist.percentile > 75)
    typed = filled.find(
        describe=[Term("waist", "large"), Term("neck", "large", negated=True)], top=54
    )
    assert typed.matches == results.matches


@pytest.mark.parametrize("regressor", ["network", "svr"])
def test_stored_traits_are_the_measured_ones(filled, walkers, regressor):
    (measured,) = resight.measure(walkers[7][0], masks=True, regressor=regressor)
    stored = filled.traits(8, regressor=regressor)
    found, expected = (
        np.array([t.value for t in traits.values()], float) for traits in (stored, measured.traits)
    )
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_a_small_gallery_borrows_the_avatars_quartiles_and_says_so(gallery, walkers):
    gallery.add([frames[0] for frames in walkers[5::9]], masks=True)
    results = gallery.find(describe="stocky")
    assert {match.fit for match in results} == {"miss"}
    assert "too small" in results.notes[0]


def test_a_filter_does_not_change_who_fits(filled, walkers):
    filled.add([frames[1] for frames in walkers[5::9]], masks=True, camera="yard")
    results = filled.find(describe="stocky", camera="yard")
    assert [(match.camera, match.fit) for match in results] == [("yard", "miss")] * 6
    assert filled.find(describe="stocky", after="2020-01-01").undated == 60


def test_a_cut_off_figure_and_an_empty_crop_are_neither_fits_nor_ruled_out(filled, walkers):
    filled.add(walkers[6][1][:330], masks=True)
    filled.add(person(0)[:2, :2], crops=True)
    results = filled.find(describe="short legs", top=99)
    unknown = {m.sighting.id: m.terms[0].reason for m in results if m.fit == "not measurable"}
    assert unknown.items() >= {55: "cut off", 56: "no silhouette"}.items()
    assert results[-1].fit == "miss"
    assert "neither a fit nor ruled out" in results.notes[0]


def test_shape_matching_finds_the_avatar_from_another_frame(filled, walkers):
    firsts = [filled.find(frames[1], method="shape", top=1)[0].sighting.id for frames in walkers]
    assert np.mean(np.equal(firsts, range(1, 55))) > 0.92
    assert filled.find(walkers[3][0], method="shape")[0].score == pytest.approx(1, abs=1e-5)
    others = filled.find(walkers[3][0], method="shape", top=4)[1:]
    assert list(filled.find(like=4, method="shape", top=3)) == list(others)


def test_evaluation_ranks_as_find_does(gallery, avatars, tmp_path):
    found = resight.evaluate(avatars / "paper", method="shape", trials=1, scores=tmp_path / "s.npz")
    assert found.rank1 > 85
    with np.load(tmp_path / "s.npz") as saved:
        gallery.add([avatars / "paper" / name for name in saved["gallery/0"]], masks=True)
        results = gallery.find(avatars / "paper" / saved["probes/0"][0], method="shape", top=27)
        np.testing.assert_allclose(
            [m.score for m in results], np.sort(saved["shape/0"][0])[::-1], 1e-5
        )


def test_crops_and_silhouettes_share_a_gallery(filled, photos):
    crops = crowd(filled, 12)
    by_photo = filled.find(person(4, 1))
    assert (by_photo[0].sighting.id, by_photo.searched) == (crops[4], 12)
    assert "54 silhouettes" in by_photo.notes[0]
    blank, crop = filled.add(np.zeros((2, 2, 3), np.uint8), photos[0][0], crops=True).sightings
    by_shape = filled.find(like=crop, method="shape")
    assert (by_shape.searched, "Left out 1 " in by_shape.notes[-1]) == (66, True)
    assert filled.traits(crop)["body"].value == pytest.approx(
        resight.measure(photos[0][0])[0].traits["body"].value
    )
    with pytest.raises(UsageError, match="use --method shape"):
        filled.find(like=1)
    with pytest.raises(UsageError, match="no silhouette"):
        filled.find(like=blank, method="shape")


def test_an_empty_gallery_has_no_matches_and_nothing_to_plot(gallery, walkers, tmp_path):
    for regressor in ("network", "svr"):
        assert not gallery.find(describe="slim", regressor=regressor, explain=tmp_path / "a.png")
    assert not gallery.find(walkers[0][0], method="shape", explain=tmp_path / "a.png")
    with pytest.raises(GalleryError, match="is empty"):
        gallery.stats(plot=tmp_path / "a.png")


def test_stats_give_the_quartiles(filled):
    waists = [filled.traits(i)["waist"].value for i in range(1, 55)]
    found = filled.stats()
    assert found.silhouettes == 54
    assert list(vars(found.traits["waist"]).values()) == pytest.approx(
        [54, *np.percentile(waists, (0, 25, 50, 75, 100))]
    )


def test_pictures_are_drawn(filled, walkers, tmp_path):
    filled.stats(plot=tmp_path / "stats.png")
    filled.show(1, picture=tmp_path / "show.png")
    filled.find(describe="slim, long neck", explain=tmp_path / "words.png")
    filled.find(walkers[0][1], method="shape", explain=tmp_path / "shape.png")
    for name in ("stats", "show", "words", "shape"):
        assert np.asarray(Image.open(tmp_path / f"{name}.png").convert("L")).std() > 20


def test_masks_are_added_once_and_bad_ones_are_named(gallery, walkers, tmp_path):
    save(walkers[0][0], tmp_path / "in" / "good.png")
    save(person(0), tmp_path / "in" / "photo.png")
    added = gallery.add(tmp_path / "in", masks=True)
    assert (added.sightings, [s.source.name for s in added.skipped]) == ((1,), ["photo.png"])
    assert gallery.add(tmp_path / "in", masks=True).known == 1
    with pytest.raises(UsageError, match="blank"):
        gallery.add(walkers[1][0], np.zeros((90, 40)), masks=True)
    assert len(gallery.list()) == 1


def test_shapes_are_rebuilt_when_the_weights_change_and_erased_for_good(filled, tmp_path):
    before, file = filled.find(describe="slim").matches, tmp_path / "gallery" / "gallery.sqlite"
    with sqlite3.connect(file) as db:
        secrets = db.execute("SELECT reading, outline FROM shapes WHERE sighting = 1").fetchone()
        db.execute("UPDATE shapes SET version = 'other', reading = x'00'")
    db.close()
    assert filled.find(describe="slim").matches == before
    assert all(secret in file.read_bytes() for secret in secrets)
    filled.forget(1)
    assert not any(secret in file.read_bytes() for secret in secrets)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g, m: g.add(m, masks=True, crops=True), "cannot be crops"),
        (lambda g, m: g.find(describe="slim", method="shape"), "not descriptions"),
        (lambda g, m: g.find(m, method="shape", boxes=[0, 0, 9, 9]), "boxes belong"),
        (lambda g, m: g.find(m[::20, ::20], method="shape"), "40 pixels"),
        (lambda g, m: g.find(person(0), method="shape"), "not a silhouette"),
    ],
)
def test_wrong_usage_is_named(gallery, walkers, call, message):
    with pytest.raises(UsageError, match=message):
        call(gallery, walkers[0][0])
