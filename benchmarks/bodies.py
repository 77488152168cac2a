"""How well traits agree with real people's measurements (BodyM), and how quickly they come.

python benchmarks/bodies.py
"""

import csv
import tempfile
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import spearmanr
from sklearn.svm import SVR

import resight
from resight.shape.traits import TRAITS

from timing import DATA, command, race

COLUMNS = {
    "chest": "chest",
    "waist": "waist",
    "body": "weight_kg",
    "hips": "hip",
    "shoulders": "shoulder-breadth",
    "legs": "leg-length",
    "arms": "arm-length",
}


def people(part, view="mask"):
    """Give the silhouettes' files, and each trait's true values."""
    if part == "both":
        (first, a), (second, b) = people("train", view), people("testA", view)
        return first + second, {trait: np.append(a[trait], b[trait]) for trait in COLUMNS}

    def rows(name):
        with (DATA / "bodym" / part / f"{name}.csv").open(newline="") as file:
            return list(csv.DictReader(file))

    facts = {row["subject_id"]: row for row in rows("measurements")}
    for row in rows("hwg_metadata"):
        facts[row["subject_id"]] |= row
    photos = rows("subject_to_photo_map")

    def column(name):
        return np.array([float(facts[photo["subject_id"]][name]) for photo in photos])

    heights = {"body": (column("height_cm") / 100) ** 3}
    truth = {t: column(name) / heights.get(t, column("height")) for t, name in COLUMNS.items()}
    return [DATA / "bodym" / part / view / f"{photo['photo_id']}.png" for photo in photos], truth


def accuracy(part, view, regressor):
    files, truth = people(part, view)
    measured = resight.measure(files, masks=True, regressor=regressor)
    print(f"\n{part}/{view}, {regressor}: {len(measured)} of {len(files)} silhouettes")
    for trait, true in truth.items():
        found = [person.traits[trait] for person in measured]
        values, spreads = np.array([(t.value, t.uncertainty) for t in found], float).T
        known = ~np.isnan(values)
        line = f"  {trait:10} measurable {known.mean():6.1%}"
        if known.mean() > 0.5:
            errors = np.log(values / true)[known]
            line += (
                f"  Spearman {spearmanr(values[known], true[known]).statistic:.3f}"
                f"  bias {errors.mean():+6.1%}"
                f"  scatter / uncertainty {np.std(errors * (values / spreads)[known]):.2f}"
            )
        print(line)


def large_waists(part):
    files, truth = people(part)
    top = {
        f.name
        for f, w in zip(files, truth["waist"], strict=True)
        if w > np.quantile(truth["waist"], 0.75)
    }
    with tempfile.TemporaryDirectory() as folder, resight.Gallery.open(folder) as gallery:
        gallery.add(files, masks=True)
        fits = [m for m in gallery.find(describe="large waist", top=len(files)) if m.fit == "fit"]
    share = np.mean([match.source.name in top for match in fits])
    print(f'{part}: {share:.1%} of the {len(fits)} who fit "large waist" are in the top quarter')


def plain_context(mask):
    """The paper's descriptor, as one would first write it in vectorised NumPy."""
    x, y, width, height = cv2.boundingRect(mask)
    torso = mask[y : y + int(0.3 * height), x : x + width]
    loop = max(cv2.findContours(torso, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0]
    cut = np.flatnonzero(loop[:, 1] == loop[:, 1].max())
    path = np.vstack([loop[cut[-1] :], loop[: cut[0] + 1]])
    points = path[np.linspace(0, len(path) - 1, 40).astype(int)]
    steps = points[None] - points[:, None]
    distances = np.hypot(steps[..., 0], steps[..., 1])
    rings = np.searchsorted(np.geomspace(1 / 8, 2, 5), distances / distances.mean())
    sectors = (np.arctan2(steps[..., 1], steps[..., 0]) % (2 * np.pi) * 6 / np.pi).astype(int) % 12
    kept = (distances > 0) & (rings < 5)
    return np.bincount((np.arange(40)[:, None] * 60 + rings * 12 + sectors)[kept], minlength=2400)


def speed():
    files, truth = people("train")
    masks = [cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files]
    contexts = np.array([plain_context(mask) for mask in masks], float)
    # Only their cost matters, so some traits stand in for those that BodyM lacks.
    targets = [*truth.values(), *truth.values()][: len(TRAITS)]
    models = [SVR().fit(contexts, (y - y.mean()) / y.std()) for y in targets]

    def plain(masks):
        contexts = np.array([plain_context(mask) for mask in masks], float)
        return [model.predict(contexts) for model in models]

    print(
        f"\nAgainst NumPy and ten SVRs of {np.mean([len(m.support_) for m in models]):.0f} vectors"
    )
    small = [cv2.resize(mask, (120, 160), interpolation=cv2.INTER_NEAREST) for mask in masks[:300]]
    for name, given in (("one", masks[:1]), ("720 x 960", masks[:300]), ("120 x 160", small)):
        peer, ours, svr = race(
            lambda given=given: plain(given),
            lambda given=given: resight.measure(given, masks=True),
            lambda given=given: resight.measure(given, masks=True, regressor="svr"),
            rounds=3 if len(given) > 1 else 30,
        ) / len(given)
        print(
            f"  {name:10} {ours * 1e3:.2f} ms a mask, {peer / ours:.1f}x; by SVR {peer / svr:.1f}x"
        )
    (peer,) = race(lambda: plain([cv2.imread(str(file), 0) for file in files]), rounds=1)
    took, peak = command("measure", files[0].parent, "--masks", "--json")
    print(f"  measure, {len(files)} files: {took:.1f} s, {peak:.0f} MB, {peer / took:.1f}x")
    print(
        "  measure, one file: {:.2f} s, {:.0f} MB".format(*command("measure", files[0], "--masks"))
    )

    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder, resight.Gallery.open(folder) as gallery:
            took, _ = command("add", files[0].parent, "--masks", "--gallery", folder)
            for copy in range(1, copies):
                gallery.add([cv2.resize(m, (300 + 4 * copy, 400)) for m in masks], masks=True)
            stats = gallery.stats()
            print(
                f"{stats.sightings:,} sightings, {stats.bytes / stats.sightings / 1e3:.1f} KB "
                f"each; adding {len(files):,} took {took:.1f} s"
            )
            searches = {
                ("--describe", "stocky, short neck"): {"describe": "stocky, short neck"},
                ("--like", 1, "--method", "shape"): {"like": 1, "method": "shape"},
            }
            for options, keywords in searches.items():
                took, peak = command("find", *options, "--gallery", Path(folder))
                (warm,) = race(lambda keywords=keywords: gallery.find(**keywords), rounds=3)
                print(
                    f"  find {options[-2]}: {took:.2f} s, {peak:.0f} MB; warm {warm * 1e3:.0f} ms"
                )


if __name__ == "__main__":
    for part in ("both", "train", "testA"):
        accuracy(part, "mask", "network")
        large_waists(part)
    accuracy("train", "mask_left", "network")
    accuracy("train", "mask", "svr")
    speed()
