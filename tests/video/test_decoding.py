from datetime import UTC, datetime
from fractions import Fraction

import av
import numpy as np
import pytest

from resight.media.pictures import UnreadableError
from resight.media.video import Video

from clips import film, stand, yard

KINDS = {
    "a.mp4": {},
    "a.mov": {},
    "a.mkv": {},
    "a.avi": {},
    "a.ts": {},
    "a.h264": {},
    "h265.mp4": {"codec": "libx265", "x265-params": "log-level=none"},
    "h265.ts": {"codec": "libx265", "x265-params": "log-level=none"},
    "mjpeg.avi": {"codec": "mjpeg", "qmax": "2"},
    "mpeg4.avi": {"codec": "mpeg4", "bf": "2", "qmax": "4"},
    "a.webm": {"codec": "libvpx-vp9", "deadline": "realtime"},
}


def counting(count):
    """Each frame has a red bar whose place gives its number."""
    for number in range(1, count + 1):
        picture = np.full((48, 320, 3), 100, np.uint8)
        picture[:, 4 * number : 4 * number + 8] = (230, 20, 20)
        yield picture


def counted(frame):
    return round((np.flatnonzero(frame.pixels()[24, :, 0] > 165).mean() - 3.5) / 4)


def read(path, *arguments):
    with Video(path) as video:
        return list(video.frames(*arguments)), video


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_gives_true_numbers_and_times(tmp_path, name):
    path = film(tmp_path / name, counting(76), 25, g="20", **KINDS[name])
    for step, start, expected in (
        (0, 0, range(1, 77)),
        (0.2, 0, range(1, 77, 5)),
        (0, 1.99, range(51, 77)),
        (0.2, 1.99, range(51, 77, 5)),
    ):
        frames, video = read(path, step, start)
        assert [frame.number for frame in frames] == list(map(counted, frames)) == list(expected)
        assert [f.time for f in frames] == pytest.approx(
            [(n - 1) / 25 for n in expected], abs=0.002
        )
        assert video.damage is None
    assert frames[0].pixels()[24, 4 * 51 + 4].tolist() == pytest.approx([230, 20, 20], abs=12)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_come_from_timestamps_and_start_at_zero(tmp_path, name):
    times = 5000 + np.random.default_rng(0).choice([20, 40, 160], 60).cumsum()
    path = film(tmp_path / name, counting(60), 25, times=times.tolist())
    for step in (0, 0.1):
        frames, video = read(path, step)
        assert [frame.number for frame in frames] == list(map(counted, frames))
        expected = [(times[frame.number - 1] - times[0]) / 1000 for frame in frames]
        assert [frame.time for frame in frames] == pytest.approx(expected, abs=0.002)
        assert np.diff(expected).max() < 0.27
        assert video.damage is None


def test_a_rate_that_is_no_whole_number(tmp_path):
    frames, _ = read(film(tmp_path / "a.mp4", counting(72), Fraction(24000, 1001)))
    assert frames[-1].time == pytest.approx(71 * 1.001 / 24, abs=1e-4)


