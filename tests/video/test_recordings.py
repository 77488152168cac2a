"""Videos in a gallery, with drawn figures and the detector that suits them."""

import csv
import json
import shutil
import sqlite3
from datetime import datetime, timedelta

import numpy as np
import pytest

from resight import Gallery, GalleryError, InputError, UsageError
from resight.media.video import Video
from resight.people import detector

from clips import Spotter, film, stand, walking, yard
from people import save

START = datetime(2027, 1, 4, 8, 15).astimezone()
WALKS = ("red", lambda t: (50 * t - 40, 130)), ("blue", lambda t: (800 - 50 * t, 110))


@pytest.fixture(autouse=True)
def spotter(monkeypatch):
    spotter = Spotter()
    monkeypatch.setattr(detector, "_detr", lambda: detector.Detector(spotter))
    return spotter


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """Red passes from 0.8 s to 7.2 s, and blue from 9.6 s to the end at 14 s."""
    return film(tmp_path_factory.mktemp("film") / "a.mp4", walking(14, *WALKS, rate=25), 25)


@pytest.fixture
def clip(filmed, tmp_path):
    (tmp_path / "door").mkdir()
    return shutil.copyfile(filmed, tmp_path / "door" / "ch03_20270104081500.mp4")


def spans(gallery):
    return np.array([(sighting.start, sighting.end) for sighting in gallery.list()])


def test_a_folder_of_videos_and_photos(gallery, clip, spotter):
    save(stand(stand(yard(), "green", 60), "red", 200), clip.with_name("scene.png"))
    film(clip.with_name("nobody.MKV"), walking(2))
    save(yard(), clip.with_name("nobody.png"))
    clip.with_name("broken.avi").write_text("x")
    added = gallery.add(clip.parent)
    assert [skipped.source.name for skipped in added.skipped] == ["broken.avi"]
    assert {s.source.name: (s.camera, s.time, s.duration, s.sightings) for s in added.sources} == {
        "scene.png": ("door", None, None, 2),
        "nobody.png": ("door", None, None, 0),
        clip.name: ("door", None, pytest.approx(14, abs=0.1), 2),
        "nobody.MKV": ("door", None, pytest.approx(2), 0),
    }
    assert gallery.show(1).box == pytest.approx((46, 86, 74, 172), abs=2)
    assert spans(gallery)[2:].astype(float) == pytest.approx(
        np.array([[0.8, 7.2], [9.6, 14]]), abs=0.35
    )
    assert gallery.find(like=3).searched == 3
    assert gallery.find(describe="blue top")[0].start == pytest.approx(9.6, abs=0.35)

    calls, again = spotter.calls, gallery.add(clip.parent)
    assert (again.sightings, again.known, spotter.calls) == ((), 4, calls)
    gallery.forget(source=clip.parent)
    assert gallery.sources() == ()


def test_clock_times_filters_and_corrections(gallery, clip):
    clip.with_name("odd.mp4").touch()
    added = gallery.add(clip.parent, pattern="{camera}_%Y%m%d%H%M%S")
    assert "does not fit the pattern" in added.skipped[0].cause
    _, blue = gallery.list()
    assert (blue.camera, blue.time_verified) == ("ch03", True)
    assert (blue.time, blue.end_time) == tuple(
        START + timedelta(seconds=s) for s in (blue.start, blue.end)
    )

    def between(first, last):
        times = (START + timedelta(seconds=s) for s in (first, last))
        return [s.id for s in gallery.list(**dict(zip(("after", "before"), times, strict=True)))]

    assert [between(3, 4), between(8, 9), between(5, 11), between(-420, -415)] == [
        [1],
        [],
        [1, 2],
        [],
    ]
    gallery.find(like=1)
    (edited,) = gallery.edit(camera="ch03", rename="gate", shift="-7m")
    assert (edited.camera, edited.time) == ("gate", START - timedelta(minutes=7))
    assert (between(3, 4), between(-420, -415)) == ([], [1])
    assert gallery.find(like=1, camera="gate")[0].camera == "gate"
    assert gallery.edit(source=clip, start=START)[0].time == START
    assert "Use edit" in gallery.add(clip, camera="other").notes[0]


