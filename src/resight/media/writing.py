"""Encoding a video that a browser or any player shows."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from resight.arrays import Picture
from resight.errors import InputError, UsageError
from resight.media.files import replacing, writing

_TICKS = 90_000  # In a second
_CODECS = {
    ".mp4": ("libx264", {"preset": "veryfast", "crf": "22"}),
    ".webm": ("libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "crf": "32", "b": "0"}),
}


def check_video_suffix(path: Path) -> None:
    """Refuse a name that no video can be saved under, before any work is done for it."""
    if path.suffix.lower() not in _CODECS:
        raise UsageError(
            f"cannot save a clip as {path}: the name must end in {' or '.join(_CODECS)}"
        )


def write_video(
    path: Path, frames: Iterable[tuple[float, Picture]], rate: float, **options: str
) -> None:
    """Save pictures with their times in seconds. Options go to the encoder."""
    codec, usual = _CODECS[path.suffix.lower()]
    first, last = None, -_TICKS
    with writing(path), replacing(path) as partial, av.open(partial, "w") as file:
        stream = file.add_stream(codec, Fraction(rate).limit_denominator(1001), usual | options)
        assert isinstance(stream, av.VideoStream)
        context = stream.codec_context
        for time, pixels in frames:
            even = pixels[: len(pixels) // 2 * 2, : pixels.shape[1] // 2 * 2]
            if first is None:
                first, (context.height, context.width, _) = time, even.shape
                context.time_base = stream.time_base = Fraction(1, _TICKS)
                context.colorspace = 6  # BT.601, which the conversion uses
            frame = av.VideoFrame.from_ndarray(even.copy(), "rgb24")
            frame.pts = last = max(round((time - first) * _TICKS), last + _TICKS // 1000)
            frame.time_base = context.time_base
            file.mux(stream.encode(frame))
        if first is None:
            raise InputError(f"cannot write {path}: there is no frame to put in it")
        file.mux(stream.encode())
