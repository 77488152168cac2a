import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import resight
from resight import ModelError, UsageError
from resight.people.own import own_model

from people import crowd, person, save


def pooling(path, shape=("batch", 3, 64, 32), cell=(8, 32)):
    """A model whose embedding is the mean colour of each cell."""
    node = helper.make_node("AveragePool", ["x"], ["y"], kernel_shape=cell, strides=cell)
    ends = (
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, s)]
        for n, s in (("x", shape), ("y", None))
    )
    graph = helper.make_graph([node], "pool", *ends)
    onnx.save(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return path


@pytest.mark.parametrize(
    "shape", [("batch", 3, "height", "width"), (1, 3, 256, 128), (4, 3, 256, 128)]
)
def test_it_is_given_normalised_rgb(tmp_path, shape):
    model = own_model(pooling(tmp_path / "m.onnx", shape, (256, 128)))
    expected = (np.array([1, 0, 0]) - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    red = np.full((50, 20, 3), (255, 0, 0), np.uint8)
    np.testing.assert_allclose(model(red), expected / np.linalg.norm(expected), atol=1e-3)


def test_it_replaces_the_embedding_until_the_file_changes(gallery, tmp_path):
    added, path = crowd(gallery), pooling(tmp_path / "m.onnx")
    usual, own = gallery.find(person(7, 1)), gallery.find(person(7, 1), model=path)
    assert (own[0].sighting.id, own[0].probability, own.found) == (added[7], None, None)
    assert own[0].patches
    assert own[0].score != usual[0].score
    assert gallery.find(person(7, 1), model=pooling(path, cell=(32, 32)))[0].score != own[0].score
    assert gallery.find(person(7, 1)) == usual
    (new,) = gallery.add(person(30), crops=True).sightings
    assert gallery.find(person(30, 1), model=path)[0].sighting.id == new


def test_evaluate_takes_it(tmp_path):
    for i in range(24):
        for shot, camera in enumerate("ab"):
            save(person(i, shot), tmp_path / "set" / str(i) / camera / "x.png")
    options = {"trials": 1, "model": pooling(tmp_path / "m.onnx")}
    (found,) = resight.evaluate(tmp_path / "set", **options).methods
    assert (found.rank1, found.calibration_error) == (100, None)
    with pytest.raises(UsageError, match="learned method alone"):
        resight.evaluate(tmp_path / "set", method="pridd", **options)


def test_a_wrong_model_is_named(gallery, tmp_path):
    crowd(gallery, 2)
    (tmp_path / "text.onnx").write_text("hello")
    pooling(tmp_path / "last.onnx", (1, 64, 32, 3), (8, 3))
    for name, cause in (
        ("none", "cannot read"),
        ("text", "cannot load"),
        ("last", "batch x 3 x height"),
    ):
        with pytest.raises(ModelError, match=cause):
            gallery.find(person(0), model=tmp_path / f"{name}.onnx")
