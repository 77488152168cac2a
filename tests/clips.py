"""Small videos for the tests, and a quick detector for them."""

from fractions import Fraction

import av
import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH, HEIGHT = 320, 240


def film(path, pictures, rate=10, codec="libx264", times=None, prepare=None, form=None, **options):
    """Encode pictures, evenly or at these times in milliseconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    flags = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(path, "w", form, container_options=flags) as file:
        stream = file.add_stream(codec, Fraction(rate), options)
        context = stream.codec_context
        context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for i, picture in enumerate(pictures):
            if not i:
                context.height, context.width, _ = picture.shape
                if times is not None:
                    context.time_base = stream.time_base = Fraction(1, 1000)
                if prepare:
                    prepare(file, stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = i if times is None else times[i]
            frame.time_base = context.time_base
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def yard(width=WIDTH, height=HEIGHT):
    """An empty scene, in greys."""
    blotches = np.random.default_rng(0).uniform(90, 170, (height // 12, width // 12))
    return cv2.resize(blotches, (width, height))[..., None].repeat(3, axis=2).astype(np.uint8)


TOPS = {"red": (220, 30, 30), "green": (30, 200, 40), "blue": (40, 60, 230)}


def stand(scene, top, x, y=130, tall=80):
    """Draw a figure, by its middle. It has colour all over, which is all that `Spotter` needs."""
    left, right = round(x - tall / 6), round(x + tall / 6)
    for (first, last), shade in (((-0.5, -0.35), 0.6), ((-0.35, 0.05), 1), ((0.05, 0.5), 0.45)):
        corners = (left, round(y + first * tall)), (right - 1, round(y + last * tall) - 1)
        cv2.rectangle(scene, *corners, np.multiply(TOPS[top], shade).tolist(), -1)
    return scene


def walking(seconds, *walks, rate=10, scene=None):
    """Yield frames. A walk is a top, and a function from the time to `stand`'s place, or None."""
    empty = yard() if scene is None else scene
    for frame in range(round(seconds * rate)):
        picture = empty.copy()
        for top, where in walks:
            if place := where(frame / rate):
                stand(picture, top, *place)
        yield picture


class Spotter:
    """A detector's network for those figures: it boxes each patch of strong colour."""

    def __init__(self):
        self.calls, self.score = 0, 0.999

    def __call__(self, picture):
        self.calls += 1
        rows, planes = [], cv2.split(picture)
        for i, plane in enumerate(planes):
            strong = cv2.subtract(plane, cv2.max(planes[i - 1], planes[i - 2])) > 35
            for left, top, width, height, area in cv2.connectedComponentsWithStats(
                strong.view("u1")
            )[2][1:]:
                if height > 20 and area > 150:
                    rows.append((left + width / 2, top + height / 2, width, height, self.score))
        return np.array(rows, np.float32).reshape(-1, 5)


def yolo(path, output, shape=(1, 3, 640, 640)):
    """A model that gives this output, times the picture's greatest value."""
    nodes = [
        helper.make_node("ReduceMax", ["x"], ["most"], keepdims=0),
        helper.make_node("Mul", ["most", "fixed"], ["y"]),
    ]
    given, made = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, size)]
        for name, size in (("x", shape), ("y", None))
    )
    fixed = numpy_helper.from_array(np.asarray(output, np.float32), "fixed")
    graph = helper.make_graph(nodes, "yolo", given, made, [fixed])
    onnx.save(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return path
