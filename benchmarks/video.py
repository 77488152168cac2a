"""Tracking real clips with the `add` command: accuracy, speed and memory.

python benchmarks/video.py [clips] [variants] [empty] [long]
"""

import io
import sys
import tempfile
from itertools import islice
from pathlib import Path

import av
import cv2
import motmetrics
import numpy as np
from scipy.ndimage import gaussian_filter1d

from resight import Gallery
from resight.media.writing import write_video
from resight.models.backbones import DETR
from resight.parallel import CORES
from resight.people.boxes import iou

from timing import DATA, command, race, seconds

CLIPS = {
    "PETS 2009": (DATA / "pets09" / "S2L1-view1.avi", DATA / "pets09" / "gt.txt"),
    **{
        name: (DATA / "mot" / f"{name}.mp4", DATA / "mot" / f"{name}.txt")
        for name in ("TUD-Stadtmitte", "MOT16-09")
    },
}
PETS = CLIPS["PETS 2009"][0]


def pictures(path):
    with av.open(path) as file:
        for frame in file.decode(video=0):
            yield frame.to_ndarray(format="rgb24")


def tracks(file):
    """Read rows of frame, id, left, top, right and bottom."""
    rows = np.loadtxt(file, delimiter=",", ndmin=2)[:, :6]
    rows[:, 2:4] -= 1
    rows[:, 4:] += rows[:, 2:4]
    return rows


def scored(truth, found):
    """Give IDF1 at IoU 0.5, and the share that is covered of the least covered person."""
    events, covered = motmetrics.MOTAccumulator(auto_id=True), np.zeros(len(truth))
    for frame in np.union1d(truth[:, 0], found[:, 0]):
        a, b = (side[side[:, 0] == frame] for side in (truth, found))
        overlaps = iou(a[:, None, 2:], b[:, 2:])
        events.update(a[:, 1], b[:, 1], np.where(overlaps >= 0.5, 1 - overlaps, np.nan))
        covered[truth[:, 0] == frame] = (overlaps >= 0.5).any(axis=1)
    least = min(covered[truth[:, 1] == person].mean() for person in np.unique(truth[:, 1]))
    return motmetrics.metrics.create().compute(events, metrics=["idf1"]).idf1[0], least


def add(name, path, truth=None):
    with tempfile.TemporaryDirectory() as folder:
        took, peak = command("add", path, "--gallery", folder)
        with Gallery.open(folder) as gallery:
            stats, found = gallery.stats(), io.StringIO(gallery.export(format="mot"))
    line = f"{name}: {stats.sightings} sightings, {took:.1f} s, {peak:.0f} MB"
    if truth is not None:
        line += ", IDF1 {:.3f}, least covered {:.0%}".format(*scored(truth, tracks(found)))
        line += f", {stats.bytes / stats.sightings / 1e3:.0f} KB each"
    print(line, flush=True)
    return took


