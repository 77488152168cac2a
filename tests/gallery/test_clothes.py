import numpy as np
import pytest
from PIL import Image

from resight import Clothing
from resight.appearance.colour import to_grey
from resight.appearance.names import namer
from resight.description.clothing import COLOURS
from resight.people.parts import Part

SWATCHES = {
    "black": (25, 25, 28),
    "white": (240, 238, 235),
    "grey": (125, 125, 128),
    "red": (190, 30, 35),
    "orange": (235, 125, 30),
    "yellow": (235, 210, 50),
    "green": (45, 125, 60),
    "blue": (50, 85, 170),
    "purple": (115, 55, 150),
    "pink": (240, 140, 180),
    "brown": (100, 68, 45),
    "beige": (195, 175, 135),
}


@pytest.mark.parametrize(("name", "colour"), SWATCHES.items())
def test_a_plain_colour_has_one_name(name, colour):
    suits = {other: namer(np.float32(colour) / 255)([other]) for other in SWATCHES}
    assert [other for other, value in suits.items() if value > 0.4] == [name]


def test_every_name_suits_some_colour_and_stays_in_range():
    colours = np.random.default_rng(0).random((20_000, 3), np.float32)
    assert all(0.5 < namer(colours)([name]).max() <= 1 for name in COLOURS)


@pytest.fixture(scope="module")
def dyed(photos, dressed):
    """Twelve avatars, each with a top of one of the colours."""
    crops = []
    for number, colour in enumerate(SWATCHES.values()):
        crop = photos[4 * number][0].copy()
        parts = Image.open(dressed / f"parts/{4 * number:05}/frame-1/parts.png").resize(
            crop.shape[1::-1], 0
        )
        top = np.asarray(parts) == Part.UPPER
        crop[top] = (
            colour * (1 + (crop[top].mean(1, keepdims=True) - crop[top].mean()) / 600)
        ).clip(0, 255)
        crops.append(crop)
    return crops


CAMERAS = {
    "plain": lambda p: p,
    "warm": lambda p: p * (1, 0.8, 0.55),
    "washed out": lambda p: p * 0.55 + 105,
}


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_top_is_found_by_its_colour_on_any_camera(gallery, dyed, photos, camera):
    others = [views[1] for views in photos[:30]]
    ids = gallery.add(
        [CAMERAS[camera](p).astype(np.uint8) for p in (*dyed, *others)], crops=True
    ).sightings
    for name in ("white", "black", "red", "green", "blue", "yellow"):
        fits = [
            m.sighting.id for m in gallery.find(describe=f"{name} top", top=99) if m.fit == "fit"
        ]
        assert [list(SWATCHES)[ids.index(i)] for i in fits if i in ids[:12]][:1] == [name]


def test_without_colours_a_sighting_is_neither_a_fit_nor_ruled_out(gallery, dyed, walkers):
    gallery.add(dyed[3], to_grey(dyed[3]), dyed[7], crops=True)
    gallery.add(walkers[0][0], masks=True)
    results = gallery.find(describe=Clothing("top", "red"))
    assert [(m.sighting.id, m.fit, m.terms[0].reason) for m in results] == [
        (1, "fit", None),
        (2, "not measurable", "no colours"),
        (4, "not measurable", "a silhouette"),
        (3, "miss", None),
    ]
    assert "2 of the 4" in results.notes[0]


def test_backpacks_are_told_from_their_absence(gallery, photos, dressed):
    gallery.add([views[0] for views in photos], crops=True)
    files = sorted(dressed.glob("parts/*/frame-1/*.png"))
    carried = [bool((np.asarray(Image.open(file)) == Part.BACKPACK).any()) for file in files]
    assert all(carried[m.sighting.id - 1] for m in gallery.find(describe="backpack", top=4))
    without = gallery.find(describe="no backpack")
    assert sum(carried[m.sighting.id - 1] for m in without) <= 1
    assert '"no backpack" is weak evidence' in without.notes[-1]


def test_a_description_steers_a_search_by_photo(gallery, dyed, tmp_path):
    gallery.add(dyed, crops=True)
    alone = {m.sighting.id: m.score for m in gallery.find(dyed[0], top=12)}
    both = gallery.find(dyed[0], describe="red top", top=12, explain=tmp_path / "why.png")
    (red,) = [m for m in both if m.fit == "fit"]
    assert (red.sighting.id, both.reading, len(red.patches)) == (4, ("red top",), 5)
    assert red.score > alone[4] + 0.5
    assert both[0].score < alone[1] - 0.2
    gallery.find(describe="red top, slim", explain=tmp_path / "fits.png")
    assert np.asarray(Image.open(tmp_path / "fits.png").convert("RGB")).std(axis=2).max() > 50
