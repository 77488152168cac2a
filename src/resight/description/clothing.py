"""The typed query for what a person wears and carries."""

from dataclasses import dataclass

from resight.errors import UsageError

GARMENTS, BAGS = ("top", "bottom"), ("backpack", "bag")
ITEMS = (*GARMENTS, *BAGS)
HUES = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "beige")
SHADES = ("dark", "light")
COLOURS = (
    *("black", "white", "grey", *HUES, *SHADES),
    *(f"{shade} {name}" for name in ("grey", *HUES) for shade in SHADES),
)


@dataclass(frozen=True)
class Clothing:
    """One condition on clothes, such as ``Clothing("top", "red")`` or ``Clothing("backpack")``.

    Attributes:
        item: "top", "bottom", "backpack", or "bag" for a bag of any kind.
        colour: a name such as "black", "dark" or "light blue". A tuple accepts any of its names.
            A bag needs none.
        negated: accept everything else instead.
    """

    item: str
    colour: str | tuple[str, ...] = ()
    negated: bool = False

    def __post_init__(self) -> None:
        if self.item not in ITEMS:
            raise UsageError(f"unknown item {self.item!r}: choose from {', '.join(ITEMS)}")
        if not (self.colours or self.item in BAGS) or not all(c in COLOURS for c in self.colours):
            raise UsageError(
                f"unknown colour {self.colour!r}: choose from black, white, grey, "
                f"{', '.join(HUES)}, dark, light, or a pair such as 'dark blue'"
            )

    @property
    def colours(self) -> tuple[str, ...]:
        """The names that it accepts."""
        return self.colour if isinstance(self.colour, tuple) else (self.colour,)

    def excludes(self, other: "Clothing") -> bool:
        """Tell whether it denies all that another term asks for."""
        covered = self.item == other.item or (self.item, other.item) == ("bag", "backpack")
        coloured = not self.colours or set() < {*other.colours} <= {*self.colours}
        return self.negated and not other.negated and covered and coloured

    def __str__(self) -> str:
        denial = ("no " if self.item in BAGS else "not ") * self.negated
        return denial + f"{' or '.join(self.colours)} {self.item}".lstrip()
