import pytest
from hypothesis import settings

from resight import Gallery

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture
def gallery(tmp_path):
    with Gallery.open(tmp_path / "gallery") as opened:
        yield opened
