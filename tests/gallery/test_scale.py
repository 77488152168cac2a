"""A gallery of several blocks, whose searches go through the sieves."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from resight import Gallery
from resight.appearance import calibration, codes
from resight.gallery import looks, sieves
from resight.gallery.blocks import highest
from resight.gallery.schema import BLOCK

START = datetime(2027, 1, 4, tzinfo=UTC)
KINDS = ["clothes", "codes", "network traits", "roll"]


def sql(folder, query, *values):
    with closing(sqlite3.connect(folder / "gallery.sqlite")) as db, db:
        return db.execute(query, values).fetchall()


def stored(folder, block):
    return dict(sql(folder, "SELECT kind, data FROM blocks WHERE block = ? ORDER BY 1", block))


@pytest.fixture(scope="module")
def built(tmp_path_factory, photos):
    """Two views of 60 avatars, on two cameras and three days. Each day ends a block."""
    folder = tmp_path_factory.mktemp("built")
    with Gallery.open(folder) as gallery:
        for day in range(3):
            for view in range(2):
                crops = [views[view] for views in photos[day::3]]
                if (day, view) == (1, 1):  # Night
                    crops = [crop[..., 1:2].repeat(3, axis=2) for crop in crops]
                start = START + timedelta(day)
                gallery.add(crops, crops=True, camera="ab"[view], start=start if day else None)
            query = "UPDATE sqlite_sequence SET seq = ? WHERE name = 'sightings'"
            sql(folder, query, (day + 1) * BLOCK - 2)
    return folder


@pytest.fixture
def folder(built, tmp_path, monkeypatch):
    monkeypatch.setattr(sieves, "POOL", 30)
    return shutil.copytree(built, tmp_path / "site")


def firsts(gallery, *photos, **options):
    return [match.sighting.id for match in gallery.find(*photos, top=3, shortlist=3, **options)]


@given(st.integers(2, 70), st.integers(20, 300), st.integers(0, 9))
def test_codes_give_nearly_the_products(length, count, seed):
    random = np.random.default_rng(seed)
    vectors = (random.normal(3, 1, (count, length)) * random.uniform(0.2, 2, length)).astype("f4")
    direction = random.normal(size=length).astype("f4")
    errors = codes.products(codes.encode(vectors), direction) - vectors @ direction
    assert np.sqrt(np.mean(errors**2)) < 0.2 * np.linalg.norm(direction * vectors.std(axis=0))


def test_the_greatest_sum_does_not_overflow():
    vectors = np.float32([[0] * 1024, [1] * 1024])
    found = codes.products(codes.encode(vectors), np.ones(1024, "f4"))
    assert found == pytest.approx([0, 1024], abs=0.01)


@given(st.integers(1, 3000), st.integers(1, 40), st.floats(0, 1), st.integers(1, 9999))
def test_the_highest_are_those_that_a_sort_finds(count, most, share, levels):
    random = np.random.default_rng(count)
    scores, passed = random.integers(levels, size=count).astype("f4"), random.random(count) < share
    rows = highest(scores, passed, most)
    assert passed[rows].all()
    assert (np.diff(rows) > 0).all()
    assert sorted(scores[rows]) == sorted(scores[passed])[-most:]


def test_those_sifted_out_still_weigh_on_the_probability():
    scores = np.sort(np.random.default_rng(0).normal(size=200_000))[::-1]
    scores[0] = 7
    whole, part = (
        calibration.probabilities(scores[:kept], 0.1, np.eye(1), 1, len(scores) - kept)[0]
        for kept in (len(scores), 1000)
    )
    assert 0.2 < whole < 0.8
    assert part == pytest.approx(whole, abs=0.01)


@pytest.mark.parametrize(
    "options",
    [{}, {"camera": "b"}, {"after": START + timedelta(0.5)}, {"describe": "dark top, slim"}],
)
def test_a_sieve_finds_whom_an_exact_search_does(folder, photos, monkeypatch, options):
    with Gallery.open(folder) as gallery:
        sifted = [firsts(gallery, views[2], **options) for views in photos[:12]]
        searched = gallery.find(photos[0][2], top=3, shortlist=3, **options).searched
        monkeypatch.setattr(sieves, "POOL", 1000)
        assert sifted == [firsts(gallery, views[2], **options) for views in photos[:12]]
        filters = {name: value for name, value in options.items() if name != "describe"}
        assert searched == len(gallery.list(**filters))


@pytest.mark.parametrize("words", ["red or blue top", "no backpack, not black trousers", "slim"])
def test_a_sieve_finds_who_fits_a_description(folder, monkeypatch, words):
    with Gallery.open(folder) as gallery:
        sifted = gallery.find(describe=words, top=5)
        monkeypatch.setattr(sieves, "POOL", 1000)
        assert sifted == gallery.find(describe=words, top=5)


def test_the_roll_filters_as_list_does(folder, photos):
    with Gallery.open(folder) as gallery:
        for options in ({"before": START + timedelta(1)}, {"camera": "a", "after": START}):
            found, listed = gallery.find(photos[0][2], top=99, **options), gallery.list(**options)
            assert {match.sighting.id for match in found} == {one.id for one in listed}
            assert found.undated == listed.undated > 0


def test_adding_sums_up_full_blocks_and_then_leaves_them_alone(folder, photos, monkeypatch):
    assert [list(stored(folder, block)) for block in range(3)] == [KINDS, KINDS, []]
    read, people = [], looks.people
    monkeypatch.setattr(looks, "people", lambda *given: read.extend(given[1]) or people(*given))
    with Gallery.open(folder) as gallery:
        gallery.add(photos[0][2], photos[1][2], crops=True)
    assert min(read) // BLOCK == 2
    assert list(stored(folder, 2)) == KINDS


def test_erasure_and_edits_reach_the_summaries(folder, photos):
    with Gallery.open(folder) as gallery, Gallery.open(folder) as other:
        assert [firsts(other, photos[0][0])[0] for _ in range(2)] == [1, 1]
        summary = stored(folder, 0)["codes"]
        pieces = [summary[i : i + 40] for i in range(2000, 12_000, 1000)]
        assert any(piece in (folder / "gallery.sqlite").read_bytes() for piece in pieces)
        gallery.forget(1)
        assert not stored(folder, 0)
        assert not any(piece in (folder / "gallery.sqlite").read_bytes() for piece in pieces)
        assert 1 not in firsts(other, photos[0][0])
        gallery.edit(camera="a", rename="gate", shift="1d")
        assert list(stored(folder, 1)) == KINDS[:-1]
        assert other.find(photos[0][0], camera="gate", after=START + timedelta(2.5)).searched == 20


def test_a_damaged_summary_is_built_again(folder, photos):
    sound = stored(folder, 0)["codes"]
    broken = sound[:5000] + bytes(500) + sound[5500:]
    sql(folder, "UPDATE blocks SET data = ? WHERE block = 0 AND kind = 'codes'", broken)
    with Gallery.open(folder) as gallery:
        assert firsts(gallery, photos[0][0])[0] == 1
        assert stored(folder, 0)["codes"][5000:5500] == sound[5000:5500]
        sql(folder, "UPDATE stamps SET block = block + 10")
        assert gallery.check().ok
        assert gallery.find(photos[0][0]).searched == 120


def test_a_confirmed_sighting_passes_any_sieve(folder):
    with Gallery.open(folder) as gallery:
        last = gallery.find(like=1, top=200)[-1].sighting.id
        gallery.confirm(1, last)
        assert firsts(gallery, like=1)[0] == last
