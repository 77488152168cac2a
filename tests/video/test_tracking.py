"""The tracker's logic, on drawn figures. `test_detector.py` runs it with DETR."""

import cv2
import numpy as np
import pytest

from resight.media.video import Video
from resight.people.boxes import centres
from resight.people.detector import Detector
from resight.tracking.paths import POINT, agreement, every_frame
from resight.tracking.scanning import STEP, scan, ticks
from resight.tracking.tracker import Tracker

from clips import Spotter, film, stand, walking, yard


@pytest.fixture
def tracked(tmp_path):
    def run(frames, rate=10, **options):
        spotter, tracker = Spotter(), Tracker()
        with Video(film(tmp_path / "a.mp4", frames, rate, preset="ultrafast", **options)) as video:
            glances = scan(ticks(video.frames(STEP)), Detector(spotter))
            tracks = [track for glance in glances for track in tracker.add(glance)]
        return [track for track in (*tracks, *tracker.finish()) if track.sure], spotter.calls

    return run


def miss(track, where):
    """The distance that nine in ten of a track's boxes keep to."""
    points = every_frame(track.points)
    truth = [where(time)[:2] for time in points["time"]]
    return np.quantile(np.hypot(*(centres(points["box"]) - truth).T), 0.9)


def span(track):
    return track.points["time"][[0, -1]].tolist()


def test_people_who_cross_keep_their_tracks(tracked):
    walks = lambda t: (30 + 43 * t, 125), lambda t: (290 - 43 * t, 135)
    tracks, calls = tracked(walking(6, *zip(("red", "blue"), walks, strict=True)))
    assert len(tracks) == 2
    for track, where in zip(
        sorted(tracks, key=lambda t: t.points["box"][0, 0]), walks, strict=True
    ):
        assert miss(track, where) < 4
        assert span(track) == pytest.approx([0, 5.9])
        assert 2 <= len(track.glimpses) <= 4
        assert not any(27 < glimpse.number < 35 for glimpse in track.glimpses)  # Not while crossing
    assert calls <= 10


def test_a_track_goes_on_behind_a_wall(tracked):
    where = lambda t: (20 + 35 * t, 130)  # noqa: E731
    frames = (
        cv2.rectangle(f, (110, 0), (210, 240), (60,) * 3, -1) for f in walking(8, ("red", where))
    )
    (track,), _ = tracked(frames)
    assert span(track) == pytest.approx([0, 7.9])
    assert miss(track, where) < 10


def test_leaving_and_coming_back_are_two_passages(tracked):
    tracks, _ = tracked(walking(11, ("red", lambda t: (420 - 60 * abs(t - 5.5), 130))))
    assert np.array(sorted(map(span, tracks))) == pytest.approx(
        np.array([[0, 3.8], [7.2, 10.9]]), abs=0.35
    )


@pytest.mark.parametrize("entry", [1.0, 1.15, 1.3, 1.5])
def test_a_runner_is_not_lost(tracked, entry):
    where = lambda t: (290 * (t - entry), 130)  # noqa: E731
    (track,), _ = tracked(walking(4, ("green", where), rate=25), 25)
    assert span(track) == pytest.approx([entry, entry + 1.1], abs=0.25)
    assert miss(track, where) < 10


def test_one_frame_is_enough_where_frames_are_far_apart(tracked):
    (track,), _ = tracked(
        walking(12, ("red", lambda t: (160, 130) if t == 6 else None), rate=0.5), 0.5
    )
    assert span(track) == [6, 6]


def test_nothing_is_carried_over_a_pause_in_the_recording(tracked):
    times = [*range(0, 3000, 100), *range(3_600_000, 3_603_000, 100)]
    tracks, _ = tracked(walking(6, ("red", lambda _: (160, 130))), times=times)
    assert np.array(sorted(map(span, tracks))) == pytest.approx(
        np.array([[0, 2.9], [3600, 3602.9]])
    )


def test_a_small_person_in_a_large_frame(tracked):
    where = lambda t: (1500 + 25 * t, 200, 36) if t > 0.5 else None  # noqa: E731
    (track,), _ = tracked(walking(4, ("red", where), scene=yard(1920, 1080)))
    assert span(track) == pytest.approx([0.6, 3.9], abs=0.15)


def test_a_hand_held_camera(tracked):
    shakes = np.random.default_rng(0).integers(0, 13, (60, 2)) + np.outer(range(60), (2, 0))
    frames = walking(
        6,
        ("red", lambda t: (100 + 40 * t, 130)),
        ("blue", lambda _: (280, 70, 60)),
        scene=yard(480, 264),
    )
    tracks, _ = tracked(
        f[y : y + 240, x : x + 320] for f, (x, y) in zip(frames, shakes, strict=True)
    )
    walker, stander = sorted(tracks, key=lambda track: track.points["box"][0, 0])
    assert miss(walker, lambda t: (100 + 40 * t, 130) - shakes[round(10 * t)]) < 4
    assert miss(stander, lambda t: (280, 70) - shakes[round(10 * t)]) < 4


def test_standing_still_costs_no_detections(tracked):
    where = lambda t: (20 + 50 * min(t, 2) + 50 * max(t - 50, 0), 130)  # noqa: E731
    (track,), calls = tracked(walking(53, ("red", where), rate=5), 5)
    assert span(track) == pytest.approx([0, 52.8])
    assert calls < 14


def test_one_look_is_enough_at_somebody_who_appears_and_stands(tracked):
    (track,), calls = tracked(walking(30, ("red", lambda t: (99, 130) if 4 <= t < 24 else None)))
    assert (span(track), calls) == (pytest.approx([4, 23.9], abs=0.5), 3)


def test_noise_a_clock_and_lights_cost_little(tracked):
    random = np.random.default_rng(0)

    def frames():
        for frame in range(5 * 150):
            lit = yard() * (0.5 if frame < 300 else 1) + random.normal(0, 5, (240, 320, 1))
            text = f"2027-01-04 08:{frame // 300:02}:{frame // 5 % 60:02}"
            picture = cv2.putText(lit.clip(0, 255).astype("u1"), text, (6, 16), 0, 0.4, (255,) * 3)
            yield (
                stand(picture, "red", 40 + 10 * (frame - 700), 50) if 700 < frame < 720 else picture
            )

    (track,), calls = tracked(frames(), 5)
    assert span(track) == pytest.approx([140.2, 143.8], abs=0.3)
    assert calls < 18


def test_people_who_only_cross_do_not_agree():
    def path(first, last, x):
        points = [(f, f / 10, (x(f), 0, x(f) + 30, 90)) for f in range(first, last)]
        return np.array(points, POINT)

    walk = path(1, 80, lambda f: 5 * f)
    assert agreement(walk, path(50, 120, lambda f: 5 * f + 4)) == pytest.approx(26 / 34)
    assert not agreement(walk, path(1, 80, lambda f: 400 - 5 * f))
    assert not agreement(walk, path(77, 120, lambda f: 5 * f))
