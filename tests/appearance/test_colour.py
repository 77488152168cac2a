import numpy as np
import pytest

from resight.appearance import colour

from people import crowd, person

CAMERAS = {
    "warm": lambda p: p * (1, 0.8, 0.5),
    "blue veil": lambda p: p * 0.8 + (0, 15, 50),
    "washed out": lambda p: p * 0.5 + 110,
    "dim": lambda p: p * 0.4,
}


def through(camera, picture):
    return CAMERAS[camera](picture).round().astype(np.uint8)


def share_found(gallery, photos, ids, **options):
    firsts = [gallery.find(photo, top=1, **options)[0].sighting.id for photo in photos]
    return np.mean(np.equal(firsts, ids))


@pytest.mark.parametrize("camera", CAMERAS)
def test_an_odd_cameras_sightings_are_found(gallery, camera):
    # Each has the same top as two people on the plain camera.
    crowd(gallery, 12, camera="plain")
    odd = [through(camera, person(i)) for i in range(12, 36)]
    ids = gallery.add(odd, crops=True, camera=camera).sightings
    photos = [person(i, 1) for i in range(12, 36)]
    assert share_found(gallery, photos, ids) > 0.7
    if camera in ("warm", "blue veil"):
        assert share_found(gallery, photos, ids, method="pridd") < 0.4


@pytest.mark.parametrize("camera", CAMERAS)
def test_an_odd_cameras_photos_find_people(gallery, camera):
    photos = [through(camera, person(i, 1)) for i in range(36)]
    ids = crowd(gallery, 36)
    assert share_found(gallery, photos, ids) > 0.6
    if camera in ("warm", "blue veil"):
        assert share_found(gallery, photos, ids, method="pridd") < 0.4


@pytest.mark.parametrize("camera", ["warm", "blue veil"])
def test_a_white_top_is_still_white(camera):
    cast = colour.cast(np.stack([colour.tint(through(camera, person(i))) for i in range(36)]))
    top = colour.remove_cast(through(camera, person(4)), cast)[30:60, 18:30].mean(axis=(0, 1))
    assert np.ptp(top) < 0.1 * top.mean()


@pytest.mark.parametrize("camera", ["warm", "blue veil"])
def test_one_crop_is_enough_to_undo_a_strong_cast(photos, camera):
    crops = [colour.neutralised(views[0]) for views in photos]
    before, after = (
        np.median(
            [
                np.std(change(through(camera, crop)) - crop.astype(int), axis=2).mean()
                for crop in crops
            ]
        )
        for change in (np.copy, colour.neutralised)
    )
    assert after < 0.6 * before


def test_neither_a_red_coat_nor_grass_is_taken_for_a_cast():
    coat, lawn = person(4), person(4)
    coat[20:110] = 200, 30, 30
    lawn[:, :10] = lawn[:, 38:] = lawn[:8] = 60, 140, 40
    for picture in (coat, lawn):
        assert np.ptp((colour.neutralised(picture) - picture.astype(int)).mean(axis=(0, 1))) < 2


def test_a_neutral_camera_has_no_cast():
    assert not colour.cast(np.stack([colour.tint(person(i)) for i in range(36)])).any()


@pytest.mark.parametrize("camera", ["shared", "own"])
def test_a_red_coat_that_fills_the_crop_is_not_mistaken_for_a_cast(gallery, camera):
    def coat(shade, shot):
        picture = person(4, shot)
        picture[20:110] = (picture[20:110, :, :1] / 255 * 0.2 + 0.8) * shade
        return picture

    crowd(gallery, camera="shared")
    gallery.add(coat((120, 120, 120), 0), crops=True, camera="shared")
    (red,) = gallery.add(coat((220, 30, 30), 0), crops=True, camera=camera).sightings
    assert gallery.find(coat((220, 30, 30), 1))[0].sighting.id == red


def striped(number, shot=0):
    picture = person(number, shot)
    picture[30:60:8, 14:34] = picture[31:60:8, 14:34] = 20
    return picture


def test_a_greyscale_photo_does_not_prefer_colourless_people(gallery):
    crowd(gallery)
    ids = gallery.add(striped(3), colour.to_grey(person(3)), crops=True).sightings
    assert gallery.find(colour.to_grey(striped(3, 1)))[0].sighting.id == ids[0]


COLOURLESS = {"grey": (1, 1, 1), "night vision": (0.2, 1, 0.25)}


def drained(kind, picture):
    return (colour.to_grey(picture) * COLOURLESS[kind]).astype(np.uint8)


@pytest.mark.parametrize("kind", COLOURLESS)
def test_colourless_pictures_are_recognised(kind):
    assert all(colour.is_grey(drained(kind, person(i))) for i in range(36))
    assert not any(colour.is_grey(person(i)) for i in range(36) if i != 28)  # 28 wears no colour.


@pytest.mark.parametrize("kind", COLOURLESS)
@pytest.mark.parametrize("others", [[1], range(2, 36, 3)])
@pytest.mark.parametrize("shortlist", [0, 5])
def test_a_colour_photo_finds_a_person_on_a_colourless_camera(gallery, kind, others, shortlist):
    sought = striped(3)
    day = gallery.add([person(i) for i in others], crops=True, camera="day").sightings
    night = [drained(kind, p) for p in (sought, person(6), person(13))]
    found = gallery.add(night, crops=True, camera="night").sightings
    assert gallery.find(sought, shortlist=shortlist, top=1)[0].sighting.id == found[0]
    assert gallery.find(person(others[0]), shortlist=shortlist, top=1)[0].sighting.id == day[0]
