"""The training loop that every network shares."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from resight.media.files import replacing
from resight.records import Progress

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
QUICK = (
    torch.bfloat16
    if DEVICE.type != "cpu"
    or any(on for n, on in torch.cpu.get_capabilities().items() if "bf16" in n)
    else torch.float32
)
"""The precision at which the device multiplies fastest."""

_SAVE_SECONDS = 60
_WARM = 0.08  # The share of the steps in which the rate rises


@dataclass(frozen=True)
class Lesson:
    """How long and how fast to learn, and the file that keeps the progress, if any."""

    steps: int
    rate: float
    seed: int
    checkpoint: Path | None = None


def for_convolving(model: nn.Module) -> None:
    """Move a model to the device, with channels last, as convolutions run fastest."""
    model.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]


def teach(
    model: nn.Module,
    loss: Callable[[int, np.random.Generator], Tensor],
    lesson: Lesson,
    progress: Progress | None,
) -> None:
    """Lower a loss with AdamW, going on from the checkpoint if there is one.

    Each step has its own seed, so a run that was interrupted ends as one that was not.
    """
    learning = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(learning, weight_decay=0.05, fused=True)
    first = _resume(model, optimiser, lesson.checkpoint)
    saved = time.monotonic()
    model.train()
    for step in range(first, lesson.steps):
        share = (step + 0.5) / lesson.steps
        optimiser.param_groups[0]["lr"] = lesson.rate * min(
            share / _WARM, (1 - share) / (1 - _WARM)
        )
        random = np.random.default_rng([lesson.seed, step])
        torch.manual_seed(random.integers(2**62))
        optimiser.zero_grad()
        torch.autograd.backward(loss(step, random))
        nn.utils.clip_grad_norm_(learning, 1)
        optimiser.step()
        if lesson.checkpoint and (
            step + 1 == lesson.steps or time.monotonic() > saved + _SAVE_SECONDS
        ):
            _save(model, optimiser, lesson.checkpoint)
            saved = time.monotonic()
        if progress:
            progress(step + 1, lesson.steps)
    model.eval()


def _save(model: nn.Module, optimiser: torch.optim.Optimizer, file: Path) -> None:
    states = optimiser.state_dict()["state"]
    moments = {f"{i}:{name}": value for i, state in states.items() for name, value in state.items()}
    with replacing(file) as partial:
        save_file({k: v.contiguous() for k, v in (model.state_dict() | moments).items()}, partial)


def _resume(model: nn.Module, optimiser: torch.optim.Optimizer, file: Path | None) -> int:
    """Load a checkpoint, and give the number of steps that it has had."""
    if not (file and file.exists()):
        return 0
    saved = load_file(file)
    model.load_state_dict({name: saved.pop(name) for name in model.state_dict()})
    weights, states = optimiser.param_groups[0]["params"], dict[int, dict[str, Tensor]]()
    for key, value in saved.items():
        index, name = key.split(":")
        # The fused step needs each moment laid out in memory as its weight is.
        laid = torch.empty_like(weights[int(index)]).copy_(value) if value.ndim else value
        states.setdefault(int(index), {})[name] = laid
    optimiser.load_state_dict({**optimiser.state_dict(), "state": states})
    return int(saved["0:step"])
