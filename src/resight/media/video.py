"""Decoding video files to upright frames in true proportions, with their times."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Self, cast

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from resight.arrays import Picture
from resight.errors import UsageError
from resight.media.pictures import UnreadableError
from resight.media.timestamps import Clock, Packet
from resight.parallel import CORES
from resight.times import parse_time

MOST_SIDE, MOST_PIXELS = 8192, 8192 * 4320

_THUMB = 480  # Pixels on the longer side, at most
# A playlist named like a video must not make FFmpeg open other files or addresses.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dhav,h264,hevc,m4v,mjpeg",
}
_ENDLESS = ("mpegts", "mpeg", "h264", "hevc")  # These do not say how long they are.
_LONGEST_GROUP = 600  # Packets after a key frame
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}


@dataclass(eq=False)
class Frame:
    """A decoded frame, which is converted only when asked.

    Attributes:
        number: its place in the file, from 1.
        time: seconds after the first frame.
    """

    number: int
    time: float
    _decoded: av.VideoFrame = field(repr=False)
    _video: "Video" = field(repr=False)

    @property
    def size(self) -> tuple[int, int]:
        """The upright width and height."""
        width, height = self._video.unturned
        return (height, width) if self._video.rotation % 180 else (width, height)

    @cached_property
    def thumb(self) -> Picture:
        """A small upright copy in luma and chroma, which costs a fraction of ``pixels``."""
        frame = self._decoded.reformat(format=self._planar_format)
        shrink = -(-max(frame.width, frame.height) // _THUMB)
        planes = (
            np.asarray(memoryview(cast(bytes, plane))).reshape(-1, plane.line_size)[
                : plane.height, : plane.width
            ]
            for plane in frame.planes
        )
        size = self._video.thumb_size = self._video.thumb_size or (
            max(1, frame.width // shrink),
            max(1, frame.height // shrink),
        )
        return self._upright(
            cv2.merge([cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes])
        )

    def pixels(self, shrink: float = 1) -> Picture:
        """Give the upright picture in RGB, so many times smaller."""
        width, height = (max(1, round(length / shrink)) for length in self._video.unturned)
        frame = self._video.rgb.reformat(
            self._decoded, width, height, "rgb24", interpolation="AREA"
        )
        return self._upright(frame.to_ndarray())

    @property
    def _planar_format(self) -> str:
        name = self._decoded.format.name
        return name if name in ("yuvj420p", "yuvj422p") else "yuv420p"

    def _upright(self, picture: np.ndarray) -> Picture:
        turn = _TURNS.get(self._video.rotation)
        return np.ascontiguousarray(picture if turn is None else cv2.rotate(picture, turn))


class Video:
    """An open file, which can be read through once.

    Attributes:
        started: when the file says that it was made.
        duration: the seconds that it says it has; 0 if it does not say.
        rate: its usual number of frames a second.
        damage: what was found wrong with it while reading.
        read: the seconds read so far.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.rotation, self.read = path, 0, 0.0
        self._heard = 0.0
        self.damage: str | None = None
        self.thumb_size: tuple[int, int] | None = None
        self.rgb = VideoReformatter()
        try:
            if path.exists() and not (path.is_file() and path.stat().st_size):
                raise UnreadableError(path, "the file is empty" if path.is_file() else "not a file")
            self._file = av.open(path, container_options=_OPTIONS)
        except (av.InvalidDataError, av.ArgumentError, av.EOFError):
            cause = "not a video in a known format, or cut short before its index was written"
            raise UnreadableError(path, cause) from None
        except (av.FFmpegError, OSError) as error:
            raise UnreadableError(path, str(error.strerror)) from error
        try:
            self._describe()
        except BaseException:
            self._file.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def frames(self, step: float = 0, start: float = 0) -> Iterator[Frame]:
        """Yield the first frame in each ``step`` of seconds from ``start`` on, and the last of all.

        What lies well before ``start`` is not decoded, nor is a frame that nothing needs.
        """
        clock, slot, last = Clock(float(self._stream.time_base or 1), 1 / self.rate), -1, None
        served: deque[float] = deque(maxlen=32)
        for packet in self._packets(clock, start):
            if packet and clock.reordered:  # Only then are there frames that none refers to.
                time = clock.time_of(packet)
                here, before = (
                    _slot(t, step) if step else t for t in (time, time - clock.interval)
                )
                wanted = here != before or here not in served  # The rate may vary.
                served.append(here)
                self._codec.skip_frame = "DEFAULT" if wanted and time >= start else "NONREF"
            try:
                decoded = self._codec.decode(packet)
            except av.FFmpegError:
                self._damaged()
                continue
            for picture in decoded:
                number, self.read = clock.shown(
                    picture, clock.reordered or not self._codec.has_b_frames
                )
                if picture.is_corrupt:
                    self._damaged()
                if not last:
                    self.rotation = round(picture.rotation / 90) * 90 % 360
                last = Frame(number, self.read, picture, self)
                now = _slot(self.read, step) if step else number
                if now > slot and self.read >= start:
                    slot, yielded = now, number
                    yield last
        if not last:
            raise UnreadableError(self.path, "no frame of the video can be decoded")
        if slot >= 0 and last.number > yielded:
            yield last
        # Where only the whole file has a length, its sound may be what lasts that long.
        heard = (
            0
            if self._stream.duration
            else self._heard - (self._file.start_time or 0) / av.time_base
        )
        if max(self.read, heard) < self.duration - max(1, 3 * clock.interval):
            self.damage = f"it is cut short at {self.read:.1f} s of {self.duration:.1f} s"

    def _packets(self, clock: Clock, start: float) -> "Iterator[Packet | None]":
        """Yield packets from the last key frame before ``start``, and then None."""
        group: list[Packet] = []
        try:
            for any_packet in self._file.demux():
                packet = cast(Packet, any_packet)
                if packet.stream_index != self._stream.index:
                    self._heard = max(
                        self._heard, float((packet.pts or 0) * (packet.time_base or 0))
                    )
                if packet.stream_index != self._stream.index or not packet.size:
                    continue
                if packet.is_corrupt:
                    self._damaged()
                clock.expect(packet)
                if start and clock.time_of(packet) >= start:
                    start = 0
                    yield from group
                if packet.is_keyframe:
                    clock.pass_over(len(group) if start else 0)
                    group = []
                group += [packet] if start or len(group) < _LONGEST_GROUP else []
                if not start:
                    yield packet
        except av.FFmpegError:
            self._damaged()
        yield from [*group, None] if start else [None]
        if self._file.format.name in _ENDLESS and not self.damage:
            self._check_end(group)

    def _check_end(self, packets: list[Packet]) -> None:
        """Decode the last frames again, on one thread: several often lose the mark of a cut one."""
        codec = cast(av.VideoCodecContext, av.CodecContext.create(self._codec.name, "r"))
        codec.extradata, codec.thread_count = self._codec.extradata, 1
        with suppress(av.FFmpegError):
            if any(f.is_corrupt for packet in (*packets, None) for f in codec.decode(packet)):
                self._damaged()

    def _damaged(self) -> None:
        self.damage = self.damage or f"it is damaged at {self.read:.1f} s"

    def _describe(self) -> None:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in self._file.streams.video if not s.disposition & cover]
        if not streams or streams[0].codec_context is None:
            raise UnreadableError(
                self.path, "it has no video that can be decoded, only sound or data"
            )
        self._stream = stream = streams[0]
        self._codec = codec = stream.codec_context
        width, height = codec.width, codec.height
        stretch = stream.sample_aspect_ratio or 1
        self.unturned = round(width * max(stretch, 1)), round(height / min(stretch, 1))
        if max(self.unturned) > MOST_SIDE or math.prod(self.unturned) > MOST_PIXELS:
            raise UnreadableError(self.path, "its frames are larger than the limit of 8K")
        if not width * height:
            raise UnreadableError(self.path, "no frame of the video can be decoded")
        codec.thread_type, codec.thread_count = "AUTO", min(CORES + 1, 8)
        codec.options = {"max_pixels": str(MOST_PIXELS)}  # Its size may change on the way.
        self.rate = float(stream.guessed_rate or stream.average_rate or 25)
        # FFmpeg shortens a cut AVI's duration to fit, but not its count of frames.
        ticks = stream.frames if self._file.format.name == "avi" else stream.duration
        self.duration = float((ticks or 0) * (stream.time_base or 0))
        if not self.duration:
            end, first = self._file.duration or 0, self._file.start_time or 0
            self.duration = max(0, end - first) / av.time_base
        self.started: datetime | None = None
        with suppress(UsageError):
            made = parse_time(self._file.metadata.get("creation_time", ""))
            self.started = made if made.year > 1970 else None  # A clock that was never set


def _slot(time: float, step: float) -> int:
    return math.floor(time / step + 0.01)
