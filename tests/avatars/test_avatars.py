import csv
import json

import cv2
import numpy as np
import pytest
from PIL import Image

from resight import InputError, UsageError
from resight.avatars import ansur
from resight.avatars.bodies import GIRTHS, random_body, vary
from resight.avatars.camera import Camera, silhouette
from resight.avatars.export import export
from resight.avatars.mannequin import JOINTS, base_shape, mannequin
from resight.avatars.poses import Gait, angles, clearance, posed
from resight.avatars.shots import paper_set, percentages, public_shots
from resight.avatars.tape import MEASURES, measure_mesh
from resight.shape.traits import TRAITS

pytest.importorskip("anny", reason="needs the train extra")


@pytest.mark.parametrize("gender", [0, 1])
@pytest.mark.parametrize("trait", TRAITS)
def test_a_control_moves_its_trait_and_leaves_the_others_nearly_alone(trait, gender):
    base = base_shape(gender=gender, age=0.8)
    for ratio in (0.94, 1.1):
        change = dict(
            zip(TRAITS, measure_mesh(vary(base, trait, ratio)) / measure_mesh(base), strict=False)
        )
        assert change.pop(trait) == pytest.approx(ratio, abs=0.002)
        # Weight and girth go together.
        for name in GIRTHS if trait == "body" else ["body"] if trait in GIRTHS else []:
            assert 0 < (change.pop(name) - 1) / (ratio - 1) < 1.2
        assert list(change.values()) == pytest.approx([1] * len(change), abs=0.002)


def test_the_tape_agrees_with_the_rendered_body():
    shape = base_shape(age=0.8)
    found = dict(zip(MEASURES, measure_mesh(shape), strict=True))
    mask = silhouette(shape[: -len(JOINTS)], Camera(elevation=0, distance=500, pixels=1000))
    rows = mask[mask.any(axis=1)] > 0
    assert rows[:40].sum(axis=1).max() / 1000 == pytest.approx(found["head_width"], rel=0.03)
    assert rows[495].sum() / 1000 == pytest.approx(found["hip_breadth"], rel=0.03)
    np.testing.assert_allclose(
        measure_mesh(2 * shape + np.float32((0, 1, 3))), list(found.values()), rtol=1e-3
    )


def test_the_population_follows_ansur_and_is_wider():
    random = np.random.default_rng(0)
    logs = np.log([measure_mesh(random_body(random)) for _ in range(200)])
    for name in ("chest", "waist", "hips", "body"):
        i = MEASURES.index(name)
        means, spreads = zip(
            *((m[i], c[i, i] ** 0.5) for m, c in map(ansur.proportions, (0, 1))), strict=True
        )
        assert logs[:, i].mean() == pytest.approx(np.mean(means), abs=0.05)
        assert 1.1 < logs[:, i].std() / np.mean(spreads) < 1.8
    assert np.corrcoef(logs.T)[TRAITS.index("waist"), TRAITS.index("body")] > 0.85


def test_ansur_is_summarised_as_log_proportions(tmp_path):
    columns = sorted({column for mix in ansur._COLUMNS.values() for column in mix})
    row = dict.fromkeys(columns, 100) | {"stature": 2000, "weightkg": 800, "place": "Qu\xe9bec"}
    for sex in ansur.SEXES:
        with (tmp_path / f"{sex}.csv").open("w", encoding="latin-1", newline="") as file:
            table = csv.DictWriter(file, row)
            table.writeheader()
            table.writerows([row | {"waistcircumference": girth} for girth in (500, 2000)])
    mean, covariance = json.loads(ansur.summarise(tmp_path))["female"]
    body, waist = MEASURES.index("body"), MEASURES.index("waist")
    assert np.exp([mean[body], mean[waist]]) == pytest.approx([10, 0.5], rel=1e-3)
    assert covariance[waist][waist] == pytest.approx(2 * np.log(2) ** 2, rel=1e-3)
    with pytest.raises(InputError, match=r"male\.csv"):
        ansur.summarise(tmp_path / "missing")


def test_in_a_walk_the_feet_take_turns_and_the_arms_swing_against_them():
    shape, left = base_shape(age=0.8), mannequin().follows
    for phase, sign in ((0, -1), (0.5, 1)):
        ahead = posed(shape, angles(Gait(), phase))[:, 1]
        foot, hand = (
            ahead[left(f"{n}.L") > 0.9].mean() - ahead[left(f"{n}.R") > 0.9].mean()
            for n in ("foot", "wrist")
        )
        assert sign * foot > 0.4
        assert sign * hand < -0.2
    assert clearance(vary(shape, "body", 1.6)) > clearance(shape) + 3


def test_a_turned_camera_sees_the_stride():
    walker = posed(base_shape(age=0.8), angles(Gait(), 0))
    front, side = (cv2.boundingRect(silhouette(walker, Camera(yaw, pixels=200))) for yaw in (0, 90))
    assert front[3] == pytest.approx(200, abs=2)
    assert side[2] > 1.3 * front[2]


def test_the_papers_set_is_table_1():
    shots = list(paper_set(0))
    assert [shot.avatar for shot in shots] == np.repeat(range(54), 4).tolist()
    assert [percentages(avatar) for avatar in (9, 11, 14)] == [
        [100] * 5,
        [300, 100, 100, 100, 100],
        [100, 100, 50, 100, 100],
    ]
    traits = np.reshape([shot.traits for shot in shots[::4]], (6, 9, 10))
    changed = (traits / traits[:, :1])[:, range(1, 9), [0, 0, 1, 1, 2, 2, 3, 4]]
    np.testing.assert_allclose(
        changed, [[1.35, 1.7, 1.12, 1.24, 0.75, 1.5, 1.25, 1.25]] * 6, atol=0.005
    )


def test_a_seed_fixes_what_is_exported(tmp_path):
    assert export(tmp_path / "out", 3, 2, 5, None) == 6
    *_, shot = public_shots(5, 2, 2)
    with (tmp_path / "out" / "traits.csv").open(newline="") as file:
        *_, row = csv.DictReader(file)
    np.testing.assert_array_equal(Image.open(tmp_path / "out" / row["file"]), shot.mask > 0)
    assert float(row["waist"]) == pytest.approx(shot.traits[TRAITS.index("waist")], rel=1e-4)
    assert not np.allclose(next(public_shots(6, 2, 1)).traits, shot.traits)
    with pytest.raises(UsageError, match="not empty"):
        export(tmp_path / "out", 3, 2, 5, None)
