"""Reading everyday English as terms, and saying what could not be used."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from resight.description import words
from resight.description.clothing import Clothing
from resight.description.terms import SIZES, Term, consistent
from resight.description.wardrobe import NAMES, SPELLINGS, VOCABULARY, WORN, Wardrobe
from resight.description.words import NOUNS, Adjective, adjective
from resight.errors import UsageError

LONGEST = 1000

_MODIFIERS = words.VERY | words.SLIGHTLY | words.NEGATIONS
_GRAMMAR = words.OR | words.AND | words.BREAKS | words.LINKS | words.PEOPLE | words.FILLERS
_SUGGESTED = [
    w
    for w in (*words.ADJECTIVES, *NOUNS, *NAMES, *WORN, "very", "not", "slightly")
    if "_" not in w and not (w.endswith("ed") and w in NOUNS)
]
_HEIGHT = "height needs a calibrated camera"


@dataclass(frozen=True)
class Description:
    """What a description asks for, and a note on each part of it that could not be used."""

    terms: tuple[Term | Clothing, ...]
    notes: tuple[str, ...]


def read_description(given: str | Term | Clothing | Iterable[Term | Clothing]) -> Description:
    """Read words or typed terms. Refuse a contradiction, or words of which none can be used."""
    if not isinstance(given, str):
        terms = list(given) if isinstance(given, Iterable) else [given]
        if not terms or not all(isinstance(term, Term | Clothing) for term in terms):
            raise UsageError(
                f"a description is text, or one Term or Clothing or more, not {given!r}"
            )
        return Description(consistent((term, str(term)) for term in terms), ())
    if len(given) > LONGEST:
        raise UsageError(f"the description is longer than the limit of {LONGEST:,} characters")
    wardrobe = Wardrobe(_tokens(given))
    reader = _Reader(wardrobe.rest)
    notes = tuple(dict.fromkeys([*reader.notes, *wardrobe.notes]))
    if not (reader.terms or wardrobe.terms):
        example = 'Describe build, clothes or bags, as in "stocky, red top, no backpack".'
        raise UsageError(
            " ".join(["nothing in the description can be searched for.", *notes, example])
        )
    return Description(consistent([*reader.terms, *wardrobe.terms]), notes)


def _known(word: str) -> bool:
    return word in NOUNS or word in _MODIFIERS or word in _GRAMMAR or bool(adjective(word))


def _is_height(word: str) -> bool:
    units = "ft", "m", '"', "'"
    return word in words.HEIGHTS or (word[0].isdigit() and word.endswith(units))


def _tokens(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    text = re.sub(r"[\u2018\u2019]", "'", re.sub(r"[\u2010\u2011\u2013]", "-", text))
    text = re.sub(r"\s+", " ", re.sub(r"[\r\n\u2014]|\s-+\s", " ; ", text))
    for phrase, meaning in (*SPELLINGS.items(), *words.PHRASES.items()):
        text = re.sub(phrase, meaning, text)
    tokens = []
    for word in re.findall(
        r"\d[\d.'\"]*\w*|\w+(?:-\w+)*|[,.;:=!?()/&+]", re.sub(r"'(s|re|d)\b", "", text)
    ):
        # "thin-lipped" says nothing of being thin.
        parts = [word] if _known(word) else re.split("[-_]", word)
        tokens += parts if all(_known(p) or p in VOCABULARY for p in parts) else [word]
    return tokens


@dataclass
class _Quality:
    """An adjective with its modifiers, or several that "or" joins."""

    words: list[str]
    negated: bool
    choices: list[tuple[Adjective, str]] = field(default_factory=list)

    @property
    def first(self) -> Adjective:
        return self.choices[0][0]


class _Reader:
    """One pass over the words. An adjective waits for its noun, or a noun for its adjective."""

    def __init__(self, tokens: list[str]) -> None:
        self.terms: list[tuple[Term, str]] = []
        self.notes: list[str] = []
        self._rest = [*tokens, "."]
        self._qualities: list[_Quality] = []  # Waiting for a noun
        self._nouns: list[str] = []  # Waiting for an adjective
        self._shared: list[_Quality] = []  # The last noun's, as in "long arms and legs"
        self._described: list[str] = []  # The last adjective's, as in "face is long and thin"
        self._joint, self._either = "", False
        self._denied = False  # The last adjective was negated, which "or" carries on
        self._opened = False
        while self._rest:
            self._step()

    def _step(self) -> None:
        word = self._rest[0]
        if word in words.BREAKS or word in words.PEOPLE:
            self._close()
        if word in _MODIFIERS or adjective(word):
            self._quality()
        elif word in NOUNS and self._rest[1] not in words.THINGS:
            self._noun(self._rest.pop(0))
        elif word not in _GRAMMAR:
            self._unknown([])
        else:
            self._rest.pop(0)
            self._opened |= word in words.OPENERS
            if word in words.AND or word in words.OR:
                ahead = next(w for w in self._rest if not (adjective(w) or w in _MODIFIERS))
                if _known(ahead) or not self._opened:
                    self._stand(lambda quality: bool(quality.first.alone))
                self._denied &= word in words.OR
                self._joint, self._either = word, word == "or" and bool(self.terms)
                self._described = self._described if word != "," else []

    def _quality(self) -> None:
        said = self._take(lambda w: w in _MODIFIERS or w in words.FILLERS or w in words.LINKS)
        if not (found := adjective(self._rest[0])):
            self._unknown(said)
            return
        self._denied = bool({*said} & words.NEGATIONS) or (self._denied and self._joint in words.OR)
        quality = _Quality([], self._denied)
        while found:
            level = abs(found.level)
            # "Not very long" is how people say "not long".
            if {*said} & words.VERY and not quality.negated:
                level = 3
            elif {*said} & words.SLIGHTLY:
                level = 1
            sign = (found.level > 0) - (found.level < 0)
            quality.choices.append((found, SIZES[3 + sign * level]))
            quality.words += [*said, self._rest.pop(0)]
            said, found = self._alternative(quality.first)
        self._joint = ""
        if self._nouns:
            self._described, self._nouns = self._nouns, []
        elif self._rest[0] in NOUNS:
            self._described = []
        if self._described:
            for noun in self._described:
                self._apply(quality, noun)
        elif quality.first.only and self._rest[0] not in NOUNS:
            self._apply(quality, None)
        else:
            self._qualities.append(quality)

    def _alternative(self, first: Adjective) -> tuple[list[str], Adjective | None]:
        """Take "or" and what follows, if that is another size of the same thing."""
        if self._rest[0] not in words.OR:
            return [], None
        skipped = words.VERY | words.SLIGHTLY | words.FILLERS
        count = 1 + len(list(takewhile(skipped.__contains__, self._rest[1:])))
        found = adjective(self._rest[count])
        if not found:
            return [], None
        apart = found.only or first.only or not (self._nouns or self._rest[count + 1] in NOUNS)
        if apart and found.alone != first.alone:
            return [], None
        said, self._rest = self._rest[:count], self._rest[count:]
        return said, found

    def _noun(self, noun: str) -> None:
        after = next(word for word in self._rest if word not in words.FILLERS)
        has_own = after in words.LINKS or (
            self._joint == "," and (after in _MODIFIERS or adjective(after))
        )
        if self._qualities:
            self._shared, self._qualities = self._qualities, []
        elif has_own or not self._joint or not _known(after):
            self._shared = []
        for quality in self._shared:
            self._apply(quality, noun)
        if not self._shared:
            self._nouns.append(noun)
        self._joint, self._described, self._opened = "", [], False

    def _unknown(self, said: list[str]) -> None:
        """Pass over words that cannot be read, with whatever depends on them."""
        if {*said} & words.NOT:  # Read without its "not", the rest would mean the opposite.
            ends = words.AND | words.BREAKS
            strange = self._take(lambda word: word not in ends)
        else:
            strange = self._take(lambda word: word in NOUNS or not _known(word))
        # In "thin old man" the adjective is the man's, but not in "thin haired man".
        part = any(word.endswith("ed") and "-" not in word for word in strange)
        if (self._rest[0] in words.PEOPLE and not part) or any(map(_is_height, strange)):
            self._close()
        elif self._rest[0] in words.LINKS:  # "His coat was heavy"
            strange += self._take(
                lambda w: w in words.LINKS | _MODIFIERS | words.FILLERS or bool(adjective(w))
            )
        waiting = [word for quality in self._qualities for word in quality.words]
        hint = words.nearest((w for w in strange if not (_known(w) or w in NAMES)), _SUGGESTED)
        why = f"not a known body shape, garment or bag{hint}"
        if strange and strange[-1] in NAMES:
            why = 'a colour needs a garment, as in "red top"'
        why = _HEIGHT if any(map(_is_height, strange)) else why
        self._note([*self._nouns, *waiting, *said, *strange], why)
        self._qualities, self._nouns, self._shared, self._described = [], [], [], []
        self._either, self._opened, self._denied = False, False, bool({*said} & words.NEGATIONS)

    def _close(self) -> None:
        self._stand(lambda _: True)
        for noun in self._nouns:
            self._note([noun], "it has no size, such as large or small" if NOUNS[noun] else _HEIGHT)
        self._nouns, self._shared, self._described, self._joint = [], [], [], ""
        self._opened = False

    def _stand(self, chosen: Callable[[_Quality], bool]) -> None:
        """Read waiting adjectives as they are meant when alone."""
        for quality in filter(chosen, self._qualities):
            self._apply(quality, None)
        self._qualities = [quality for quality in self._qualities if not chosen(quality)]

    def _apply(self, quality: _Quality, noun: str | None) -> None:
        said = [*quality.words, *([noun] if noun else [])]
        if noun is None or (quality.first.only and "body" in NOUNS[noun].values()):
            noun = quality.first.alone
        axes = {found.axis for found, _ in quality.choices if found.level}
        # Big arms are thick ones, but the paper's large neck is a long one.
        limb = NOUNS.get(noun or "", {}).get("length") in ("arms", "legs")
        axes = {axis.replace("size", "width") for axis in axes} if limb else axes - {"size"}
        traits = {t for axis, t in NOUNS.get(noun or "", {}).items() if axes <= {axis}}
        sizes = tuple(dict.fromkeys(size for _, size in quality.choices))
        if traits and self._either and not quality.negated:
            self.notes.append('"Or" between two traits is read as "and".')
        self._either = False
        for trait in sorted(traits):
            term = Term(trait, sizes if len(sizes) > 1 else sizes[0], quality.negated)
            self.terms.append((term, " ".join(said).replace("_", " ")))
        if noun is None:
            self._note(said, "it names no part of the body")
        elif not NOUNS[noun] or ("body" in NOUNS[noun].values() and not traits):
            self._note(said, _HEIGHT)
        elif not traits:
            self._note(said, f"only the {' or the '.join(NOUNS[noun])} of that part is measured")

    def _take(self, wanted: Callable[[str], bool]) -> list[str]:
        taken = list(takewhile(wanted, self._rest))
        del self._rest[: len(taken)]
        return taken

    def _note(self, said: list[str], why: str) -> None:
        self.notes.append(f'Could not use "{" ".join(said).replace("_", " ")}": {why}.')
