"""The traits by name. This module is light enough for ``--help`` to import."""

from resight.errors import UsageError

TRAITS = (
    *("neck", "chest", "body", "head_length", "head_width"),
    *("shoulders", "waist", "hips", "legs", "arms"),
)
"""Each is a length or a girth over the person's height, but ``body`` is kg over height cubed."""

PAPER_TRAITS = TRAITS[:5]
REGRESSORS = ("network", "svr")


def check_regressor(name: str) -> None:
    """Refuse an unknown regressor."""
    if name not in REGRESSORS:
        raise UsageError(f"unknown regressor {name!r}: choose from {', '.join(REGRESSORS)}")
