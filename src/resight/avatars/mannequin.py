"""anny's body model, reduced to plain arrays: base bodies, controls and a small skeleton.

Lengths are in metres. z is up, the body faces -y, and its left is +x.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resight.arrays import Floats, Indices

_LIMBS = ("upperleg01", "lowerleg01", "foot", "clavicle", "upperarm01", "lowerarm01", "wrist")
JOINTS = ("root", "spine03", "neck01", "head", *(f"{n}.{side}" for side in "LR" for n in _LIMBS))
"""The bones that move, parents first. Every other bone follows the nearest of these above it."""

# Each control is a mix of anny's local changes. "*-" stands for both "l-" and "r-".
CONTROLS: dict[str, dict[str, float]] = {
    "neck": {"measure-neck-height": 1, "neck-scale-vert": 1},
    "chest": {"measure-bust-circ": 1, "torso-muscle-dorsi": 0.5, "measure-underbust-circ": 0.4},
    "body": {
        "weight": 1,
        "torso-scale-horiz": 0.15,
        "measure-waist-circ": 0.5,
        "measure-neck-circ": 0.3,
        "*-upperarm-fat": 0.3,
        "*-upperleg-fat": 0.3,
    },
    "head_length": {"head-scale-vert": 1},
    "head_width": {"head-scale-horiz": 1},
    "shoulders": {"measure-shoulder-dist": 1},
    "waist": {"measure-waist-circ": 1},
    "hips": {"measure-hips-circ": 1},
    "legs": {"measure-upperleg-height": 1, "measure-lowerleg-height": 1},
    "arms": {"measure-upperarm-length": 1, "measure-lowerarm-length": 1},
    **{
        name: {name: 1}
        for name in (
            *("torso-scale-horiz", "torso-scale-depth", "torso-scale-vert", "torso-vshape"),
            *("hip-scale-horiz", "hip-scale-depth", "buttocks-volume", "stomach-pregnant"),
            *("measure-neck-circ", "measure-upperarm-circ", "measure-thigh-circ"),
            *("measure-calf-circ", "measure-knee-circ", "measure-ankle-circ", "*-lowerarm-fat"),
            *("measure-napetowaist-dist", "measure-waisttohip-dist", "*-leg-valgus"),
            *("*-upperarm-shoulder-muscle", "*-hand-scale", "*-foot-scale", "head-scale-depth"),
        )
    },
}
"""The first ten move the traits of the same name. The others make bodies differ in other ways."""


@dataclass(frozen=True)
class Mannequin:
    """The model. A *shape* is its vertices followed by its joints, as points x 3.

    Attributes:
        faces: triangles x 3.
        parents: each joint's parent; the root is its own.
        skin: vertices x joints: how much each vertex follows each joint.
        changes: 2 x controls x points x 3: what one unit of a control adds, upward and downward.
    """

    faces: Indices
    parents: Indices
    skin: Floats
    changes: Floats

    def shaped(self, base: Floats, amounts: NDArray[np.float64]) -> Floats:
        """Apply an amount of each control to a shape."""
        both = np.concatenate([amounts, -amounts]).clip(0).astype(np.float32)
        return np.asarray(base + (both @ self.changes.reshape(len(both), -1)).reshape(-1, 3))

    def follows(self, *joints: str) -> Floats:
        """Give how much each vertex follows the joints whose names begin so."""
        return np.asarray(self.skin @ np.array([name.startswith(joints) for name in JOINTS]))


@cache
def _anny() -> Any:
    import anny
    import torch

    return anny.Anny(local_changes="default", skinning_method="lbs").to(dtype=torch.float32)


def base_shape(local: dict[str, float] | None = None, **phenotype: float) -> Floats:
    """Give anny's body at rest. Its phenotypes run from 0 to 1, and gender 0 is male."""
    model = _anny()
    made = model(phenotype_kwargs=phenotype, local_changes_kwargs=local)
    joints = made["rest_bone_heads"][0, [model.bone_labels.index(name) for name in JOINTS]]
    return np.vstack([made["rest_vertices"][0].numpy(), joints.numpy()])


@cache
def mannequin() -> Mannequin:
    """Load the model. The first call on a machine takes minutes, while anny fills its cache."""
    model = _anny()
    owners: list[int] = []
    for name, parent in zip(model.bone_labels, model.bone_parents, strict=True):
        owners.append(JOINTS.index(name) if name in JOINTS else owners[parent])
    parents = [owners[max(model.bone_parents[model.bone_labels.index(n)], 0)] for n in JOINTS]
    owned = np.eye(len(JOINTS), dtype=np.float32)[owners][model.vertex_bone_indices.numpy()]
    skin = np.einsum("vb,vbj->vj", model.vertex_bone_weights.numpy(), owned)

    def change(mix: dict[str, float], sign: int) -> Floats:
        local = {
            f"{name.replace('*', side)}-incr": sign * float(amount)
            for name, amount in mix.items()
            for side in "lr"
            if name != "weight"
        }
        return base_shape(local, age=0.8, weight=0.5 + sign * mix.get("weight", 0) / 2)

    changes = np.array([[change(mix, sign) for mix in CONTROLS.values()] for sign in (1, -1)])
    return Mannequin(model.faces.numpy(), np.array(parents), skin, changes - change({}, 1))
