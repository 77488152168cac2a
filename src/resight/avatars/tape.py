"""Measuring a body on its mesh, as a tailor would."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from resight.arrays import Flags, Floats, Indices
from resight.avatars.mannequin import JOINTS, base_shape, mannequin
from resight.shape.traits import TRAITS

MEASURES = (
    *TRAITS,
    *("chest_breadth", "waist_breadth", "hip_breadth", "neck_girth", "thigh", "calf", "biceps"),
)
"""The traits, and the further proportions that keep an avatar human."""

_DENSITY = 1020  # kg in a cubic metre
_AT = {name: index - len(JOINTS) for index, name in enumerate(JOINTS)}

Ring = tuple[Indices, Floats, Floats]
"""The edges that a plane cuts on the mean body, where it cuts them, and the plane's two axes."""


def measure_mesh(shape: Floats) -> Floats:
    """Give the ``MEASURES`` of a body at rest, relative to its height."""
    marks, rings = _landmarks()
    z = shape[: -len(JOINTS), 2]
    height, chin = z.max() - z.min(), z[marks["chin"]]
    a, b, c = shape.take(mannequin().faces.T, axis=0)
    arm = shape[[_AT["upperarm01.L"], _AT["lowerarm01.L"], _AT["wrist.L"]]]
    found = {
        "neck": chin - z[marks["notch"]],
        "body": _DENSITY * np.vdot(np.cross(a, b), c) / 6 / height**2,
        "head_length": z.max() - chin,
        "head_width": 2 * shape[marks["temple"], 0],
        "shoulders": 2 * shape[_AT["upperarm01.L"], 0],
        "legs": shape[_AT["upperleg01.L"], 2] - z.min(),
        "arms": np.linalg.norm(np.diff(arm, axis=0), axis=1).sum(),
    }
    for name, (edges, share, axes) in rings.items():
        points = (shape[edges[:, 0]] * (1 - share) + shape[edges[:, 1]] * share) @ axes
        found[name] = cv2.arcLength(cv2.convexHull(points), closed=True)
        found[f"{name.removesuffix('s')}_breadth"] = np.ptp(points[:, 0])
    return np.array([found[name] / height for name in MEASURES], np.float32)


@cache
def _landmarks() -> tuple[dict[str, int], dict[str, Ring]]:
    """Find the landmarks on the mean body. They then move with the skin of any other."""
    model, shape = mannequin(), base_shape(age=0.8)
    points = shape[: -len(JOINTS)]
    x, y, z = points.T
    level = (z - z.min()) / np.ptp(z)
    arm, head = model.follows("upperarm", "lowerarm", "wrist") > 0.3, model.follows("head") > 0.5
    middle, front = abs(x) < 0.003, y < shape[_AT["head"], 1] - 0.06

    def least(values: Floats, among: Flags) -> int:
        return int(np.where(among, values, np.inf).argmin())

    collar = shape[_AT["clavicle.L"]] * (0, 1, 1) + (0, -0.03, 0.01)
    marks = {
        "chin": least(z, head & middle & front),
        "notch": least(np.linalg.norm(points - collar, axis=1), middle),
        "temple": least(-x, head & (level > 0.96)),
    }
    edges = np.unique(np.sort(model.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)

    def ring(origin: Floats, normal: ArrayLike, among: Flags) -> Ring:
        unit = np.asarray(normal) / np.linalg.norm(np.asarray(normal))
        ends = ((points - origin) @ unit)[edges]
        cut = (ends[:, 0] * ends[:, 1] < 0) & among[edges].all(axis=1)
        across = np.cross((0, 1, 0), unit)
        axes = np.stack([across / np.linalg.norm(across), np.cross(unit, across)], axis=1)
        share = ends[cut, :1] / (ends[cut, :1] - ends[cut, 1:])
        return edges[cut], share.astype(np.float32), axes.astype(np.float32)

    def flat(share: float, among: Flags) -> Ring:
        return ring(np.array([0, 0, z.min() + share * np.ptp(z)]), (0, 0, 1), among)

    shoulder, elbow = shape[_AT["upperarm01.L"]], shape[_AT["lowerarm01.L"]]
    return marks, {
        "chest": flat(0.725, ~arm),
        "waist": flat(0.605, ~arm),
        "hips": flat(0.505, ~arm),
        "thigh": flat(0.44, ~arm & (x > 0)),
        "calf": flat(0.2, x > 0),
        "neck_girth": ring(points[marks["chin"]] - (0, 0, 0.03), (0, -0.3, 1), abs(x) < 0.075),
        "biceps": ring(0.4 * shoulder + 0.6 * elbow, elbow - shoulder, arm & (x > 0)),
    }
