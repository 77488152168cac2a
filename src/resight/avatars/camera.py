"""Rendering a silhouette, with no GPU and no display."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from resight.arrays import Floats, Grey, Indices
from resight.avatars.mannequin import mannequin
from resight.avatars.outfits import Drape
from resight.salience.simd import kernel


@dataclass(frozen=True)
class Camera:
    """A pinhole camera that looks at a person. Angles are in degrees.

    Attributes:
        yaw: round the person: 0 sees the front, and 90 a side.
        elevation: how far above the person's middle it stands.
        tilt: how much further down it aims than at that middle.
        roll: its turn about its own axis.
        distance: in metres.
        pixels: how tall the person comes out.
    """

    yaw: float = 0
    elevation: float = 15
    tilt: float = 0
    roll: float = 0
    distance: float = 6
    pixels: int = 256


def silhouette(vertices: Floats, camera: Camera, drapes: Sequence[Drape] = ()) -> Grey:
    """Draw a posed body as 255 on 0, with a margin."""
    orbit = Rotation.from_euler("zx", (camera.yaw, camera.elevation), degrees=True)
    aim = Rotation.from_euler("xy", (camera.tilt, camera.roll), degrees=True)
    groups = [vertices, *(vertices[anchors] + offsets for anchors, offsets in drapes)]
    planes = np.ascontiguousarray(np.vstack(groups).T)
    middle = (planes.min(axis=1) + planes.max(axis=1)) / 2
    shift = aim.apply((0, camera.distance, 0) - orbit.apply(middle))
    right, depth, up = ((aim * orbit).as_matrix() @ planes + shift[:, None]).astype(np.float32)
    x, y = right / depth, -up / depth
    scale, margin = camera.pixels / np.ptp(y), 2 + 0.04 * camera.pixels
    x, y = ((values - values.min()) * scale + np.float32(margin) for values in (x, y))
    mask = np.zeros((int(y.max() + margin), int(x.max() + margin)), np.uint8)
    _fill(x, y, mannequin().faces, mask)
    ends = np.cumsum([len(group) for group in groups])
    for points in np.split(np.stack([x, y], axis=1), ends)[1:-1]:
        cv2.fillConvexPoly(mask, cv2.convexHull((points * 16).astype(np.int32)), 255, shift=4)
    return mask


@kernel
def _fill(x: Floats, y: Floats, faces: Indices, mask: Grey) -> None:
    """Set the pixels whose centres lie in a triangle. Those that face away add nothing."""
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, bx, by, cx, cy = x[a], y[a], x[b], y[b], x[c], y[c]
        if (bx - ax) * (cy - ay) >= (by - ay) * (cx - ax):
            continue
        for row in range(int(min(ay, by, cy)) + 1, int(max(ay, by, cy)) + 1):
            for column in range(int(min(ax, bx, cx)) + 1, int(max(ax, bx, cx)) + 1):
                if (
                    (bx - ax) * (row - ay) <= (by - ay) * (column - ax)
                    and (cx - bx) * (row - by) <= (cy - by) * (column - bx)
                    and (ax - cx) * (row - cy) <= (ay - cy) * (column - cx)
                ):
                    mask[row, column] = 255
