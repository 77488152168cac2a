"""Taking the words about clothes and bags out of a description."""

from resight.description import words
from resight.description.clothing import BAGS, COLOURS, GARMENTS, SHADES, Clothing

NAMES = {
    word: colour
    for colour, said in {
        **{name: name for name in COLOURS if " " not in name},
        "grey": "grey gray silver greyish grayish",
        "white": "white whitish ivory",
        "black": "black blackish",
        "dark": "dark darker darkish deep",
        "light": "light lighter lightish pale",
        "red": "red reddish scarlet crimson",
        "yellow": "yellow yellowish gold golden mustard",
        "green": "green greenish lime",
        "blue": "blue bluish blueish turquoise teal cyan",
        "purple": "purple violet lilac mauve lavender",
        "pink": "pink pinkish magenta fuchsia",
        "brown": "brown brownish chocolate",
        "beige": "beige khaki tan cream camel",
        "dark blue": "navy",
        "dark red": "maroon burgundy",
        "dark green": "olive",
        "dark grey": "charcoal",
    }.items()
    for word in said.split()
}

WORN = {
    word: items
    for said, items in {
        "top tops shirt tshirt tee blouse jacket coat hoodie hoody sweater jumper": ("top",),
        "sweatshirt pullover cardigan vest waistcoat blazer parka anorak raincoat": ("top",),
        "overcoat fleece jersey polo windbreaker gilet": ("top",),
        "trousers pants jeans shorts skirt leggings joggers sweatpants slacks chinos": ("bottom",),
        "bottoms bottom": ("bottom",),
        "dress suit tracksuit overalls uniform clothes clothing outfit": GARMENTS,
        "backpack backpacks rucksack knapsack": ("backpack",),
        "bag bags handbag purse satchel briefcase holdall tote": ("bag",),
    }.items()
    for word in said.split()
}

_DRESSING = frozenset(
    ("wearing", "wears", "wore", "dressed", "in", "carrying", "carries", "carried", "holding")
)
_DEGREES = words.VERY | words.SLIGHTLY | {"bright", "coloured", "colored", "plain", "mostly", "all"}
_QUIET = _DEGREES | words.FILLERS | {"any", "some", "pair"}
_JOINTS = frozenset(("and", "&", "or", "nor", "/"))
_STOPS = (
    words.BREAKS
    | words.PEOPLE
    | words.LINKS
    | words.AND
    | words.OR
    | _DRESSING
    | words.NEGATIONS
    | {"over", "under"}
)
SPELLINGS = {
    r"\b(t|tee|sweat)[ -]?shirt\b": "shirt",
    r"\bback[ -]pack\b": "backpack",
    r"\b(shoulder|hand|shopping|carrier|messenger|duffel|sports|tote|plastic)[ -]bag\b": "bag",
    r"\b(tank|polo|track|tracksuit|suit|dress) (top|shirt|jacket|bottoms|pants|trousers)\b": r"\2",
    r"\bnavy[ -]blue\b": "navy",
    r"\broyal[ -]blue\b": "blue",
    r"\b(sky|baby)[ -]blue\b": "light blue",
    r"\boff[ -]white\b": "white",
    r"\bkhakis\b": "khaki trousers",
    r"\b(light|dark|pale) (skinned|skin|haired|hair|complexion)\b": r"\1-\2",
    r"\b(long|short)[ -]sleeved?\b": r"\1-sleeved",
}
"""Rewritings that give each garment and colour one word."""

VOCABULARY = frozenset((*NAMES, *WORN, "bright", "coloured", "colored"))


