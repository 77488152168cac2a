"""The person network on real pictures: silhouettes, probabilities, traits, colours and speed.

python benchmarks/network.py [silhouettes] [probabilities] [traits] [colours] [speed]
"""

import json
import os
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.stats import spearmanr

import resight
from resight.evaluation.layouts import read_data_set
from resight.evaluation.metrics import calibration_error
from resight.parallel import CORES
from resight.shape.traits import TRAITS

from timing import DATA, MARKET, VIPER, command, pictures, race, seconds

PENN_FUDAN = Path(os.environ.get("RESIGHT_PENN_FUDAN", DATA / "PennFudanPed"))
LABELS = Path(__file__).with_name("colour_labels.json")


def silhouettes():
    """People at least 150 pixels tall, in boxes grown by 8% on each side."""
    crops, truths = [], []
    for file in sorted((PENN_FUDAN / "PNGImages").glob("*.png")):
        photo = np.asarray(Image.open(file).convert("RGB"))
        people = np.asarray(Image.open(PENN_FUDAN / "PedMasks" / f"{file.stem}_mask.png"))
        for mask in (people == number for number in np.unique(people)[1:]):
            x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
            if height >= 150:
                spans = ((y, height), (x, width))
                box = tuple(
                    slice(max(round(a - 0.08 * n), 0), round(a + 1.08 * n)) for a, n in spans
                )
                crops.append(photo[box])
                truths.append(mask[box])
    with tempfile.TemporaryDirectory() as folder:
        resight.measure(crops, save_masks=folder)
        found = [np.asarray(Image.open(f"{folder}/{i}.png")) > 0 for i in range(len(crops))]
    ious = [(a & b).sum() / (a | b).sum() for a, b in zip(found, truths, strict=True)]
    print(f"Penn-Fudan: mean IoU {np.mean(ious):.3f} over {len(ious)} people")


def two_cameras(name):
    """Give one file of each person on each of the two cameras that have the most in common."""
    if name == "pku-reid":
        files = [(*path.stem.split("_")[:2], path) for path in sorted((DATA / name).glob("*.png"))]
    else:
        samples = read_data_set(MARKET if name == "market-1501" else DATA / name).samples
        files = [(s.person, s.camera, s.path) for s in samples if s.person]
    cameras = {}
    for index in np.random.default_rng(0).permutation(len(files)):
        person, camera, path = files[index]
        cameras.setdefault(camera, {})[person] = path
    first, second = max(
        combinations((cameras[camera] for camera in sorted(cameras)), 2),
        key=lambda pair: len(pair[0].keys() & pair[1].keys()),
    )
    return [(first[person], second[person]) for person in first if person in second]


