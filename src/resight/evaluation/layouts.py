"""Recognising a data set's layout, and reading who and which camera each picture shows."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from resight.errors import InputError
from resight.media.files import pictures_in
from resight.salience.settings import Settings

_OTHERS = (
    "The other known layouts are VIPeR (cam_a/ and cam_b/), CUHK01 (campus/) and Market-1501 "
    "(query/ and bounding_box_test/)"
)


@dataclass(frozen=True)
class Sample:
    """A labelled picture. A distractor, who matches no query, has no ``person``."""

    path: Path
    person: str | None
    camera: str


@dataclass(frozen=True)
class DataSet:
    """A data set's pictures, and what its published protocol fixes.

    Attributes:
        layout: the layout's name.
        samples: every picture.
        probe: the camera that published figures query from.
        parts: for a set with a fixed split, whether each sample is "train", "query" or "gallery".
        settings: the constants that suit its pictures.
    """

    layout: str
    samples: list[Sample]
    probe: str | None = None
    parts: list[str] | None = None
    settings: Settings = field(default_factory=Settings)


def read_data_set(folder: Path) -> DataSet:
    """Recognise VIPeR, CUHK01, Market-1501 or ``PERSON/CAMERA/`` folders."""
    if not os.path.isdir(folder):
        raise InputError(f"{folder}: no such folder")
    if (folder / "cam_a").is_dir() and (folder / "cam_b").is_dir():
        found = _viper(folder)
    elif (folder / "query").is_dir() and (folder / "bounding_box_test").is_dir():
        found = _market(folder)
    elif (folder / "campus").is_dir():
        found = _cuhk01(folder / "campus")
    elif folder.resolve().name == "campus" and not any(p.is_dir() for p in folder.iterdir()):
        found = _cuhk01(folder)
    else:
        found = _folders(folder)
    if not found.samples:
        raise InputError(f"{folder}: no pictures found")
    return found


def _pictures(folder: Path) -> list[Path]:
    def fail(error: OSError) -> NoReturn:
        raise InputError(f"{error.filename}: {error.strerror}")

    return list(pictures_in(folder, fail))


def _parsed(
    folder: Path, pattern: str, example: str, label: Callable[..., tuple[str, str]]
) -> list[Sample]:
    samples = []
    for path in _pictures(folder):
        if not (found := re.fullmatch(pattern, path.stem)):
            raise InputError(
                f"{path}: the file name does not fit this layout, whose names are like {example}"
            )
        samples.append(Sample(path, *label(*found.groups())))
    return samples


def _viper(folder: Path) -> DataSet:
    samples = [
        sample
        for camera in ("cam_a", "cam_b")
        for sample in _parsed(
            folder / camera, r"(\d+)_\d+", "012_90.bmp", lambda person, c=camera: (person, c)
        )
    ]
    return DataSet("VIPeR", samples, probe="cam_b")


def _cuhk01(folder: Path) -> DataSet:
    samples = _parsed(
        folder,
        r"(\d{4})00([1-4])",
        "0012003.png",
        lambda person, shot: (person, "a" if shot in "12" else "b"),
    )
    return DataSet("CUHK01", samples, settings=Settings(height=160, width=60, sigma=1.6))


def _market(folder: Path) -> DataSet:
    samples, parts = [], []
    for part, name in (
        ("train", "bounding_box_train"),
        ("query", "query"),
        ("gallery", "bounding_box_test"),
    ):
        if not (folder / name).is_dir():
            continue
        pattern, example = r"(-1|\d+)_(c\d+)(?:[s_].*)?", "0012_c1s1_000451_03.jpg"
        for sample in _parsed(
            folder / name, pattern, example, lambda person, camera: (person, camera)
        ):
            if sample.person != "-1":
                samples.append(
                    sample if int(str(sample.person)) else Sample(sample.path, None, sample.camera)
                )
                parts.append(part)
    return DataSet("Market-1501", samples, parts=parts)


def _folders(folder: Path) -> DataSet:
    samples = []
    for path in _pictures(folder):
        names = path.relative_to(folder).parts
        if len(names) < 3:
            raise InputError(f"{path}: not in a PERSON/CAMERA/ folder. {_OTHERS}")
        samples.append(Sample(path, names[0], names[1]))
    if len(people := {sample.person for sample in samples}) == 1:
        raise InputError(
            f"{folder}: read as PERSON/CAMERA/ folders, it has only one person, "
            f"{people.pop()!r}. {_OTHERS}"
        )
    return DataSet("PERSON/CAMERA folders", samples)