class Wardrobe:
    """Reads the phrases about clothes, and leaves the other tokens in ``rest``.

    A colour counts only beside a garment, or after "in" or "wearing". "A white man" names none.
    """

    def __init__(self, tokens: list[str]) -> None:
        self.terms: list[tuple[Clothing, str]] = []
        self.notes: list[str] = []
        self._tokens = [".", *tokens, ".", "."]
        self._last: tuple[int, tuple[str, ...], bool] = (-1, (), False)
        self._taken: set[int] = set()
        for at, word in enumerate(self._tokens):
            if at in self._taken:
                continue
            if word in WORN and self._tokens[at + 1] not in WORN:
                self._garment(at)
            elif word in _DRESSING:
                self._dressed(at)
        self.rest = [";" if i in self._taken else word for i, word in enumerate(self._tokens)]

    def _garment(self, at: int) -> None:
        """Read "no big red jacket", "jacket was red", or the end of "red top and trousers"."""
        tokens, first, end = self._tokens, at, at + 1
        while self._belongs(first - 1):
            first -= 1
        if tokens[first - 1] in words.NEGATIONS and _colours(tokens[first:at]):
            while tokens[first] not in VOCABULARY | _QUIET:  # "No glasses red top"
                first += 1
        said = tokens[first:at]
        link = end + (tokens[end] in words.LINKS or tokens[end] == "in")
        if not _colours(said) and (last := self._after_colours(link)) > link:
            said, end = tokens[link:last], last
        colours, items = _colours(said), WORN[tokens[at]]
        if tokens[at] == "bottom" and not colours:  # A large one is hips.
            return
        first, negated = self._opening(first)
        negated ^= end > at + 1 and bool({*said} & words.NEGATIONS)
        before, shared, denied = self._last
        if before == first - 1 and tokens[before] in _JOINTS:
            negated |= denied and tokens[before] in words.OR
            colours = colours or (
                shared if first == at and items[0] in GARMENTS and tokens[at] != "jeans" else ()
            )
        phrase = " ".join(tokens[first:end])
        if items[0] in GARMENTS and (
            tokens[first - 1] == "over" or tokens[end] in ("under", "underneath")
        ):
            self.notes.append(f'Could not use "{phrase}": only the outer layer shows.')
            first -= tokens[first - 1] == "over"
        elif colours or items[0] in BAGS:
            self.terms += [(Clothing(item, _one(colours), negated), phrase) for item in items]
            known = VOCABULARY | _QUIET | _STOPS
            if unused := [word for word in said if word not in known]:
                self.notes.append(
                    f'Could not use "{" ".join(unused)}": only the colours of clothes are known.'
                )
        else:
            self.notes.append(
                f'Could not use "{phrase}": it has no known colour{words.nearest(said, NAMES)}.'
            )
        self._taken.update(range(first, end))
        self._last = end, colours, negated

    def _belongs(self, at: int) -> bool:
        """Tell whether a word is part of the phrase that follows it."""
        before, word, after = self._tokens[at - 1], *self._tokens[at : at + 2]
        if at in self._taken or after in ("a", "an") or word in words.NOUNS or word in words.THINGS:
            return False
        if word == "," and self._tokens[at - 2] in words.OPENERS - {"in"}:  # "A heavy, dark coat"
            return self._belongs(at - 1) and before not in WORN
        if word in _JOINTS or word == ",":
            return (
                before in NAMES
                and (after in NAMES or after in _DEGREES)
                and at - 1 not in self._taken
            )
        found = words.adjective(word)
        return word not in _STOPS and not (found and found.only)

    def _opening(self, first: int) -> tuple[int, bool]:
        """Take in a "not wearing" or a "without" that stands before a phrase."""
        tokens, at = self._tokens, first
        while tokens[at - 1] in _DRESSING | _QUIET and at - 1 not in self._taken:
            at -= 1
        return (at - 1, True) if tokens[at - 1] in words.NEGATIONS else (at, False)

    def _after_colours(self, at: int) -> int:
        """Give the end of the colours that start here, unless they are another thing's."""
        tokens, end = self._tokens, at
        for i in range(at, len(tokens)):
            word = tokens[i]
            if word in NAMES:
                after = tokens[i + 1]
                if after in _STOPS:
                    end = i + 1 if after not in words.PEOPLE else end
            elif not (word in _DEGREES or word in words.NOT or (word in _JOINTS and i == end > at)):
                break
        return end

    def _dressed(self, at: int) -> None:
        """Read "in red", which is the top, and "all in black"."""
        tokens, end = self._tokens, self._after_colours(at + 1)
        ahead = next(word for word in tokens[end:] if word not in _JOINTS | _DEGREES | NAMES.keys())
        if end > at + 1 and ahead not in WORN:
            first, negated = self._opening(at)
            whole = {"all", "dressed"} & {*tokens[first:end]}
            colours, phrase = _one(_colours(tokens[at:end])), " ".join(tokens[first:end])
            self.terms += [
                (Clothing(item, colours, negated), phrase) for item in GARMENTS[: 1 + bool(whole)]
            ]
            self._taken.update(range(first, end))


def _colours(said: list[str]) -> tuple[str, ...]:
    """Name the colours among some words, joining a shade to the hue after it."""
    found: list[str] = []
    for before, word in zip(["", *said], said, strict=False):
        if name := NAMES.get(word):
            if NAMES.get(before) in SHADES:
                shaded = f"{found.pop()} {name}"
                name = shaded if shaded in COLOURS else name
            found.append(name)
    return tuple(dict.fromkeys(found))


def _one(colours: tuple[str, ...]) -> str | tuple[str, ...]:
    return colours[0] if len(colours) == 1 else colours
