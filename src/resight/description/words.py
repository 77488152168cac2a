"""The words that descriptions are made of."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches


@dataclass(frozen=True)
class Adjective:
    """A word for a size.

    Attributes:
        level: from -3 for very small to 3 for very large.
        axis: what it measures: "length", "width", or "size" for either.
        alone: the noun that it implies where it has none of its own.
        only: whether it means that noun even before another, as "stocky" does.
    """

    level: int
    axis: str
    alone: str | None = None
    only: bool = False


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ADJECTIVES = {
    word: adjective
    for words, adjective in {
        "huge enormous massive giant gigantic": Adjective(3, "size", "build"),
        "large big": Adjective(2, "size", "build"),
        "above_average": Adjective(1, "size"),
        "medium average normal regular ordinary moderate typical": Adjective(0, "size", "build"),
        "below_average": Adjective(-1, "size"),
        "small little": Adjective(-2, "size", "build"),
        "tiny": Adjective(-3, "size", "build"),
        "long elongated oval oblong": Adjective(2, "length"),
        "tall": Adjective(2, "length", "height"),
        "short": Adjective(-2, "length", "height"),
        "stubby stumpy": Adjective(-2, "length"),
        "broad wide fat heavy thick bulky chubby chunky plump": Adjective(2, "width", "build"),
        "beefy hefty solid sturdy": Adjective(2, "width", "build"),
        "round square full barrel strong powerful bulging": Adjective(2, "width"),
        "thin slim skinny slender lean slight bony gaunt trim": Adjective(-2, "width", "build"),
        "narrow flat light": Adjective(-2, "width"),
        "obese": Adjective(3, "width", "build", True),
        "stocky stout burly portly overweight heavyset thickset": Adjective(
            2, "width", "build", True
        ),
        "squat tubby pudgy podgy husky corpulent rotund plus_size": Adjective(
            2, "width", "build", True
        ),
        "frail lanky wiry scrawny underweight petite gangly svelte": Adjective(
            -2, "width", "build", True
        ),
        "emaciated skeletal": Adjective(-3, "width", "build", True),
        "well_built athletic muscular brawny buff": Adjective(1, "width", "shoulders", True),
        "busty buxom": Adjective(2, "width", "chest", True),
        "paunchy potbellied": Adjective(2, "width", "waist", True),
        "curvy hourglass pear_shaped": Adjective(2, "width", "hips", True),
        "leggy": Adjective(2, "length", "legs", True),
        "neckless": Adjective(-3, "length", "neck", True),
    }.items()
    for word in words.split()
}

NOUNS: dict[str, dict[str, str]] = {
    word: traits
    for words, traits in {
        "neck necked neckness": {"length": "neck"},
        "chest chested chestsize bust breasts torso upper_body": {"width": "chest"},
        "build built body bodied bodysize frame framed figure physique weight": {"width": "body"},
        "set boned": {"width": "body"},
        "head headed face faced cheeks": {"length": "head_length", "width": "head_width"},
        "head_length headlength": {"length": "head_length", "width": "head_length"},
        "head_width headwidth": {"length": "head_width", "width": "head_width"},
        "shoulders shoulder shouldered": {"width": "shoulders"},
        "waist waisted waistline belly bellied stomach tummy gut midriff": {"width": "waist"},
        "midsection abdomen": {"width": "waist"},
        "hips hip hipped bottom buttocks bum butt": {"width": "hips"},
        "legs leg legged": {"length": "legs"},
        "arms arm": {"length": "arms"},
        "height stature": {},
    }.items()
    for word in words.split()
}
"""The trait that each noun names on each axis."""

HEIGHTS = _set("cm ft foot feet metres meters inches")
VERY = _set("very extremely really super exceptionally unusually remarkably incredibly morbidly")
SLIGHTLY = _set("slightly somewhat a_bit mildly")
NOT = _set("not neither nor never hardly less")
NO = _set("no without")
"""Unlike "not", these are spent on an unknown word that follows: "no glasses stocky"."""
NEGATIONS = NOT | NO
OR = _set("or nor to /")
AND = _set("and & + ,")
BREAKS = _set(". ; ! ? ( ) but with without wearing carrying holding in")
OPENERS = _set("a an wearing carrying holding in")
"""After one of these, a comma does not end the phrase: "a big, puffy jacket"."""
LINKS = _set("is are was were looks looked seems seemed appears appeared : =")
PEOPLE = _set(
    "man woman person guy lady male female boy girl bloke fellow gentleman individual suspect "
    "someone somebody adult one he she "
    "thief attacker visitor driver youth teenager kid child lad chap"
)
FILLERS = _set(
    "a an the he she they it his her their him them who has had have having i do did does think "
    "thought look seem appear be would could say maybe perhaps probably possibly quite rather "
    "fairly pretty too so that particularly especially noticeably relatively of size sized length "
    "width type looking also both either than at all find show me for exactly overly terribly"
)
THINGS = _set("bag strap pocket tattoo tattoos scar scarf brace mask band pack pads sleeves hair")
"""After one of these, a noun is not the body's: "big shoulder bag"."""

