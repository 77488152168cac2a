import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from resight import Gallery

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture
def gallery(tmp_path):
    with Gallery.open(tmp_path / "gallery") as opened:
        yield opened


@pytest.fixture(scope="session")
def avatars(tmp_path_factory):
    """A folder of silhouettes that no shipped weight has seen.

    resight train avatars paper --frames 2 --seed 2
    resight train avatars public --people 80 --frames 1 --seed 1
    """
    folder = tmp_path_factory.mktemp("avatars")
    shutil.unpack_archive(Path(__file__).with_name("silhouettes.zip"), folder)
    return folder


@pytest.fixture(scope="session")
def walkers(avatars):
    """The paper's 54 avatars x 2 frames. Each base has nine: see ``people.VARIATIONS``."""
    return [
        [np.asarray(Image.open(path).convert("L")) for path in sorted(avatar.glob("*/*.png"))]
        for avatar in sorted((avatars / "paper").glob("0*"))
    ]
