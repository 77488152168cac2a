"""Standing, walking, and bending a body into a pose."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from resight.arrays import Floats
from resight.avatars.mannequin import JOINTS, mannequin

_REST_ARM, _REST_ELBOW, _REST_LEG = 41.0, 45.0, 5.5  # Degrees, as anny stands
_ARM_RADIUS = 0.03  # Metres, pressed against the side


@dataclass(frozen=True)
class Gait:
    """How a person holds themselves, in degrees.

    Attributes:
        stride: how far the thighs swing; 0 stands still.
        swing: how far the arms do.
        arms: how far the arms are held out from hanging.
        elbows: how far they are bent.
        legs: how far the legs are set apart from upright.
        feet: how far the toes turn out.
        stoop: how far the back leans forward.
        droop: how far the shoulders slope.
    """

    stride: float = 22
    swing: float = 16
    arms: float = 10
    elbows: float = 15
    legs: float = 0
    feet: float = 5
    stoop: float = 2
    droop: float = 0


def angles(gait: Gait, phase: float, least_arms: float = 0) -> Floats:
    """Give each joint's turn about x, y and z, at a share of the way through a walk cycle."""
    turns: dict[str, tuple[float, ...]] = {
        "spine03": (gait.stoop, 0, 0.2 * gait.swing * np.cos(2 * np.pi * phase))
    }
    for side, sign, lag in (("L", 1, 0), ("R", -1, 0.5)):
        # The heel strikes at 0. The knee gives a little then, and folds as the leg swings through.
        cycle = (phase + lag) % 1
        ahead = np.cos(2 * np.pi * cycle)
        bumps = np.exp(-np.square((cycle - np.array([0.15, 0.72, 0.6])) / (0.1, 0.14, 0.08)))
        knee = gait.stride * (0.7 * bumps[0] + 2.6 * bumps[1])
        turns |= {
            f"upperleg01.{side}": (
                -gait.stride * (ahead + 0.2) - 0.2 * knee,
                sign * (_REST_LEG - gait.legs),
                0,
            ),
            f"lowerleg01.{side}": (knee, 0, 0),
            f"foot.{side}": (gait.stride * (0.6 * bumps[2] - 0.3 * bumps[0]), 0, sign * gait.feet),
            f"clavicle.{side}": (0, sign * gait.droop, 0),
            f"upperarm01.{side}": (
                gait.swing * ahead,
                sign * (_REST_ARM - gait.droop - max(gait.arms, least_arms)),
                0,
            ),
        }
        # The elbow's hinge is square to the upper arm, which slopes at rest.
        slope, bend = (
            np.radians(_REST_ARM),
            _REST_ELBOW - gait.elbows + 0.4 * gait.swing * (ahead - 1),
        )
        hinge = Rotation.from_rotvec(
            bend * np.array([np.cos(slope), 0, sign * np.sin(slope)]), degrees=True
        )
        turns[f"lowerarm01.{side}"] = tuple(hinge.as_euler("yxz", degrees=True)[[1, 0, 2]])
    return np.array([turns.get(name, (0, 0, 0)) for name in JOINTS], np.float32)


def clearance(shape: Floats) -> float:
    """Give the least angle at which a body's arms hang clear of its trunk."""
    trunk = mannequin().follows("root", "spine", "upperleg") > 0.9
    x, _, z = (shape[: -len(JOINTS)][trunk] - shape[JOINTS.index("upperarm01.L") - len(JOINTS)]).T
    beside = (z < -0.18) & (z > -0.6)
    return float(np.degrees(np.arctan2(x[beside] + _ARM_RADIUS, -z[beside]).max()))


def posed(shape: Floats, turns: Floats) -> Floats:
    """Bend a shape at its joints, and return its vertices."""
    model = mannequin()
    vertices, joints = shape[: -len(JOINTS)], shape[-len(JOINTS) :]
    # Sideways first, so that a lowered arm then swings forward.
    rotations = Rotation.from_euler("yxz", turns[:, [1, 0, 2]], degrees=True).as_matrix()
    moves = np.tile(np.eye(4, dtype=np.float32), (len(JOINTS), 1, 1))
    moves[:, :3, :3] = rotations
    moves[:, :3, 3] = joints - np.einsum("jab,jb->ja", rotations, joints)
    for joint in range(1, len(JOINTS)):
        moves[joint] = moves[model.parents[joint]] @ moves[joint]
    blended = (moves[:, :3].reshape(-1, 12).T @ model.skin.T).reshape(3, 4, -1)
    return np.asarray(
        (np.einsum("abv,bv->av", blended[:, :3], vertices.T.copy()) + blended[:, 3]).T
    )
