"""Checking what a gallery's methods are given, before any heavy work."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from resight.errors import UsageError
from resight.gallery.catalogue import camera_names, sighting_id
from resight.media.files import flat
from resight.media.naming import Facts, Pattern
from resight.salience.methods import DEFAULT_METHOD, SHAPE_METHOD
from resight.times import parse_time

MOST_PHOTOS = 32


def check_add(
    located: bool, masks: bool, camera: str | None, start: str | date | None, pattern: str | None
) -> tuple[Facts, Pattern | None]:
    """Refuse wrong options to ``add``, and read the rest. This needs no gallery to exist."""
    if camera is not None:
        camera_names([camera])
    if located and masks:
        raise UsageError("masks cannot be crops or have boxes: each is one silhouette")
    facts = Facts(camera, None if start is None else parse_time(start))
    return facts, None if pattern is None else Pattern(pattern)


def check_query(method: str, pictures: int, described: bool, boxed: bool, own_model: bool) -> None:
    """Refuse a query that is empty, too large, or of kinds that do not go together."""
    if described and method != DEFAULT_METHOD:
        raise UsageError(f"the method {method} matches pictures, not descriptions")
    if own_model and not (pictures and method == DEFAULT_METHOD):
        raise UsageError(
            f"a model of your own serves a search by photo, with the {DEFAULT_METHOD} method"
        )
    if not (described or pictures) or pictures > MOST_PHOTOS:
        raise UsageError(
            "a search needs a description, a photo or a stored sighting, and has a limit of "
            f"{MOST_PHOTOS} pictures"
        )
    if boxed and (not pictures or method == SHAPE_METHOD):
        raise UsageError("boxes belong to photos, not to silhouettes or descriptions")


def check_report(path: Path) -> Path:
    """Refuse a name under which a report would not open."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"cannot write a report to {path}: the name must end in .html")
    return path


def own_verdicts(same: Any, different: Any, like: Sequence[int], method: str) -> dict[int, bool]:
    """Read which sightings a search is told are the person sought, and which are not."""
    yes, no = (sighting_ids([] if side is None else [side]) for side in (same, different))
    if both := {*yes, *like} & {*no}:
        raise UsageError(f"sighting {min(both)} cannot be both the person sought and somebody else")
    if (yes or no) and method != DEFAULT_METHOD:
        raise UsageError(f"verdicts serve the {DEFAULT_METHOD} method alone")
    return dict.fromkeys(yes, True) | dict.fromkeys(no, False)


def sighting_ids(arguments: Sequence[Any]) -> list[int]:
    """Read sightings' ids, each once, from single ones, lists and NumPy arrays."""
    plain = [given.tolist() if hasattr(given, "tolist") else given for given in arguments]
    return list(dict.fromkeys(map(sighting_id, flat(plain))))


def at_least(name: str, value: Any, least: int) -> int:
    """Read a whole number."""
    if not (hasattr(value, "__index__") and value >= least):
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
