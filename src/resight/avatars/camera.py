"""Rendering a silhouette or a surface, with no GPU and no display."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from resight.arrays import Flags, Floats, Grey, Indices
from resight.avatars.mannequin import mannequin
from resight.avatars.outfits import Drape, pattern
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


@dataclass(frozen=True)
class Surface:
    """What a camera sees of a person, before it is painted and lit.

    Attributes:
        mask: the pixels that they cover. The other arrays have an entry for each of these.
        places: 3 x pixels: x, y and level on the mean body.
        normals: 3 x pixels: rightward, away from the camera, and upward.
        zones: each one's ``Zone``.
        hollows: how far each lies behind those around it, in metres.
    """

    mask: Flags
    places: Floats
    normals: Floats
    zones: Grey
    hollows: Floats


def silhouette(vertices: Floats, camera: Camera, drapes: Sequence[Drape] = ()) -> Grey:
    """Draw a posed body as 255 on 0, with a margin."""
    groups = _hung(vertices, drapes)
    _, x, y, size = _project(groups, camera)
    seen = np.full(size, -1, np.int64)
    _fill(x, y, np.zeros_like(x), mannequin().faces, seen)
    mask = 255 * (seen >= 0).view(np.uint8)
    ends = np.cumsum([len(group) for group in groups])
    for points in np.split(np.stack([x, y], axis=1), ends)[1:-1]:
        cv2.fillConvexPoly(mask, cv2.convexHull((points * 16).astype(np.int32)), 255, shift=4)
    return mask


def surface(vertices: Floats, camera: Camera, drapes: Sequence[Drape]) -> Surface:
    """Find the nearest surface of a posed and dressed body at each pixel."""
    groups, body = _hung(vertices, drapes), pattern()
    points, x, y, size = _project(groups, camera)
    faces, zones = [mannequin().faces], [body.zones.argmax(axis=0)]
    for group, drape in zip(groups[1:], drapes, strict=True):
        faces.append(_hull(group) + sum(map(len, zones)))
        zones.append(np.full(len(group), drape.zone))
    seen, triangles = np.full(size, -1, np.int64), np.vstack(faces)
    _fill(x, y, points[1], triangles, seen)
    mask = seen >= 0
    corners = triangles[seen[mask]].T
    rows, columns = np.nonzero(mask)
    dx, dy = x[corners] - columns, y[corners] - rows
    shares = dx[[1, 2, 0]] * dy[[2, 0, 1]] - dx[[2, 0, 1]] * dy[[1, 2, 0]]
    shares = (shares / shares.sum(axis=0)).astype(np.float32)
    rest = np.vstack(_hung(body.points, drapes)).T
    rest[2] = (rest[2] - body.points[:, 2].min()) / np.ptp(body.points[:, 2])
    a, b, c = points[:, corners].swapaxes(0, 1)
    normals = np.cross(b - a, c - a, axis=0)
    # Blurred, the normals hide the facets, and the depths show where light cannot reach.
    planes = np.zeros((*size, 4), np.float32)
    planes[mask] = np.vstack([normals / np.linalg.norm(normals, axis=0).clip(1e-12), a[1]]).T
    cover = cv2.blur(mask.astype(np.float32), (5, 5))[mask]
    smooth = np.asarray(cv2.blur(planes, (5, 5))[mask].T / cover, np.float32)
    return Surface(
        mask,
        (rest[:, corners] * shares).sum(axis=1),
        smooth[:3],
        np.concatenate(zones)[corners[0]].astype(np.uint8),
        a[1] - smooth[3],
    )


def _hung(vertices: Floats, drapes: Sequence[Drape]) -> list[Floats]:
    return [vertices, *(vertices[drape.anchors] + drape.offsets for drape in drapes)]


def _hull(points: Floats) -> Indices:
    """Give the triangles around some points, each wound so that it faces outward."""
    hull = ConvexHull(points)
    a, b, c = points[hull.simplices.T]
    inward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1, keepdims=True) < 0
    return np.asarray(np.where(inward, hull.simplices[:, ::-1], hull.simplices))


def _project(
    groups: list[Floats], camera: Camera
) -> tuple[Floats, Floats, Floats, tuple[int, int]]:
    """Give the points as the camera has them, their columns and rows, and the picture's size."""
    orbit = Rotation.from_euler("zx", (camera.yaw, camera.elevation), degrees=True)
    aim = Rotation.from_euler("xy", (camera.tilt, camera.roll), degrees=True)
    planes = np.ascontiguousarray(np.vstack(groups).T)
    middle = (planes.min(axis=1) + planes.max(axis=1)) / 2
    shift = aim.apply((0, camera.distance, 0) - orbit.apply(middle))
    right, depth, up = points = ((aim * orbit).as_matrix() @ planes + shift[:, None]).astype(
        np.float32
    )
    x, y = right / depth, -up / depth
    scale, margin = camera.pixels / np.ptp(y), 2 + 0.04 * camera.pixels
    x, y = ((values - values.min()) * scale + np.float32(margin) for values in (x, y))
    return points, x, y, (int(y.max() + margin), int(x.max() + margin))


@kernel
def _fill(x: Floats, y: Floats, depth: Floats, faces: Indices, seen: Indices) -> None:
    """Note the nearest triangle over each pixel's centre. Those that face away add nothing."""
    nearest = np.full(seen.shape, np.inf, np.float32)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, bx, by, cx, cy = x[a], y[a], x[b], y[b], x[c], y[c]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if area >= 0:
            continue
        for row in range(int(min(ay, by, cy)) + 1, int(max(ay, by, cy)) + 1):
            for column in range(int(min(ax, bx, cx)) + 1, int(max(ax, bx, cx)) + 1):
                of_c = (bx - ax) * (row - ay) - (by - ay) * (column - ax)
                of_a = (cx - bx) * (row - by) - (cy - by) * (column - bx)
                of_b = (ax - cx) * (row - cy) - (ay - cy) * (column - cx)
                if max(of_a, of_b, of_c) <= 0:
                    here = (of_a * depth[a] + of_b * depth[b] + of_c * depth[c]) / area
                    if here < nearest[row, column]:
                        nearest[row, column], seen[row, column] = here, face
