import sqlite3
from contextlib import closing

import pytest

from resight import Gallery, GalleryError
from resight.gallery import schema

from people import crowd, person


@pytest.fixture
def file(gallery, tmp_path):
    crowd(gallery, 8)
    gallery.confirm(1, 2)
    gallery.forget(8)
    return tmp_path / "gallery" / "gallery.sqlite"


def run(file, query):
    with closing(sqlite3.connect(file)) as db, db:
        return db.execute(query).fetchall()


def overwrite(file, at, count):
    with file.open("r+b") as opened:
        opened.seek(at)
        opened.write(b"\xa5" * count)


def scribble(file, table, column):
    ((blob,),) = run(file, f"SELECT {column} FROM {table} WHERE sighting = 3")
    overwrite(file, file.read_bytes().index(blob[100:140]), 4)


def wreck(file, name):
    ((page,),) = run(file, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")
    overwrite(file, (page - 1) * 4096, 4096)


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: scribble(file, "looks", "gist"),
        lambda file: scribble(file, "shapes", "outline"),
        lambda file: run(file, "DELETE FROM colours WHERE sighting < 4"),
        lambda file: run(file, "UPDATE looks SET sighting = 99 WHERE sighting = 3"),
        lambda file: wreck(file, "looks"),
        lambda file: wreck(file, "sightings_by_source"),
    ],
)
def test_whatever_is_derived_is_rebuilt(gallery, file, harm):
    before = gallery.find(person(2, 1), describe="green top")
    harm(file)
    with Gallery.open(file.parent) as opened:
        first, second = opened.check(), opened.check()
        assert (first.ok, bool(first.repaired), second.ok, second.repaired) == (
            True,
            True,
            True,
            (),
        )
        assert gallery.find(person(2, 1), describe="green top") == before
        assert len(opened.verdicts(1)) == 1
        again = opened.add(person(7), person(9), crops=True)
        assert (again.sightings, again.forgotten) == ((9,), 1)


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: scribble(file, "views", "crop"),
        lambda file: run(file, "DELETE FROM views WHERE sighting = 3"),
    ],
)
def test_a_damaged_picture_is_named_and_the_advice_mends_it(gallery, file, harm):
    harm(file)
    with Gallery.open(file.parent) as opened:
        checked = opened.check()
        assert (checked.ok, checked.sightings) == (False, 7)
        assert "damaged: 3." in checked.damaged[0]
        opened.forget(3)
        assert opened.add(person(2), crops=True, restore=True).sightings == (9,)
        assert opened.check().ok


def test_a_file_whose_facts_cannot_be_read_is_left_as_it_is(file):
    wreck(file, "verdicts")
    before = file.read_bytes()
    with Gallery.open(file.parent) as opened:
        assert "backup" in opened.check().damaged[0]
    assert file.read_bytes() == before


def test_migrations_run_once_and_all_or_not_at_all(file, monkeypatch):
    steps = [lambda db: db.execute("ALTER TABLE sources ADD site"), lambda db: db.execute("wrong")]
    monkeypatch.setattr(schema, "MIGRATIONS", steps)
    before = file.read_bytes()
    with pytest.raises(GalleryError, match="syntax"):
        Gallery.open(file.parent)
    assert file.read_bytes() == before
    steps[1] = lambda db: db.execute("UPDATE sources SET site = coalesce(site, 0) + 1")
    for _ in range(2):
        with Gallery.open(file.parent) as opened:
            assert len(opened.list()) == 7
    assert run(file, "SELECT DISTINCT site FROM sources") == [(1,)]

    monkeypatch.undo()
    before = file.read_bytes()
    with pytest.raises(GalleryError, match="newer"):
        Gallery.open(file.parent)
    assert file.read_bytes() == before
