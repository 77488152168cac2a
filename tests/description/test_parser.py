import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from resight import Term, UsageError
from resight.description import wardrobe, words
from resight.description.parser import read_description
from resight.description.terms import SIZES
from resight.shape.traits import TRAITS

READINGS = {
    "large chest, short neck": "large chest, short neck",
    "A Man With A LARGE Chest.": "large chest",
    "large chest and short neck": "large chest, short neck",
    "large chest short neck": "large chest, short neck",
    "large\u00a0chest\r\nshort\tneck": "large chest, short neck",
    "chest large neck short": "large chest, short neck",
    "chest: large, neck: short": "large chest, short neck",
    "broad-shouldered": "broad shoulders",
    "broad in the shoulders": "broad shoulders",
    "broader than average shoulders": "broad shoulders",
    "stocky": "heavy build",
    "heavily built": "heavy build",
    "heavy-set, stocky": "heavy build",
    "slim": "thin build",
    "slightly built": "thin build",
    "on the heavy side": "slightly heavy build",
    "a bit overweight": "slightly heavy build",
    "longish legs": "slightly long legs",
    "beer belly": "large waist",
    "long face": "long head",
    "round-faced": "wide head",
    "big head": "long head, wide head",
    "head_width large": "wide head",
    "his face was long and thin": "long head, narrow head",
    "long, thin face": "long head, narrow head",
    "very long neck": "very long neck",
    "huge chest": "very large chest",
    "no neck": "very short neck",
    "not thin": "not thin build",
    "he wasn\u2019t very thin": "not thin build",
    "I don't think he was fat": "not heavy build",
    "without a big belly": "not large waist",
    "the neck isn't long": "not long neck",
    "neither fat nor thin": "neither heavy nor thin build",
    "not thin, long neck": "not thin build, long neck",
    "not a large chest or waist": "not large chest, not large waist",
    "not broad-shouldered or stocky": "not broad shoulders, not heavy build",
    "no big belly or broad shoulders": "not large waist, not broad shoulders",
    "not fat or muscular": "not heavy build, not slightly broad shoulders",
    "far from thin": "not thin build",
    "not exactly slim": "not thin build",
    "medium-large build": "medium or heavy build",
    "short or medium neck": "short or medium neck",
    "he had a belly": "large waist",
    "a thin, long-legged man": "thin build, long legs",
    "muscular chest": "slightly large chest",
    "thin or average build": "thin or medium build",
    "long arms, legs and neck": "long arms, long legs, long neck",
    "arms and legs are long": "long arms, long legs",
    "slim and long legs": "thin build, long legs",
    "stocky long neck": "heavy build, long neck",
    "neck is long and he is fat": "long neck, heavy build",
    "large neck, fat body, wide head": "long neck, heavy build, wide head",
}


@pytest.mark.parametrize(("text", "reading"), READINGS.items())
def test_everyday_english_is_read_whole(text, reading):
    found = read_description(text)
    assert (", ".join(map(str, found.terms)), found.notes) == (reading, ())


@pytest.mark.parametrize(
    ("text", "reading", "said"),
    [
        (
            "tall, stocky, red hoodie, glasses",
            "heavy build, red top",
            ["calibrated camera", '"glasses"'],
        ),
        ("lrage chest, short neck", "short neck", ["nearest known words: large"]),
        ("long neck and lrage chest", "long neck", ['"lrage chest"']),
        ("very long neck, no hat", "very long neck", ['"no hat"']),
        ("no glasses stocky", "heavy build", ['"no glasses"']),
        ("not rly fat, long legs", "long legs", ['"not rly fat"']),
        ("skinny jeans, wide hips", "wide hips", ['"skinny jeans"']),
        ("big shoulder tattoo, slim", "thin build", ['"big shoulder tattoo"']),
        ("thin old man with long hair", "thin build", ['"old"', '"long hair"']),
        ("stocky thin-lipped woman", "heavy build", ['"thin-lipped"']),
        ("medium height and build", "medium build", ["calibrated camera"]),
        ("short fat man", "heavy build", ["calibrated camera"]),
        ("slim, 180 cm", "thin build", ["calibrated camera"]),
        ("short, thick neck", "short neck", ["only the length"]),
        ("slim, wearing a heavy, dark hat", "thin build", ['"heavy dark hat"']),
        ("stocky, his hair was thin", "heavy build", ['"hair was thin"']),
        ("Complexion: medium; Build: thin", "thin build", ["complexion"]),
        ("heavy build, face covered", "heavy build", ['"face covered"']),
        ("not tall or fat", "not heavy build", ["calibrated camera"]),
        ("slim, big arms, muscular legs", "thin build", ['"big arms"', '"muscular legs"']),
        ("armed, heavy 6ft", "heavy build", ['"armed"', "calibrated camera"]),
        ("thin grey-haired man", "thin build", ['"grey-haired"']),
        ("slim; chest", "thin build", ["no size"]),
        ("long neck or long legs", "long neck, long legs", ['read as "and"']),
    ],
)
def test_what_cannot_be_used_is_named_and_changes_nothing_else(text, reading, said):
    found = read_description(text)
    assert ", ".join(map(str, found.terms)) == reading
    assert len(found.notes) == len(said)
    assert all(part in note for part, note in zip(said, found.notes, strict=True))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("large chest, small chest", '"large chest" and "small chest"'),
        ("slim, stocky", '"slim" and "stocky"'),
        ("thin, not thin", '"thin" and "not thin"'),
        ("large chset", '"large chset".*chest'),
        ("", "nothing in the description"),
        ("slim " * 201, "1,000 characters"),
        ([Term("neck", "small"), Term("neck", "large")], "contradicts"),
        ([], "one Term or Clothing or more"),
        (7, "one Term or Clothing or more"),
    ],
)
def test_a_description_that_cannot_be_searched_is_refused(given, message):
    with pytest.raises(UsageError, match=message):
        read_description(given)


def test_a_wrong_term_lists_the_choices():
    with pytest.raises(UsageError, match="head_length"):
        Term("nose", "large")
    with pytest.raises(UsageError, match="very large"):
        Term("neck", "long")


@pytest.mark.parametrize("trait", TRAITS)
def test_the_reading_that_is_shown_reads_back_the_same(trait):
    for term in [*(Term(trait, size) for size in SIZES), Term(trait, "small", negated=True)]:
        assert read_description(str(term)).terms == (term,)


VOCABULARY = sorted(
    {*words.ADJECTIVES, *words.NOUNS, *wardrobe.VOCABULARY, "zzz", "-", "'", "5'9"}.union(
        *(value for value in vars(words).values() if isinstance(value, frozenset))
    )
)


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(VOCABULARY), max_size=9).map(" ".join)
    | st.lists(st.sampled_from(VOCABULARY) | st.text(" ,.-'/\n\0\u00e9\u0130", max_size=3)).map(
        "".join
    )
    | st.text(st.characters(), max_size=30)
)
def test_any_text_gives_terms_or_a_usage_error(text):
    try:
        found = read_description(text)
    except UsageError:
        return
    assert found.terms
    assert all(term.bands for term in found.terms if isinstance(term, Term))
