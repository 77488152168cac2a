"""DETR itself, on the demo's avatars, and users' own detectors."""

import io

import cv2
import motmetrics
import numpy as np
import onnx
import pytest
from PIL import Image

from resight import Gallery, InputError, ModelError, SeveralPeopleError, UsageError
from resight.demo import FOOTAGE
from resight.media.video import Video
from resight.models import DETR_FILE
from resight.people.boxes import iou
from resight.people.detector import load_detector
from resight.training.detr import detr_graph

from clips import yolo


@pytest.fixture(scope="module")
def frame():
    """Frame 51 at the entrance, and its four people's boxes from the left."""
    with Video(FOOTAGE / "entrance.mp4") as video:
        pixels = next(video.frames(start=4.99)).pixels()
    rows = np.loadtxt(FOOTAGE / "entrance.txt", delimiter=",")
    boxes = rows[rows[:, 0] == 51, 2:6] - (1, 1, 0, 0)
    boxes[:, 2:] += boxes[:, :2]
    return pixels, boxes[np.argsort(boxes[:, 0] + boxes[:, 2])]


@pytest.fixture(scope="module")
def entrance(tmp_path_factory):
    with Gallery.open(tmp_path_factory.mktemp("entrance")) as gallery:
        gallery.add(FOOTAGE / "entrance.mp4")
        yield gallery


@pytest.mark.parametrize("bars", [0, 160])
def test_detr_boxes_each_person_once_even_beside_grey_bars(frame, bars):
    pixels, truth = frame
    padded = cv2.copyMakeBorder(pixels, 0, bars, 0, bars, 0, value=(116,) * 3)
    found = load_detector().in_photo(padded)
    assert len(found) == len(truth) == 4
    assert iou(found, truth).min() > 0.7


def test_the_demos_clip_is_tracked(entrance):
    files = FOOTAGE / "entrance.txt", io.StringIO(entrance.export(format="mot"))
    truth, found = (np.loadtxt(file, delimiter=",") for file in files)
    events = motmetrics.MOTAccumulator(auto_id=True)
    for number in range(1, 81):
        a, b = (side[side[:, 0] == number] for side in (truth, found))
        boxes = [np.c_[side[:, 2:4], side[:, 2:4] + side[:, 4:6]] for side in (a, b)]
        overlaps = iou(boxes[0][:, None], boxes[1])
        events.update(a[:, 1], b[:, 1], np.where(overlaps >= 0.5, 1 - overlaps, np.nan))
    assert motmetrics.metrics.create().compute(events, metrics=["idf1"]).idf1[0] > 0.9
    assert len(entrance.list()) == 4


def test_a_query_photo_may_be_a_crop_or_a_scene(entrance, frame, tmp_path):
    pixels, truth = frame
    with pytest.raises(SeveralPeopleError, match="shows 4 people") as several:
        entrance.find(pixels, explain=tmp_path / "who.png")
    assert iou(np.array(several.value.boxes, float), truth).min() > 0.7
    assert Image.open(tmp_path / "who.png").width > 1000
    (yellow,) = entrance.find(describe="yellow top", top=1)
    left, top, right, bottom = truth[0].astype(int)
    crop = pixels[top:bottom, left:right]
    enlarged = cv2.resize(pixels[top - 4 : bottom + 4, left - 6 : right + 6], None, fx=7, fy=7)
    for query, options in (
        (pixels, {"person": 1}),
        (crop, {}),
        (enlarged, {}),
        (pixels[:300, : right + 25], {}),
    ):
        assert entrance.find(query, **options)[0].sighting == yellow.sighting
    with pytest.raises(InputError, match="nobody was found"):
        entrance.find(pixels[:100])
    assert not entrance.find(pixels[:100], crops=True).found
    with pytest.raises(UsageError, match="no person 2"):
        entrance.find(crop, person=2)


# A person, a second box on them, a faint one, and a car
ROWS = np.array(
    [
        (100, 200, 40, 120, 0.9, 0),
        (102, 200, 40, 120, 0.8, 0),
        (300, 200, 40, 120, 0.2, 0),
        (500, 200, 90, 60, 0.9, 2),
    ]
)
SCORES = np.eye(80)[ROWS[:, 5].astype(int)] * ROWS[:, 4:5]
LAYOUTS = {
    "v8": np.pad(np.c_[ROWS[:, :4], SCORES], ((0, 8396), (0, 0))).T,
    "v5": np.pad(np.c_[ROWS[:, :4], np.ones(4), SCORES], ((0, 25196), (0, 0))),
    "end to end": np.pad(
        np.c_[ROWS[:, :2] - ROWS[:, 2:4] / 2, ROWS[:, :2] + ROWS[:, 2:4] / 2, ROWS[:, 4:]],
        ((0, 296), (0, 0)),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_your_own_detector(gallery, tmp_path, layout):
    model = yolo(tmp_path / "own.onnx", LAYOUTS[layout][None])
    gallery.add(np.full((704, 1280, 3), 255, np.uint8), detector=model)
    assert [sighting.box for sighting in gallery.list()] == [(158, 268, 242, 525)]  # With room


@pytest.mark.parametrize(
    ("output", "shape", "cause"),
    [
        (np.zeros((1, 512)), (1, 3, 64, 64), "no YOLO layout"),
        (LAYOUTS["v8"][None], (1, 64, 64, 3), "must take"),
    ],
)
def test_a_model_that_is_no_detector_is_refused(gallery, tmp_path, output, shape, cause):
    with pytest.raises(ModelError, match=cause):
        gallery.add(FOOTAGE / "yard.mp4", detector=yolo(tmp_path / "own.onnx", output, shape))
    assert gallery.sources() == ()


def test_the_shipped_graph_is_the_one_that_the_source_describes():
    assert onnx.load(DETR_FILE, load_external_data=False) == detr_graph()
