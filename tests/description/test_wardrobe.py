import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from resight import Clothing, UsageError
from resight.description.clothing import COLOURS, ITEMS
from resight.description.parser import read_description


@pytest.mark.parametrize(
    ("text", "reading", "unused"),
    [
        ("red top, dark trousers, no backpack", "red top, dark bottom, no backpack", []),
        ("tall, red hoodie, glasses", "red top", ['"tall"', '"glasses"']),
        ("a stocky man in a Dark-Blue T-shirt", "heavy build, dark blue top", []),
        ("gray or black coat, navy blue pants", "grey or black top, dark blue bottom", []),
        ("dressed all in black", "black top, black bottom", []),
        ("woman in a red dress", "red top, red bottom", []),
        ("thin man wearing red", "thin build, red top", []),
        ("his jacket was red and his jeans were blue", "red top, blue bottom", []),
        ("top: red; trousers: not black", "red top, not black bottom", []),
        ("black top and trousers", "black top, black bottom", []),
        ("red top blue jeans", "red top, blue bottom", []),
        ("short neck red top", "short neck, red top", []),
        ("light build, light top", "thin build, light top", []),
        ("large bottom, black bottoms", "wide hips, black bottom", []),
        ("not wearing a red jacket", "not red top", []),
        ("without a backpack or bag", "no backpack, no bag", []),
        ("not thin, carrying a red rucksack", "not thin build, red backpack", []),
        ("red and white striped shirt", "red or white top", ['"striped"']),
        ("big shoulder bag, slim", "thin build, bag", ['"big"']),
        ("slim, wearing a heavy, dark coat", "thin build, dark top", ['"heavy"']),
        ("no glasses red top", "red top", ['"no glasses"']),
        ("red hair green coat", "green top", ['"red hair"']),
        ("red jacket over a white shirt", "red top", ["outer layer"]),
        ("purpel jacket, fat", "heavy build", ["nearest known words: purple"]),
        ("red jakcet, fat", "heavy build", ["nearest known words: jacket"]),
        ("a white man in black", "black top", ['"white"']),
        ("black male with a backpack", "backpack", ['"black"']),
        ("dark-skinned, white shirt", "white top", ['"dark-skinned"']),
    ],
)
def test_clothes_are_read(text, reading, unused):
    found = read_description(text)
    assert ", ".join(map(str, found.terms)) == reading
    assert len(found.notes) == len(unused)
    assert all(part in note for part, note in zip(unused, found.notes, strict=True))


@pytest.mark.parametrize("text", ["backpack, no bag", "red top, not red top"])
def test_a_contradiction_is_refused(text):
    with pytest.raises(UsageError, match="contradicts"):
        read_description(text)


@pytest.mark.parametrize("given", [("hat", "red"), ("top", "puce"), ("top",)])
def test_a_wrong_term_is_refused(given):
    with pytest.raises(UsageError, match="choose from"):
        Clothing(*given)


@settings(max_examples=300)
@given(st.sampled_from(ITEMS), st.sampled_from(COLOURS), st.booleans())
def test_the_reading_that_is_shown_reads_back_the_same(item, colour, negated):
    term = Clothing(item, colour, negated)
    assert read_description(str(term)).terms == (term,)
