import csv

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import spearmanr

from resight import UsageError, measure
from resight.shape.silhouette import find_silhouette
from resight.shape.traits import PAPER_TRAITS, TRAITS

from people import VARIATIONS, person, save


def table(measured, field="value"):
    return np.array([[getattr(t, field) for t in p.traits.values()] for p in measured], float)


def values(*masks, **options):
    return table(measure(*masks, masks=True, **options))


def reasons(mask):
    (found,) = measure(mask, masks=True)
    assert all(
        (t.value is None) == (t.uncertainty is None) == bool(t.reason)
        for t in found.traits.values()
    )
    return {name: trait.reason for name, trait in found.traits.items() if trait.reason}


@pytest.fixture(scope="module")
def public(avatars):
    with (avatars / "public" / "traits.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    truth = np.array([[row[name] for name in TRAITS] for row in rows], float)
    yaws = np.array([row["yaw"] for row in rows], float)
    return measure(avatars / "public", masks=True), truth, yaws


def test_unseen_dressed_avatars_are_measured_within_their_uncertainty(public):
    measured, truth, _ = public
    found = table(measured)
    for name in ("chest", "body", "waist", "hips"):
        i = TRAITS.index(name)
        assert spearmanr(found[:, i], truth[:, i], nan_policy="omit").statistic > 0.7
    errors = np.abs(found - truth) / table(measured, "uncertainty")
    assert 0.6 < np.mean(errors[~np.isnan(errors)] < 1) < 0.8


def test_breadths_are_not_measured_from_the_side(public):
    measured, _, yaws = public
    turned = abs(np.sin(np.radians(yaws)))
    why = np.array([p.traits["shoulders"].reason for p in measured])
    assert set(why[turned > 0.97]) <= {"seen from the side", "too few pixels"}
    assert "seen from the side" in why[turned > 0.97]
    assert "seen from the side" not in why[turned < 0.5]


@pytest.mark.parametrize("regressor", ["network", "svr"])
@pytest.mark.parametrize(
    ("trait", "less", "more"),
    [
        ("neck", "standard", "neck+"),
        ("chest", "standard", "chest+"),
        ("body", "thin", "standard"),
        ("body", "standard", "fat"),
        ("head_length", "standard", "long head"),
        ("head_width", "standard", "wide head"),
    ],
)
def test_each_of_the_papers_variations_moves_its_trait(walkers, regressor, trait, less, more):
    small, large = (
        values([frames[0] for frames in walkers[VARIATIONS.index(name) :: 9]], regressor=regressor)
        for name in (less, more)
    )
    i = PAPER_TRAITS.index(trait)
    assert (large[:, i] > 1.02 * small[:, i]).all()


@pytest.mark.parametrize(
    "saved",
    [
        lambda m: m // 255,
        lambda m: m > 0,
        lambda m: 255 - m,
        lambda m: m == 0,
        lambda m: m / 255,
        lambda m: m.astype(np.int64) * 1000 - 5,
        lambda m: np.dstack([m // 2, m * 0, m * 0]),
        lambda m: m[:, ::-1],
        lambda m: m // 255 * np.take([13, 5, 5, 9, 9, 1], np.arange(len(m)) // 100)[:, None],
        lambda m: np.vstack([m // 255, np.eye(1, m.shape[1], dtype=np.uint8) * 255]),
        lambda m: np.vstack([m, m[:25] | 255, m[:5]]),  # A shadow
        lambda m: np.pad(m, ((300, 7), (11, 900))),
        lambda m: m[m.any(axis=1)][:, m.any(axis=0)],
    ],
)
def test_any_two_tones_and_any_framing_give_the_same_traits(walkers, saved):
    np.testing.assert_allclose(values(saved(walkers[0][0])), values(walkers[0][0]), rtol=2e-3)


def test_files_give_the_same_traits_however_they_were_saved(walkers, tmp_path):
    mask = walkers[0][0]
    save(mask // 255, tmp_path / "ones.png")
    save(mask > 0, tmp_path / "bits.tiff")
    save(mask.astype(np.uint16) * 257, tmp_path / "deep.png")
    save(255 - mask, tmp_path / "lossy.jpg", quality=60)
    save(np.dstack([mask * 0] * 3 + [mask]), tmp_path / "black-on-clear.png")
    save(np.dstack([mask] * 4), tmp_path / "white-on-clear.png")
    palette = Image.fromarray(mask // 255).convert("P")
    palette.putpalette([0, 0, 0, 128, 0, 0])
    palette.save(tmp_path / "palette.png")
    np.testing.assert_allclose(values(tmp_path), values([mask] * 7), rtol=2e-3)


@given(st.integers(0, 53), st.floats(0, 0.1))
def test_speckle_leaves_the_traits_well_within_their_uncertainty(walkers, avatar, share):
    mask = np.pad(walkers[avatar][0], 60)
    speckled = np.where(np.random.default_rng(avatar).random(mask.shape) < share, 255 - mask, mask)
    measured = measure(mask, speckled, masks=True)
    assert (
        np.nanmax(abs(np.diff(table(measured), axis=0)) / table(measured, "uncertainty")[0]) < 0.5
    )


def test_dirt_goes_but_a_parted_head_and_a_gap_under_an_arm_stay():
    clean = np.zeros((240, 300), np.uint8)
    clean[50:220, 100:170] = clean[20:45, 120:150] = 255
    clean[90:130, 108:114] = 0
    dirty = clean.copy()
    dirty[2:9, 130:137] = dirty[100:140, 240:270] = 255
    dirty[150:153, 130:133] = 0
    found = find_silhouette(dirty)
    assert found.box == (100, 20, 170, 220)
    np.testing.assert_array_equal(found.cover, cv2.medianBlur(clean, 3)[20:220, 100:170])


def test_what_is_out_of_view_is_not_measurable(walkers):
    mask = walkers[0][0]
    assert reasons(mask) == {}
    assert reasons(mask[:400]).items() >= {"body": "cut off", "legs": "cut off"}.items()
    assert not reasons(mask[:400]).keys() & {"chest", "waist", "shoulders"}
    assert {reasons(mask[:200])[name] for name in ("waist", "hips", "arms")} == {"cut off"}
    assert {reasons(mask[62:])[name] for name in ("neck", "head_length")} == {"cut off"}


@pytest.mark.parametrize("side", [1, -1])
def test_someone_stepping_into_the_frame_is_not_taken_for_thin(walkers, side):
    for frames in walkers[::7]:
        mask = frames[0][:, ::side]
        assert reasons(mask[:, int(0.42 * mask.shape[1]) :]).keys() == set(TRAITS)


def test_small_figures_lose_their_head_traits_first(walkers):
    def shrunk(factor):
        return cv2.resize(
            walkers[0][0], None, fx=factor, fy=factor, interpolation=cv2.INTER_NEAREST
        )

    assert reasons(shrunk(0.14))["neck"] == "too few pixels"
    assert "waist" not in reasons(shrunk(0.14))
    assert reasons(shrunk(0.06)) == dict.fromkeys(TRAITS, "too few pixels")


def test_other_things_are_not_measured(walkers):
    mask = walkers[0][0]
    disc = cv2.circle(np.zeros((300, 300), np.uint8), (150, 150), 100, 255, -1)
    for thing in (disc, np.pad(np.ones((200, 60)), 20), mask[::-1], mask.T, mask[260:]):
        assert reasons(thing) == dict.fromkeys(TRAITS, "not one upright person")


@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 12), st.integers(0, 99))
def test_any_mask_has_a_place_in_the_result(height, width, cells, seed):
    coarse = np.random.default_rng(seed).random((cells, cells), np.float32)
    for regressor in ("network", "svr"):
        found = values(cv2.resize(coarse, (width, height)) > 0.6, regressor=regressor)
        assert found.shape == (1, 10)
        assert not (found <= 0).any()


def test_files_without_one_silhouette_are_named_and_the_rest_measured(walkers, tmp_path):
    mask = walkers[0][0]
    save(mask * 0, tmp_path / "blank.png")
    save(mask, tmp_path / "good.png")
    save(person(0), tmp_path / "photo.png")
    save(np.hstack([mask, mask]), tmp_path / "two.png")
    (tmp_path / "void.png").touch()
    measured = measure(tmp_path, masks=True)
    assert [p.source.name for p in measured] == ["good.png"]
    causes = {s.source.stem: s.cause for s in measured.skipped}
    for name, cause in {
        "blank": "blank",
        "photo": "many shades",
        "two": "several",
        "void": "empty",
    }.items():
        assert cause in causes[name]


def test_a_batch_is_measured_in_order(walkers):
    batch = np.stack([cv2.resize(frames[0], (200, 500)) for frames in walkers[:40]])
    batch[3] = 0
    np.testing.assert_allclose(values(batch), [values(mask)[0] for mask in batch], rtol=1e-4)
    assert measure(batch, masks=True)[3].traits["neck"].reason == "the mask is blank"


@pytest.mark.parametrize("bad", [np.zeros((0, 5)), np.zeros(9), np.zeros((50, 20, 3)), None])
def test_a_wrong_array_is_told_the_contract(bad):
    with pytest.raises(UsageError, match="height x width"):
        measure(bad, masks=True)


def test_wrong_options_are_named(walkers):
    with pytest.raises(UsageError, match="saved from crops"):
        measure(walkers[0][0], masks=True, save_masks="out")
    with pytest.raises(UsageError, match="network, svr"):
        measure(walkers[0][0], masks=True, regressor="forest")