def test_flags_outrank_a_manifest_which_outranks_a_pattern(gallery, clip, tmp_path):
    (tmp_path / "list.csv").write_text(f"file,camera,start\n{clip.name},gate,\nlost.mp4,a,\n")
    added = gallery.add(clip, manifest=tmp_path / "list.csv", pattern="{camera}_{start}")
    assert [(s.camera, s.time) for s in added.sources] == [("gate", START)]
    assert "lost.mp4" in added.notes[0]
    with Gallery.open(tmp_path / "other") as other:
        assert other.add(clip, manifest=tmp_path / "list.csv", camera="x").sources[0].camera == "x"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"camera": "door"}, "say what to change"),
        ({"rename": "x"}, "say which"),
        ({"camera": "door", "start": START}, "belongs to one source"),
        ({"camera": "door", "shift": "7m"}, "no start to shift"),
        ({"camera": "dor", "rename": "x"}, "nearest names: door"),
    ],
)
def test_wrong_edits_change_nothing(gallery, options, cause):
    before = gallery.add([stand(yard(), top, 60) for top in ("red", "blue")], camera="door").sources
    with pytest.raises((UsageError, GalleryError), match=cause):
        gallery.edit(**options)
    assert gallery.sources() == before


class Interrupt(BaseException):
    pass


@pytest.mark.parametrize("share", [0.3, 0.55, 0.9])
def test_an_interrupted_add_resumes_and_a_long_stay_is_one_sighting(
    gallery, tmp_path, spotter, share
):
    walks = (
        ("green", lambda t: (30, 60, 60)),
        ("red", lambda t: (100 + 25 * (t % 30), 170)),
    )
    path = film(tmp_path / "long.mp4", walking(240, *walks, rate=2.5), 2.5, preset="ultrafast")

    def stop(done, total):
        if done > share * total:
            raise Interrupt

    with pytest.raises(Interrupt):
        gallery.add(path, progress=stop)
    early, before = len(gallery.list()), spotter.calls
    assert early >= 2
    assert not gallery.sources()[0].complete
    assert gallery.add(path).sources[0].complete
    expected = sorted([(0, 239.6), *((t, t + 8.8) for t in range(0, 240, 30))])
    found = sorted(map(tuple, spans(gallery).round(0)))
    assert np.array(found) == pytest.approx(np.array(expected), abs=1)
    assert spotter.calls - before < before / share * (1 - share) + 50


def test_somebody_less_than_certain_is_kept_through_a_long_stay(gallery, tmp_path, spotter):
    spotter.score = 0.98
    walks = (
        ("green", lambda t: (min(30 * t - 30, 60), 60, 60)),
        ("blue", lambda t: (200 + 15 * max(t - 128, 0), 60, 60)),
    )
    path = film(tmp_path / "long.mp4", walking(132, *walks, rate=2.5), 2.5, preset="ultrafast")

    def stop(done, total):
        if done > 0.6 * total:
            raise Interrupt

    with Gallery.open(tmp_path / "whole") as whole:
        whole.add(path)
        assert np.sort(spans(whole), axis=0) == pytest.approx(
            np.array([[0, 131.6], [1, 131.6]]), abs=0.7
        )
    with pytest.raises(Interrupt):
        gallery.add(path, progress=stop)
    gallery.add(path)
    assert spans(gallery)[0] == pytest.approx([1, 131.6], abs=0.7)


def test_two_who_walk_close_together_are_erased_and_restored_apart(gallery, tmp_path):
    pair = [(top, lambda t, x=x: (x + 40 * t, 130)) for top, x in (("blue", 30), ("red", 40))]

    def frames():  # The nearer is drawn so that both keep their whole boxes.
        for a, b in zip(*(walking(6, walk) for walk in pair), strict=True):
            a[110:150] = np.where(np.ptp(b[110:150], axis=2, keepdims=True), b[110:150], a[110:150])
            yield np.where(np.ptp(a, axis=2, keepdims=True), a, b)

    path = film(tmp_path / "a.mp4", frames())
    assert len(gallery.add(path).sightings) == 2
    for number in (1, 2):
        box = gallery.show(number).box
        gallery.forget(number)
        (back,) = gallery.add(path, restore=True).sightings
        assert gallery.show(back).box == box


def test_an_erased_track_stays_erased(gallery, clip):
    gallery.add(clip)
    crop = (
        sqlite3.connect(gallery._database.folder / "gallery.sqlite")
        .execute("SELECT crop FROM views WHERE sighting = 1 AND rank = 1")
        .fetchone()[0]
    )
    gallery.forget(1, 2)
    assert crop[-200:] not in (gallery._database.folder / "gallery.sqlite").read_bytes()
    again = gallery.add(clip)
    assert (again.sightings, again.forgotten, gallery.sources()) == ((), 2, ())
    assert len(gallery.add(clip, restore=True).sightings) == 2
    gallery.forget(3)
    restored = gallery.add(clip, restore=True)
    assert (restored.sightings, restored.known) == ((5,), 1)


