import struct
import zlib
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from resight import InputError
from resight.media.pictures import read_picture

from people import person, save

PLAIN = person(7)
GREY = PLAIN[..., 1]


@pytest.mark.parametrize(
    ("name", "mode", "options", "error"),
    [
        ("a.bmp", "RGB", {}, 0),
        ("a.tif", "RGB", {"compression": "tiff_lzw"}, 0),
        ("a.webp", "RGB", {"lossless": True}, 0),
        ("alpha.png", "RGBA", {}, 0),
        ("palette.png", "P", {}, 3),
        ("cmyk.tif", "CMYK", {}, 0),
        ("cmyk.JPG", "CMYK", {"quality": 98}, 2),
        ("really-jpeg.png", "RGB", {"format": "JPEG", "quality": 98, "subsampling": 0}, 2),
    ],
)
def test_formats_give_the_plain_picture(tmp_path, name, mode, options, error):
    image = Image.fromarray(PLAIN)
    (image.quantize() if mode == "P" else image.convert(mode)).save(tmp_path / name, **options)
    assert abs(read_picture(tmp_path / name).pixels - PLAIN.astype(int)).mean() <= error


def test_heic():
    # person(7), stored on its side with a rotation, as a phone would. pi-heif cannot write HEIC.
    pixels = read_picture(Path(__file__).with_name("rotated.heic")).pixels
    assert abs(pixels - PLAIN.astype(int)).mean() < 5


@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif", ".jpg"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_exif_rotation(tmp_path, suffix, orientation, turns):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    options = {".jpg": {"quality": 98, "subsampling": 0}, ".webp": {"lossless": True}}.get(
        suffix, {}
    )
    path = save(np.rot90(PLAIN, turns), tmp_path / f"a{suffix}", exif=exif, **options)
    assert abs(read_picture(path).pixels - PLAIN.astype(int)).mean() < 2


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_of_8_and_16_bits(tmp_path, name, scale):
    pixels = read_picture(save(GREY * scale, tmp_path / name)).pixels
    np.testing.assert_array_equal(pixels, np.dstack([GREY] * 3))


def test_colour_of_16_bits(tmp_path):
    import cv2

    cv2.imwrite(str(tmp_path / "a.png"), PLAIN[..., ::-1] * np.uint16(257))
    np.testing.assert_array_equal(read_picture(tmp_path / "a.png").pixels, PLAIN)


def test_what_lies_under_clear_pixels_is_ignored(tmp_path):
    clear = np.dstack([PLAIN, np.zeros_like(GREY)])
    assert (read_picture(save(clear, tmp_path / "a.png")).pixels == 128).all()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027:01:04 08:15:00", datetime(2027, 1, 4, 6, 15, tzinfo=UTC)),
        ("0000:00:00 00:00:00", None),
    ],
)
def test_exif_time(tmp_path, text, expected):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update(
        {ExifTags.Base.DateTimeOriginal: text, ExifTags.Base.OffsetTimeOriginal: "+02:00"}
    )
    assert read_picture(save(PLAIN, tmp_path / "a.jpg", exif=exif)).taken == expected


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".webp", ".tif"])
def test_a_truncated_file_is_refused(tmp_path, suffix):
    path = save(PLAIN, tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"a{suffix}: damaged"):
        read_picture(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("side", "cause"), [(14_100, "damaged"), (14_200, "200 megapixels"), (60_000, "200 megapixels")]
)
def test_the_size_limit_is_read_from_the_header(tmp_path, side, cause):
    path = save(GREY, tmp_path / "a.png")
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(InputError, match=cause):
        read_picture(path)


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("a.tif", np.float32(1 / 255)),
        ("a.tif", np.float32(1)),
        ("a.tif", np.int32(1)),
        ("a.png", np.uint16(16)),
    ],
)
def test_deep_grey_is_scaled_to_the_depth_that_it_uses(tmp_path, name, scale):
    pixels = read_picture(save(GREY * scale, tmp_path / name)).pixels
    np.testing.assert_allclose(pixels[..., 0], GREY, atol=1)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp"])
def test_broken_exif_never_costs_the_pixels(tmp_path, suffix):
    exif = Image.Exif()
    exif.update(
        {ExifTags.Base.Orientation: 3, ExifTags.Base.Make: "maker", ExifTags.Base.YResolution: 72}
    )
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2027:01:04 08:15:00"
    random = np.random.default_rng(0)
    for _ in range(150):
        broken = np.frombuffer(exif.tobytes(), np.uint8).copy()
        broken[random.integers(6, len(broken), 3)] = random.integers(0, 14, 3)
        path = save(
            np.full((8, 8, 3), 90, np.uint8), tmp_path / f"a{suffix}", exif=broken.tobytes()
        )
        np.testing.assert_allclose(read_picture(path).pixels, 90, atol=2)
