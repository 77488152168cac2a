"""The networks that read traits, and the kind of view, from a silhouette's row profile."""

from collections.abc import Mapping, Sequence

import numpy as np

from resight.arrays import Floats, Grey
from resight.shape.profile import row_profile
from resight.shape.traits import TRAITS

Weights = Mapping[str, Floats]

READING = np.dtype(
    [
        ("logs", "<f4", len(TRAITS)),  # Of each trait
        ("spreads", "<f4", len(TRAITS)),  # The standard deviations of those
        ("shown", "<f4"),  # The share of the person's height in view, from the crown down
        ("stranger", "?"),  # Not one upright person, with head and trunk in view
        ("side", "?"),
        ("headless", "?"),  # The top of the head is cut off
        ("sliced", "?"),  # A side of the trunk is
        ("segmented", "?"),  # The person network cut it from a crop
        ("pixels", "<u2"),  # The silhouette's height
    ]
)
FLAGS = ("stranger", "side", "headless", "sliced")
LAYERS = 4
OUTPUTS = 2 * len(TRAITS) + 1 + len(FLAGS)
WHOLE = 0.93
"""The share of the height from which a person counts as whole."""

FINE = np.isin(TRAITS, ("neck", "head_length", "head_width", "legs", "arms"))
"""The traits of the second network. The first learns from blurred profiles. That carries girths
over to real people far better, but hides the small steps in an outline that these are read from.
"""


def inputs(profiles: Floats, pixels: Floats, weights: Weights) -> Floats:
    """Standardise row profiles, and append each silhouette's size."""
    scaled = ((profiles - weights["centre"]) / weights["scale"]).reshape(len(profiles), -1)
    return np.hstack([scaled, np.log(pixels / 128, dtype=np.float32)[:, None]])


def read(covers: Sequence[Grey], weights: Weights, *, segmented: bool = False) -> "np.recarray":
    """Give a ``READING`` of each silhouette, averaged with that of its mirror image."""
    profiles = np.stack([row_profile(cover) for cover in covers])
    pixels = np.array([len(cover) for cover in covers], np.float32)
    values = inputs(np.concatenate([profiles, profiles[:, ::-1]]), np.tile(pixels, 2), weights)
    for layer in range(LAYERS):
        values = (values.clip(0) if layer else values) @ weights[f"w{layer}"] + weights[f"b{layer}"]
    coarse, fine = values.reshape(2, 2, len(covers), OUTPUTS).mean(axis=1)
    count = len(TRAITS)
    means, scales = (
        np.where(FINE, fine[:, i : i + count], coarse[:, i : i + count]) for i in (0, count)
    )
    view = (coarse + fine) / 2
    shown = view[:, 2 * count]
    return np.rec.fromarrays(
        [
            weights["mean"] + weights["spread"] * means.clip(-6, 6),
            weights["spread"] * weights["calibration"][int(segmented)] * np.exp(scales.clip(-3, 1)),
            np.where(shown < WHOLE, shown.clip(0.2), 1),
            *(view[:, -len(FLAGS) :] > 0).T,
            np.full(len(covers), segmented),
            pixels,
        ],
        READING,
    )


def pooled(readings: "np.recarray") -> "np.recarray":
    """Give one reading from one person's views, weighing the whole ones by their certainty."""
    faults = (
        readings.stranger.astype(int) + readings.headless + readings.sliced + 1 - readings.shown
    )
    usable = readings[faults <= faults.min() + 0.02]
    one, weights = usable[[usable.pixels.argmax()]], usable.spreads**-2
    one.logs[0], one.side[0] = np.average(usable.logs, axis=0, weights=weights), usable.side.all()
    # About half of a view's error is shared by the person's other views.
    one.spreads[0] = np.sqrt(0.5 / weights.sum(axis=0) + 0.5 / weights.mean(axis=0))
    return np.rec.array(one)
