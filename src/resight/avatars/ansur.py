"""The proportions of real adults, from ANSUR II (US Army Natick Soldier RD&E Center, 2012)."""

import csv
import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from resight.avatars.tape import MEASURES
from resight.errors import InputError

SEXES = ("male", "female")
SUMMARY = Path(__file__).with_name("ansur2.json")

# ANSUR II has no length from crown to chin. The ear's notch is a fifth of the way down the face.
_HEAD = {"tragiontopofhead": 1, "mentonsellionlength": 0.8}
_COLUMNS: dict[str, dict[str, float]] = {
    "neck": {"stature": 1, "suprasternaleheight": -1, **{k: -v for k, v in _HEAD.items()}},
    "chest": {"chestcircumference": 1},
    "body": {"weightkg": 1e8},  # Tenths of a kilogram, over millimetres cubed
    "head_length": _HEAD,
    "head_width": {"headbreadth": 1},
    "shoulders": {"biacromialbreadth": 1},
    "waist": {"waistcircumference": 1},
    "hips": {"buttockcircumference": 1},
    "legs": {"trochanterionheight": 1},
    "arms": {"acromionradialelength": 1, "radialestylionlength": 1},
    "chest_breadth": {"chestbreadth": 1},
    "waist_breadth": {"waistbreadth": 1},
    "hip_breadth": {"hipbreadth": 1},
    "neck_girth": {"neckcircumference": 1},
    "thigh": {"thighcircumference": 1},
    "calf": {"calfcircumference": 1},
    "biceps": {"bicepscircumferenceflexed": 0.93},  # Relaxed
}


def summarise(folder: Path) -> str:
    """Give each sex's mean and covariance of log proportions, from ``male.csv`` and its pair."""
    summary = {}
    for sex in SEXES:
        path = folder / f"{sex}.csv"
        try:
            with path.open(encoding="latin-1", newline="") as file:
                logs = np.log([_proportions(row) for row in csv.DictReader(file)])
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: cannot read it as ANSUR II: {error}") from error
        summary[sex] = [logs.mean(axis=0).round(4).tolist(), np.cov(logs.T).round(6).tolist()]
    return json.dumps(summary) + "\n"


@cache
def proportions(sex: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Give the shipped mean and covariance of the logarithms of the ``MEASURES``."""
    mean, covariance = json.loads(SUMMARY.read_bytes())[SEXES[sex]]
    return np.array(mean), np.array(covariance)


def _proportions(row: dict[str, str]) -> list[float]:
    return [
        sum(weight * float(row[column]) for column, weight in _COLUMNS[name].items())
        / float(row["stature"]) ** (3 if name == "body" else 1)
        for name in MEASURES
    ]
