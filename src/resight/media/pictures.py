"""Decoding picture files to upright RGB arrays."""

import base64
import io
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from resight.errors import InputError
from resight.times import parse_time

MOST_PIXELS = 200_000_000

_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "HEIF", "GIF", "PPM", "AVIF")

pi_heif.register_heif_opener()
# Pillow refuses twice its limit, and by default that falls short of ours.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module="PIL")
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")  # Bad EXIF


class UnreadableError(InputError):
    """A file is not a picture or a video that can be decoded."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path, self.cause = path, cause

    def __reduce__(self) -> tuple[type, tuple[Path, str]]:
        return type(self), (self.path, self.cause)


@dataclass(frozen=True)
class Photo:
    """A decoded picture, and the time at which its file says that it was taken."""

    pixels: NDArray[np.uint8]
    taken: datetime | None


def read_picture(path: Path, *, grey: bool = False, content: bytes | None = None) -> Photo:
    """Decode a file by its content, whatever its name, as upright 8-bit RGB or grey.

    Where the ``content`` is given, the path only names it.
    """
    too_large = f"larger than the limit of {MOST_PIXELS // 10**6} megapixels"
    try:
        if content is None and path.exists() and not path.is_file():
            raise UnreadableError(path, "not a file")
        with Image.open(
            path if content is None else io.BytesIO(content), formats=_FORMATS
        ) as image:
            if image.width * image.height > MOST_PIXELS:
                raise UnreadableError(path, too_large)
            image.load()
            taken = None
            # Editors often leave broken metadata beside good pixels.
            with suppress(Exception):
                taken = _taken(image)
            with suppress(Exception):
                ImageOps.exif_transpose(image, in_place=True)
            return Photo(_pixels(image, "L" if grey else "RGB"), taken)
    except UnreadableError:
        raise
    except Image.DecompressionBombError:
        raise UnreadableError(path, too_large) from None
    except UnidentifiedImageError:
        size = path.stat().st_size if content is None else len(content)
        cause = "not a picture in a known format" if size else "the file is empty"
        raise UnreadableError(path, cause) from None
    except Exception as error:  # Pillow's decoders raise every kind for a malformed file.
        cause = getattr(error, "strerror", None) or f"damaged picture: {error}"
        raise UnreadableError(path, cause) from error


def encode(pixels: NDArray[np.uint8], *, lossy: bool = False) -> bytes:
    """Compress a crop for storage: without loss if it is a mask, or takes under about 40 KB.

    ``lossy`` is for a video's frames, which have been compressed harder already.
    """
    buffer, image = io.BytesIO(), Image.fromarray(pixels)
    if lossy:
        image.save(buffer, "JPEG", quality=90, optimize=True)
    elif image.mode == "L" or image.width * image.height <= 16_384:
        image.save(buffer, "PNG", compress_level=1)
    else:
        image.save(buffer, "JPEG", quality=95, subsampling=0)
    return buffer.getvalue()


def data_address(pixels: NDArray[np.uint8], longest: int = 1280) -> str:
    """Give a picture as a ``data:`` address for a page, no longer than so many pixels."""
    image, buffer = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((longest, longest))
    image.save(buffer, "JPEG", quality=88)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def decode(data: bytes) -> NDArray[np.uint8]:
    """Undo ``encode``."""
    return np.asarray(Image.open(io.BytesIO(data), formats=("PNG", "JPEG")))


def _pixels(image: Image.Image, mode: str) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):
        # Pillow clips deep grey to 255 instead of scaling it, and no header says how deep it is.
        grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        white = next((w for w in (1, 255, 1023, 4095, 65_535) if w >= grey.max()), grey.max())
        image = Image.fromarray((grey * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:  # What lies under a clear pixel is arbitrary.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "gray"), image.convert("RGBA"))
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _taken(image: Image.Image) -> datetime:
    tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
    time = str(tags.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    zone = str(tags.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 :")
    return parse_time(time.replace(":", "-", 2) + zone)