def test_exports(gallery, clip, tmp_path):
    gallery.add(clip, camera="=1+1", start=START)
    rows = list(csv.DictReader(gallery.export(output=tmp_path / "all.csv").splitlines()))
    assert (tmp_path / "all.csv").read_text().count("\n") == 3
    assert [(row["sighting"], row["camera"]) for row in rows] == [("1", "'=1+1"), ("2", "'=1+1")]
    (blue,) = json.loads(gallery.export(format="json", after=START + timedelta(seconds=9)))[
        "sightings"
    ]
    assert (blue["camera"], blue["start"]) == ("=1+1", float(rows[1]["start"]))

    tracks = np.loadtxt(gallery.export(format="mot").splitlines(), delimiter=",")
    red = tracks[tracks[:, 1] == 1]
    assert (np.diff(red[:, 0]) == 1).all()
    assert tracks[-1, :2].tolist() == [350, 2]
    assert red[red[:, 0] == 101][0, 2:] == pytest.approx([148, 91, 26, 80, 1, -1, -1, -1], abs=3)
    gallery.add(film(tmp_path / "b.mp4", walking(4, WALKS[0])))
    with pytest.raises(UsageError, match="name it with --source"):
        gallery.export(format="mot")
    assert gallery.export(format="mot", source=clip).count("\n") == len(tracks)
    with pytest.raises(UsageError, match="overwrite"):
        gallery.export(output=clip)


@pytest.mark.parametrize("name", ["out.mp4", "out.webm"])
def test_a_clip_marks_the_person(gallery, clip, tmp_path, name):
    gallery.add(clip)
    blue = gallery.show(2, clip=tmp_path / name)
    with Video(tmp_path / name) as video:
        frames = [frame.pixels().astype(int) for frame in video.frames()]
    assert len(frames) == pytest.approx(25 * (15 - blue.start), abs=2)

    def marked(pixels):
        return np.nonzero((pixels[..., :2].min(axis=2) - pixels[..., 2]) > 90)

    assert not marked(frames[5])[0].size
    assert np.mean(marked(frames[-26]), axis=1) == pytest.approx([110, 800 - 50 * 12.96], abs=4)
    middle = np.add(blue.box[:2], blue.box[2:])[::-1] / 2
    assert np.mean(marked(gallery.scene(2).astype(int)), axis=1) == pytest.approx(middle, abs=3)


def test_search_outlives_the_file_and_playback_says_what_is_missing(gallery, clip, tmp_path):
    gallery.add(clip)
    moved = clip.rename(tmp_path / "moved.mp4")
    assert gallery.find(describe="red top")[0].source == clip
    with pytest.raises(InputError, match=f"{clip.name} is missing"):
        gallery.show(1, clip=tmp_path / "out.mp4")
    film(clip, walking(1))
    with pytest.raises(InputError, match="no longer the file"):
        gallery.scene(1)
    clip.unlink()
    gallery.add(moved)
    assert gallery.scene(1).shape == (240, 320, 3)


def test_somebody_seen_beside_the_person_is_not_them(gallery, tmp_path):
    twins = [
        ("red", lambda t, y=y, late=late: (50 * (t - late), y))
        for y, late in ((60, 0), (170, 1), (60, 9))
    ]
    gallery.add(film(tmp_path / "a.mp4", walking(14, *twins)))
    later, beside = gallery.find(like=1)
    assert (later.start > 8, later.probability > 0.5, beside.probability < 0.5) == (
        True,
        True,
        True,
    )


def test_damage_is_reported_and_the_rest_kept(gallery, clip):
    clip.write_bytes(clip.read_bytes()[: int(0.75 * clip.stat().st_size)])
    added = gallery.add(clip)
    assert "Kept what decodes" in added.notes[0]
    assert spans(gallery)[0] == pytest.approx([0.8, 7.2], abs=0.35)


def test_rows_are_rebuilt_from_every_view(gallery, clip):
    gallery.add(clip)
    assert len(gallery.views(1)) > 1
    with gallery._database.transaction(write=True) as db:
        before = [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("looks", "shapes")]
        db.execute("UPDATE looks SET version = 'old'")
        db.execute("DELETE FROM shapes")
    gallery.stats()
    with gallery._database.transaction() as db:
        assert [db.execute(f"SELECT * FROM {t}").fetchall() for t in ("looks", "shapes")] == before