PHRASES = {
    r"\b(can't|cannot|ain't|won't|far from|anything but|by no means|no longer)\b": "not",
    r"n't\b": " not",
    r"\b(low|little) body fat\b": "thin",
    r"\bhead of hair\b": "hair",
    r"\bround(ed)?[ -]shoulder(ed|s)\b": "stooped",
    r"\b(long|short)[ -]armed\b": r"\1 arms",
    r"\bmedium-(large|small|heavy|thin|slim|long|short)\b": r"medium or \1",
    r"\b(large|small|heavy|thin|slim|long|short)-medium\b": r"\1 or medium",
    r"\b(a (belly|gut|tummy)|love handles)\b": "large waist",
    r"\b(is|was|are|were|do|does|did)nt\b": r"\1 not",
    r"\b(above|below|upper|well|plus|pear)[ -](average|body|built|size|shaped)d?\b": r"\1_\2",
    r"\b(?:head|face)[ _-](length|width)\b": r"head_\1",
    r"\b(a (little )?bit( of)?|a touch|kind of|sort of)\b": "slightly",
    r"\ba little (?=fat|thin|slim|big|large|wide|broad|long|short|narrow|small)": "slightly ",
    r"\ba little (?=overweight|underweight|plump|heav|stocky|chubby|skinny)": "slightly ",
    r"\bon the (\w+) side\b": r"slightly \1",
    r"\b(\w+)ily[ -]built\b": r"\1y build",
    r"\b(\w+)ly[ -]built\b": r"\1 build",
    r"\bthan (average|normal|usual|most)\b": "",
    r"\b(a |the )?((beer|pot)[ -]?(belly|bellied|gut)|paunch)\b": "large waist",
    r"\bno (belly|gut)\b": "not large waist",
    r"\bno neck\b(?! (?!and|but|at all)\w)": "very short neck",
    r" (?:in|at|around|across) the (shoulders|chest|waist|hips|face|body|legs?|arms?)\b": r" \1",
    r"\bshort(?:,| and) ((thick|thin|fat|wide|skinny|stubby) (neck|legs|arms))\b": r"short \1",
    r"\bover weight\b": "overweight",
    r"\b(mid|middle)[ -]sized?\b": "medium",
}
"""Rewritings, in order, of what is not read word by word."""


def adjective(word: str) -> Adjective | None:
    """Look a word up, also as "broader", "heavier", "bigger" or "longish"."""
    if word in ADJECTIVES:
        return ADJECTIVES[word]
    for ending in ("er", "ish"):
        stem = word.removesuffix(ending)
        for form in (stem, stem + "e", stem[:-1], stem[:-1] + "y") if stem != word else ():
            if found := ADJECTIVES.get(form):
                return replace(found, level=int(found.level / 2)) if ending == "ish" else found
    return None


def nearest(strange: Iterable[str], known: Iterable[str]) -> str:
    """Word a hint at what misspelt words may have meant, if any is near a known one."""
    near = [match for word in strange for match in get_close_matches(word, known, 2, 0.75)]
    return f" (nearest known words: {', '.join(dict.fromkeys(near))})" if near else ""