def probabilities():
    """Share up to 600 people among one-camera galleries, and seek them with another's photos.

    Each gallery is searched for its own people, and for the next one's, who are absent.
    """
    for name in ("market-1501", "cuhk03-part", "viper", "pku-reid"):
        pairs = two_cameras(name)[:600]
        size, present, absent = min(200, len(pairs) // 2), [], []
        groups = [pairs[first : first + size] for first in range(0, len(pairs), size)]
        for own, others in zip(groups, groups[1:] + groups[:1], strict=True):
            with tempfile.TemporaryDirectory() as folder, resight.Gallery.open(folder) as gallery:
                gallery.add([stored for stored, _ in own], crops=True, camera="first")
                for rows, sought in ((present, own), (absent, others)):
                    for stored, photo in sought:
                        first = (results := gallery.find(photo, top=1))[0]
                        rows.append((first.probability, first.source == stored, results.found))
        present, absent = np.array(present, float), np.array(absent, float)
        errors = [
            calibration_error(np.vstack([present, absent[: round(len(absent) * share)]]))
            for share in (0, 2 / 3, 1)
        ]
        print(
            f"{name}, {len(groups)} galleries of {size}: calibration error {errors[0]:.3f} when "
            f"all are present, {errors[1]:.3f} when six in ten are, {errors[2]:.3f} when half "
            f"are; found for {absent[:, 2].mean():.0%} of the absent, and rightly for "
            f"{present[:, 1:].all(axis=1).mean():.0%} of the present",
            flush=True,
        )


def traits():
    """Compare each trait between PKU-Reid's two cameras, at the same facing."""
    measured = resight.measure(DATA / "pku-reid")
    print("\n| Trait | Measurable | Spearman, a crop | Mean of 8 | Gap / uncertainty |")
    for trait in TRAITS:
        found = [(p.traits[trait].value, p.traits[trait].uncertainty) for p in measured]
        values, spreads = np.array(found, float).reshape(-1, 2, 8, 2).T  # facing, camera, person
        logs, spreads = np.log(values), spreads / values
        both = ~np.isnan(logs).any(axis=1)
        line = f"| `{trait}` | {np.mean(~np.isnan(logs)):.0%} |"
        if both.sum() > 30:
            first, second = logs.swapaxes(0, 1)
            pooled = np.ma.masked_invalid(logs).mean(axis=0).filled(np.nan)
            gaps = np.concatenate(
                [
                    (first[a] - second[b]) / np.hypot(spreads[a, 0], spreads[b, 1])
                    for a, b in combinations(range(8), 2)
                ]
            )
            line += (
                f" {spearmanr(first[both], second[both]).statistic:.2f} |"
                f" {spearmanr(*pooled, nan_policy='omit').statistic:.2f} |"
                f" {np.sqrt(np.nanmean(gaps**2)):.2f} |"
            )
        print(line)


def colours():
    """Score each term's first ten on the CUHK03 part, by model-made labels.

    A picture that has no label for the term counts as wrong. The sheet shows what was scored.
    """
    labels, shares, sheet = json.loads(LABELS.read_bytes()), [], []
    with tempfile.TemporaryDirectory() as folder, resight.Gallery.open(folder) as gallery:
        for camera, files in enumerate(zip(*two_cameras("cuhk03-part"), strict=True)):
            gallery.add(files, crops=True, camera=str(camera))
        for term, right in labels.items():
            found = gallery.find(describe=term)
            shares.append(np.mean([match.source.stem in right for match in found]))
            sheet.append(np.hstack([gallery.crop(match.sighting) for match in found]))
            print(
                f"{term}: {shares[-1]:.0%}",
                *(m.source.stem for m in found if m.source.stem not in right),
            )
    Image.fromarray(np.vstack(sheet)).save(
        path := Path(tempfile.gettempdir(), "resight-colours.png")
    )
    print(f"Precision of the first ten: {np.mean(shares):.0%}. See {path}")


def speed():
    import torch
    from transformers import AutoModel

    torch.set_num_threads(CORES)
    peer, crops = AutoModel.from_pretrained("facebook/dinov2-small"), pictures(VIPER / "cam_a", 160)

    @torch.inference_mode()
    def dino():
        for first in range(0, len(crops), 16):
            batch = np.stack([cv2.resize(crop, (112, 224)) for crop in crops[first : first + 16]])
            peer(torch.from_numpy(batch).permute(0, 3, 1, 2) / 255)

    def add():
        with tempfile.TemporaryDirectory() as folder, resight.Gallery.open(folder) as gallery:
            gallery.add(crops, crops=True)

    theirs, *ours = race(dino, add, lambda: resight.embed(crops), rounds=2)
    print(f"DINOv2-small in transformers: {len(crops) / theirs:.1f} crops a second")
    for name, took in zip(("add", "embed"), ours, strict=True):
        print(f"  {name}: {len(crops) / took:.1f} a second, {theirs / took:.2f}x")

    photo, words = min((VIPER / "cam_b").iterdir()), "red top, slim"
    with tempfile.TemporaryDirectory() as folder, resight.Gallery.open(folder) as gallery:
        took, peak = command("add", VIPER / "cam_a", "--crops", "--gallery", folder)
        ratio = 632 / took * theirs / len(crops)
        print(f"  add command: {632 / took:.1f} a second, {ratio:.2f}x, {peak:.0f} MB")
        print(f"  {gallery.stats().bytes / 632e3:.0f} KB a sighting")
        for line, call in (
            ([photo], lambda: gallery.find(photo)),
            (["--describe", words], lambda: gallery.find(describe=words)),
        ):
            took, peak = min(command("find", *line, "--gallery", folder) for _ in range(2))
            first, (again,) = seconds(call), race(call, rounds=3)
            print(f"  find {line[-1]}: {took:.1f} s, {peak:.0f} MB")
            print(f"    library: {first:.2f} s, then {again * 1e3:.0f} ms")


if __name__ == "__main__":
    for job in (silhouettes, probabilities, traits, colours, speed):
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            job()