def test_time_runs_on_where_a_recorder_has_restarted_its_clock(tmp_path):
    part = film(tmp_path / "part.ts", counting(30)).read_bytes()
    (tmp_path / "both.ts").write_bytes(part + part)
    frames, _ = read(tmp_path / "both.ts")
    assert [frame.time for frame in frames] == pytest.approx(np.arange(60) / 10, abs=0.002)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotated_video_is_upright(tmp_path, turns):
    upright = stand(yard(), "red", 60, 70)
    path = film(
        tmp_path / "a.mov",
        [np.rot90(upright, -turns)] * 3,
        prepare=lambda _, stream: stream.set_display_rotation(90 * turns),
    )
    frame = read(path)[0][0]
    assert (frame.size, frame.thumb.shape) == ((320, 240), (240, 320, 3))
    assert abs(frame.pixels().astype(int) - upright).mean() < 3


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.h264"])
def test_narrow_pixels_are_widened(tmp_path, name):
    true = stand(yard(), "red", 60)

    def squeeze(_, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    frame = read(film(tmp_path / name, [true[:, ::2]] * 3, prepare=squeeze))[0][0]
    assert abs(frame.pixels().astype(int) - true).mean() < 3


def test_the_containers_time_is_read_unless_it_was_never_set(tmp_path):
    def stamped(time):
        prepare = lambda file, _: file.metadata.update(creation_time=time)  # noqa: E731
        return read(film(tmp_path / "a.mp4", counting(3), prepare=prepare))[1].started

    assert stamped("2027-01-04T08:15:00Z") == datetime(2027, 1, 4, 8, 15, tzinfo=UTC)
    assert stamped("1970-01-01T00:00:07Z") is None


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts", "a.h264"])
def test_what_decodes_of_a_cut_file_is_kept(tmp_path, name):
    noise = np.random.default_rng(0).integers(0, 40, (60, 48, 320, 1), np.uint8)
    path = film(
        tmp_path / name, (picture // 2 + n for picture, n in zip(counting(60), noise, strict=True))
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames, video = read(path)
    assert 20 < len(frames) < 36
    assert video.damage


def test_frames_that_are_lost_do_not_shift_the_rest(tmp_path):
    path = film(tmp_path / "a.mp4", counting(60), bf="0", g="10")
    content = bytearray(path.read_bytes())
    with av.open(path) as file:
        for packet in list(file.demux())[20:40]:
            content[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    path.write_bytes(content)
    frames, video = read(path)
    assert [(f.number, round(10 * f.time) + 1) for f in frames] == [
        (counted(f),) * 2 for f in frames
    ]
    assert (frames[-1].number, bool(video.damage)) == (60, True)


@pytest.mark.parametrize("name", ["a.mkv", "a.avi", "a.flv"])
def test_sound_neither_hides_a_cut_nor_passes_for_one(tmp_path, name):
    with av.open(path := tmp_path / name, "w") as file:
        video, sound = file.add_stream("libx264", 10), file.add_stream("pcm_s16le", 44_100)
        video.codec_context.width, video.codec_context.height = 320, 48
        for tenth, picture in enumerate(counting(75)):
            if tenth < 55:
                file.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            hum = av.AudioFrame.from_ndarray(np.zeros((2, 4410), "f4"), "fltp", "stereo")
            hum.sample_rate, hum.pts = 44_100, 4410 * tenth
            file.mux(sound.encode(hum) + (video.encode() if tenth == 55 else []))
        file.mux(sound.encode())
    assert read(path)[1].damage is None
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert read(path)[1].damage


def test_what_is_no_video_is_named_with_the_cause(tmp_path):
    with av.open(tmp_path / "sound.mp4", "w") as file:
        stream = file.add_stream("aac", 8000)
        frame = av.AudioFrame.from_ndarray(np.zeros((2, 1024), "f4"), "fltp", "stereo")
        frame.sample_rate = 8000
        file.mux([*stream.encode(frame), *stream.encode()])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.avi").write_text("not a film")
    film(tmp_path / "other.mp4", counting(3))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    film(tmp_path / "vast.avi", [np.zeros((16, 8208, 3), np.uint8)], codec="mjpeg")
    causes = {
        "sound.mp4": "only sound",
        "empty.mp4": "empty",
        "text.avi": "not a video",
        "list.mp4": "not a video",
        "gone.mp4": "No such file",
        "vast.avi": "limit of 8K",
    }
    for name, cause in causes.items():
        with pytest.raises(UnreadableError, match=f"{name}: .*{cause}"):
            read(tmp_path / name)


def test_a_name_is_never_taken_for_an_address_or_a_sequence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = film(tmp_path / "pipe:1 %d é门.mp4", counting(3))
    assert len(read(path.relative_to(tmp_path))[0]) == 3
