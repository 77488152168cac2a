"""Reading a file's camera and start from its name."""

import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from resight.errors import UsageError
from resight.times import parse_time

_PARTS = {
    "%Y": r"(?P<Y>\d{4})",
    "%y": r"(?P<y>\d\d)",
    **{f"%{code}": rf"(?P<{code}>\d\d)" for code in "mdHMS"},
    "%f": r"(?P<f>\d{1,6})",
    "%z": r"(?P<z>Z|[+-]\d\d:?\d\d)",
    "%s": r"(?P<s>\d{9,10})",
    "%%": "%",
    "{camera}": r"(?P<camera>[^/]+?)",
    "*": r"[^/]*?",
}
_PARTS["{start}"] = r"[-_.: T]?".join(_PARTS[f"%{code}"] for code in "YmdHMS")
_EXAMPLE = "as in {camera}_%Y%m%d%H%M%S or {camera}_{start}"
_MOST_WILD = 4  # Each more multiplies the time that a name can take.


@dataclass(frozen=True)
class Facts:
    """What a user has said of a file."""

    camera: str | None = None
    start: datetime | None = None

    def __or__(self, other: "Facts") -> "Facts":
        return Facts(self.camera or other.camera, self.start or other.start)


class Pattern:
    """The form of file names: ``{camera}``, ``{start}`` or strftime's codes, and ``*``."""

    def __init__(self, text: str) -> None:
        self.text, spelt = text, re.sub(r"\{start:([^{}]*)\}", r"\1", text)
        pieces = re.findall(r"\{[^{}]*\}|%.?|.", spelt, re.DOTALL)
        if unknown := [piece for piece in pieces if piece[0] in "%{}" and piece not in _PARTS]:
            raise UsageError(
                f"the pattern has an unknown part, {unknown[0]}: it may have {', '.join(_PARTS)}, "
                f"{_EXAMPLE}"
            )
        if pieces.count("*") > _MOST_WILD:
            raise UsageError(f"a pattern has a limit of {_MOST_WILD} stars")
        try:
            body = "".join(_PARTS.get(piece) or re.escape(piece) for piece in pieces)
            self._regex = re.compile(rf"/{body}(?:\.\w+)?\Z", re.IGNORECASE)
        except re.error:
            raise UsageError(f"the pattern {text} has one part twice") from None
        codes = set(self._regex.groupindex)
        dated = "s" in codes or ({"m", "d"} <= codes and codes & {"Y", "y"})
        if not (dated or codes == {"camera"}):
            raise UsageError(f"the pattern must give a camera, a whole date, or both, {_EXAMPLE}")

    def facts(self, path: Path) -> Facts:
        """Read a file's name, and those of as many folders as the pattern has."""
        if not (found := self._regex.search(Path(os.path.abspath(path)).as_posix())):  # noqa: PTH100
            raise UsageError(f"its name does not fit the pattern {self.text}")
        parts = found.groupdict()
        camera = parts.pop("camera", "").strip() or None
        if (
            parts
            and camera
            and re.search(_PARTS["{start}"], camera)
            and re.search(r"(19|20)\d\d", camera)
        ):
            raise UsageError(f"the pattern {self.text} leaves a time in its camera: end it with *")
        if "s" in parts:
            return Facts(camera, datetime.fromtimestamp(int(parts["s"])).astimezone())
        if not parts:
            return Facts(camera)
        try:
            start = datetime.strptime(" ".join(parts.values()), " ".join(f"%{c}" for c in parts))
        except ValueError:
            raise UsageError(f"the pattern {self.text} finds no real time in its name") from None
        return Facts(camera, parse_time(start))
