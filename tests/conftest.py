import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from resight import Gallery
from resight.people.network import Network

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _each_crop_is_seen_once():
    """The real network, but hundreds of tests add the same few people."""
    look, known = Network.__call__, {}

    def remembering(network, crop):
        if (key := (network, crop.shape, crop.tobytes())) not in known:
            known[key] = look(network, crop)
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Network, "__call__", remembering)
        yield


@pytest.fixture(scope="session")
def dressed(tmp_path_factory):
    """A folder of photos that no shipped weight has seen.

    resight train avatars DIR --dressed --people 60 --seed 1
    """
    folder = tmp_path_factory.mktemp("dressed")
    shutil.unpack_archive(Path(__file__).with_name("photos.zip"), folder)
    return folder


@pytest.fixture(scope="session")
def photos(dressed):
    """Those 60 avatars x 3 views. Each four in a row are look-alikes."""
    return [
        [np.asarray(Image.open(path)) for path in sorted(avatar.glob("*/*.jpg"))]
        for avatar in sorted((dressed / "photos").iterdir())
    ]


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
