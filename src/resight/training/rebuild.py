"""Rebuilding the person network. Each stage keeps its result in a folder, so a run can resume."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from resight.appearance.colour import to_grey
from resight.arrays import Picture, resize
from resight.avatars.photos import LOOKS, VIEWS, Photo
from resight.media.files import replacing
from resight.models import COLOURLESS_FILE, PERSON_FILE
from resight.people.parts import GRID, INPUT, MAP, Part
from resight.records import Progress
from resight.training.album import HELD_OUT, album, portraits
from resight.training.dino import Dino, standardised
from resight.training.embedder import tune
from resight.training.export import export
from resight.training.lessons import DEVICE, QUICK, Lesson
from resight.training.person import Describer, Person, shrunk
from resight.training.projections import leading_axes
from resight.training.segmenter import train_segmenter

Stage = Callable[[str], AbstractContextManager[Progress | None]]
"""Announces a stage by its name, and gives what to tell of its progress."""

_BATCH, _SHARD = 50, 1000
_DRAINED, _COLOURFUL = 600, 100  # Photos that are also seen in grey, and the directions to drop


@dataclass(frozen=True)
class Plan:
    """Where to work, on how many families of avatars, and for how many steps of the backbone."""

    folder: Path
    families: int
    steps: int
    seed: int

    def lesson(self, name: str, share: float, rate: float) -> Lesson:
        """Give one network's lesson. A checkpoint serves only the plan that made it."""
        checkpoint = self.file(name, ".safetensors")
        return Lesson(max(1, round(share * self.steps)), rate, self.seed, checkpoint)

    def file(self, name: str, ending: str) -> Path:
        """Name a file in the folder that no other plan uses."""
        return self.folder / f"{name}-{self.seed}-{self.families}-{self.steps}{ending}"


def rebuild_network(plan: Plan, output: Path, stage: Stage) -> None:
    """Write the person network, and its colourless directions, to a folder."""
    with stage("Rendering") as progress:
        photos = album(plan.folder, plan.seed, plan.families, progress)
    chosen = portraits(photos)
    first = len(chosen) // HELD_OUT // VIEWS * VIEWS
    with stage("Learning people") as progress:
        dino = tune(photos[first * LOOKS :], plan.lesson("embedder", 1, 1e-3), progress)
    with stage("Running the backbone") as progress:
        tokens, small = _tokens(plan, dino, chosen, progress), _shrunk(chosen)
    with stage("Learning parts") as progress:
        lesson = plan.lesson("segmenter", 0.8, 3e-3)
        segmenter = train_segmenter(chosen[first:], small[first:], tokens[first:], lesson, progress)
    with stage("Projecting") as progress, torch.no_grad():
        describer = Describer(segmenter)
        blocks = _blocks(describer, chosen, small, tokens, progress)
        person = Person(dino, describer, *blocks).to(DEVICE).eval()
        axes = _colourful(person, chosen[::VIEWS][:_DRAINED])
    export(person, output / PERSON_FILE.name)
    with replacing(output / COLOURLESS_FILE.name) as partial:
        np.save(partial, axes)


def _batches(pictures: Sequence[Picture]) -> Iterator[Tensor]:
    for i in range(0, len(pictures), _BATCH):
        yield torch.from_numpy(np.stack([resize(p, *INPUT) for p in pictures[i : i + _BATCH]])).to(
            DEVICE
        )


def _shrunk(photos: Sequence[Photo]) -> Picture:
    batches = _batches([photo.picture for photo in photos])
    return np.concatenate([shrunk(batch).round().byte().cpu().numpy() for batch in batches])


@torch.no_grad()
def _tokens(
    plan: Plan, dino: Dino, photos: Sequence[Photo], progress: Progress | None
) -> NDArray[np.float16]:
    shards = []
    for first in range(0, len(photos), _SHARD):
        if progress:
            progress(first, len(photos))
        file = plan.file("tokens", f"-{first}.npy")
        if not file.exists():
            batches = _batches([photo.picture for photo in photos[first : first + _SHARD]])
            made = [
                dino(standardised(b).to(QUICK)).permute(0, 2, 3, 1).half().cpu() for b in batches
            ]
            with replacing(file) as partial:
                np.save(partial, torch.cat(made).numpy())
        shards.append(np.load(file, mmap_mode="r"))
    return np.concatenate(shards)


def _blocks(
    describer: Describer,
    photos: Sequence[Photo],
    small: Picture,
    tokens: NDArray[np.float16],
    progress: Progress | None,
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """Describe each person's views, whole and by one patch of each of their main parts."""
    wholes, locals_, size = [], [], 10 * VIEWS
    for first in range(0, len(photos), size):
        if progress:
            progress(first, len(photos))
        given, seen = (
            torch.from_numpy(a[first : first + size]).to(DEVICE).float() for a in (tokens, small)
        )
        _, _, whole, local = describer(given.permute(0, 3, 1, 2), seen)
        wholes.append(
            {name: values.unflatten(0, (-1, VIEWS)).cpu() for name, values in whole.items()}
        )
        cells = torch.from_numpy(_alike(photos[first : first + size])).to(DEVICE)
        locals_.append({name: values.flatten(0, 2)[cells].cpu() for name, values in local.items()})
    whole, local = (
        {name: torch.cat([made[name] for made in side]) for name in side[0]}
        for side in (wholes, locals_)
    )
    return whole, local


def _alike(photos: Sequence[Photo]) -> NDArray[np.int64]:
    """Give groups x views of patches that show one person's same part, at the same height."""
    cell = MAP[0] // GRID[0]
    labels = np.stack([photo.parts for photo in photos])[:, cell // 2 :: cell, cell // 2 :: cell]
    numbers = np.arange(labels.size).reshape(-1, VIEWS, *GRID).swapaxes(1, 2)
    random, groups = np.random.default_rng(0), []
    for part in list(Part)[1:]:
        odds = (labels.ravel()[numbers] == part) * random.uniform(0.1, 1, numbers.shape)
        picked = np.take_along_axis(numbers, odds.argmax(axis=3)[..., None], 3)[..., 0]
        groups.append(picked[odds.any(axis=3).all(axis=2)])
    return np.concatenate(groups)


def _colourful(person: Person, photos: Sequence[Photo]) -> NDArray[np.float16]:
    """Find the directions in which embeddings move when their pictures turn grey."""
    pictures = [photo.picture for photo in photos]
    coloured, grey = (
        torch.cat([person(batch)[2].cpu() for batch in _batches(side)])
        for side in (pictures, [*map(to_grey, pictures)])
    )
    return leading_axes(coloured - grey, _COLOURFUL)[1].T.half().numpy()
