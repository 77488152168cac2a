import numpy as np
import pytest

pytest.importorskip("anny", reason="needs the train extra")

from contextlib import nullcontext

import torch

from resight.avatars.photos import LOOKS, VIEWS, photograph
from resight.models import colourless_axes
from resight.people.network import Network
from resight.people.parts import Part
from resight.training import descriptors, lessons
from resight.training.rebuild import Plan, rebuild_network


def test_a_seed_fixes_the_photos_and_their_parts_lie_in_order():
    photos = list(photograph(3, range(2)))
    assert len(photos) == 2 * LOOKS * VIEWS
    assert [p.jpeg for p in photograph(3, range(2))] == [p.jpeg for p in photos]
    assert next(photograph(4, range(1))).jpeg != photos[0].jpeg
    parts = np.stack([photo.parts for photo in photos])
    head, upper, lower = (
        np.nonzero(parts == p)[1].mean() for p in (Part.HEAD, Part.UPPER, Part.LOWER)
    )
    assert head + 15 < upper < lower - 15


def test_the_matrix_root_squares_back():
    factors = torch.randn(1, 4, 21, 60, generator=torch.manual_seed(0)) / 20
    root = descriptors._root(factors @ factors.mT, 21)
    torch.testing.assert_close(root @ root, factors @ factors.mT, atol=1e-3, rtol=0)


def test_an_interrupted_lesson_ends_as_a_whole_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "_SAVE_SECONDS", 0)

    def run(file, progress=None):
        torch.manual_seed(0)
        model = torch.nn.Conv2d(3, 4, 3).to(memory_format=torch.channels_last)

        def loss(_, random):
            return (model(torch.randn(2, 3, 5, 5)) - random.normal()).square().mean()

        lessons.teach(model, loss, lessons.Lesson(10, 0.1, 0, file), progress)
        return model.weight

    def interrupt(done, _):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "a", interrupt)
    steps = []
    resumed = run(tmp_path / "a", lambda done, _: steps.append(done))
    assert steps == [5, 6, 7, 8, 9, 10]
    torch.testing.assert_close(resumed, run(None))


def test_a_rebuilt_network_runs_as_the_shipped_one_does(tmp_path, photos):
    rebuild_network(Plan(tmp_path, 10, 3, 0), tmp_path, lambda _: nullcontext())
    assert np.load(tmp_path / "colourless.npy").shape == colourless_axes().shape
    network = Network(tmp_path / "person.onnx")
    first, shifted, other = (network(p) for p in (photos[0][0], photos[0][0][2:], photos[9][0]))
    np.testing.assert_allclose(first.parts.sum(axis=0), 1, atol=1e-4)
    assert first.embedding @ shifted.embedding > first.embedding @ other.embedding + 0.2
