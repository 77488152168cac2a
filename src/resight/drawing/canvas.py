"""Saving figures."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure

from resight.errors import UsageError
from resight.media.files import writing

_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")


def check_suffix(path: Path) -> Path:
    """Refuse a name that no figure can be saved under, before any work is done for it."""
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(
            f"cannot draw to {path}: the name must end in one of {', '.join(_SUFFIXES)}"
        )
    return path


def save(figure: Figure, path: Path) -> None:
    """Write a figure in the format that its name asks for."""
    with writing(path), warnings.catch_warnings():
        # A camera's name may be in any script.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path, dpi=110)