def peer(count=24):
    """Time DETR in transformers on PETS, from evenly spaced frames: each costs the same."""
    import torch
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

    torch.set_num_threads(CORES)
    config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=91)
    model, frames = DetrForObjectDetection(config).eval(), list(pictures(PETS))
    batches = [
        torch.from_numpy(f).permute(2, 0, 1)[None] / 255 for f in frames[:: len(frames) // count]
    ]
    with torch.inference_mode():
        each = np.median([seconds(lambda batch=batch: model(batch)) for batch in batches])
    return each * len(frames)


def changed(name, scratch, change, move, rate=None):
    """Re-encode a clip with each picture changed, and give it with its boxes moved to match."""
    path, truth = CLIPS[name][0], tracks(CLIPS[name][1])
    with av.open(path) as file:
        own = float(file.streams.video[0].average_rate)
    rate, rows = rate or own, []

    def frames():
        for i, picture in enumerate(pictures(path)):
            shown, boxes = change(picture, i), truth[truth[:, 0] == i + 1]
            while len(rows) < (i + 1) * rate / own:
                numbers = np.full(len(boxes), len(rows) + 1)
                rows.append(np.c_[numbers, boxes[:, 1], move(boxes[:, 2:], i)])
                yield (len(rows) - 1) / rate, shown

    write_video(scratch / "changed.mp4", frames(), rate)
    return scratch / "changed.mp4", np.vstack(rows)


def set_in_1080p(scratch):
    def padded(picture, _):
        return cv2.copyMakeBorder(picture, 252, 252, 576, 576, 0, value=(128,) * 3)

    return changed("PETS 2009", scratch, padded, lambda b, _: b + np.tile((576, 252), 2), 25)


def clips(scratch):
    times = [add(name, path, tracks(truth)) for name, (path, truth) in CLIPS.items()]
    every_frame = peer()
    print(f"DETR on every frame of PETS: {every_frame:.0f} s, or {every_frame / times[0]:.1f}x")
    large = add("PETS in 1080p at 25 a second", *set_in_1080p(scratch))
    print(f"That is {large / times[0]:.2f}x the plain clip's time")


def variants(scratch):
    """None of these had a part in choosing the constants."""
    for name, scale, side in (
        ("PETS 2009", 1.25, -1),
        ("PETS 2009", 0.625, 1),
        ("TUD-Stadtmitte", 0.75, -1),
        ("MOT16-09", 2 / 3, -1),
    ):
        width = next(pictures(CLIPS[name][0])).shape[1]

        def change(picture, _, scale=scale, side=side):
            return cv2.resize(
                picture[:, ::side], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
            )

        def move(boxes, _, scale=scale, side=side, width=width):
            mirrored = np.c_[width - boxes[:, 2], boxes[:, 1], width - boxes[:, 0], boxes[:, 3]]
            return (mirrored if side < 0 else boxes) * scale

        add(
            f"{name} x {scale:.2f}{', mirrored' * (side < 0)}",
            *changed(name, scratch, change, move),
        )
    random = np.random.default_rng(1)
    shakes = gaussian_filter1d(random.normal(0, 60, (795, 2)), 8, axis=0) + random.normal(
        0, 2, (795, 2)
    )

    def shaken(picture, i):
        move = np.c_[np.eye(2), shakes[i]]
        return cv2.warpAffine(picture, move, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)

    add(
        "PETS, shaken",
        *changed("PETS 2009", scratch, shaken, lambda b, i: b + np.tile(shakes[i], 2)),
    )


def empty(scratch):
    """Ten minutes of PETS's background, with sensor noise and a clock."""
    scene = np.median(list(islice(pictures(PETS), 0, None, 20)), axis=0)
    random = np.random.default_rng(0)
    noisy = [
        (scene + random.normal(0, 4, scene.shape)).clip(0, 255).astype("u1") for _ in range(37)
    ]

    def frames(rate):
        for i in range(600 * rate):
            text = f"2027-01-04 03:{i // rate // 60:02}:{i // rate % 60:02}"
            yield i / rate, cv2.putText(noisy[i % 37].copy(), text, (12, 30), 0, 0.8, (255,) * 3, 2)

    def decode():
        with av.open(scratch / "empty.mp4") as file:
            file.streams.video[0].codec_context.thread_type = "AUTO"
            for _ in file.decode(video=0):
                pass

    for rate in (10, 25):
        write_video(scratch / "empty.mp4", frames(rate), rate)
        took, (alone,) = (
            add(f"Empty, {rate} a second", scratch / "empty.mp4"),
            race(decode, rounds=2),
        )
        print(
            f"PyAV alone, on every core: {alone:.1f} s, so add takes {took / alone:.2f}x its time"
        )


def long(scratch):
    once, _ = set_in_1080p(scratch)
    with av.open(scratch / "long.mp4", "w") as output:
        for loop in range(10):
            with av.open(once) as file:
                (given,) = file.streams.video
                stream = output.streams[0] if loop else output.add_stream_from_template(given)
                for packet in filter(lambda packet: packet.size, file.demux(given)):
                    packet.pts, packet.dts = (
                        t + loop * given.duration for t in (packet.pts, packet.dts)
                    )
                    packet.stream = stream
                    output.mux(packet)
    add("PETS in 1080p, ten times over", scratch / "long.mp4")


if __name__ == "__main__":
    DETR.file()
    for job in (clips, variants, empty, long):
        if job.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as name:
                job(Path(name))
