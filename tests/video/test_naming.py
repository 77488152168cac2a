from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from resight import InputError, UsageError
from resight.media.manifest import read_manifest
from resight.media.naming import Facts, Pattern
from resight.times import parse_shift

START = datetime(2027, 1, 4, 8, 15).astimezone()


@pytest.mark.parametrize(
    ("pattern", "name", "camera", "start"),
    [
        ("{camera}_%Y%m%d%H%M%S", "ch03_20270104081500.mp4", "ch03", START),
        ("{camera}_{start:%Y%m%d%H%M%S}.mp4", "ch03_20270104081500.MP4", "ch03", START),
        ("{camera}_{start}", "back_door_2027-01-04T08.15.00.mkv", "back_door", START),
        (
            "NVR_{camera}_main_{start}_*",
            "NVR_ch1_main_20270104081500_20270104090000.dav",
            "ch1",
            START,
        ),
        ("{camera}/%y%m%d/%H%M", "site/门 (1)/270104/0815.avi", "门 (1)", START),
        ("%d.%m.%Y %H-%M", "04.01.2027 08-15.mp4", None, START),
        ("[{camera}] %s", f"[a] {START.timestamp():.0f}.ts", "a", START),
        ("{camera}-*", "yard-17.mp4", "yard", None),
    ],
)
def test_patterns(pattern, name, camera, start):
    assert Pattern(pattern).facts(Path(name)) == Facts(camera, start)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{cam}", "unknown part, {cam}"),
        ("%H%M", "whole date"),
        ("{start}%Y", "twice"),
        ("x", "must give"),
    ],
)
def test_wrong_patterns(pattern, cause):
    with pytest.raises(UsageError, match=cause):
        Pattern(pattern)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.mp4", "does not fit"),
        ("a_20271304081500.mp4", "no real time"),
        ("a_20270104081500_20270104091500.mp4", "leaves a time"),
    ],
)
def test_names_that_do_not_fit(name, cause):
    with pytest.raises(UsageError, match=cause):
        Pattern("{camera}_{start}").facts(Path(name))


@pytest.mark.parametrize(
    "content",
    [
        "file,camera,start\né.mp4,Café,2027-01-04T08:15\n".encode(),
        "File Name;Camera;Start time;Note\r\né.mp4;Café;2027-01-04 08:15:00;a, b\r\n;;;\r\n".encode(
            "cp1252"
        ),
        'sep=,\r\n"file","camera","start"\r\n"day\\É.MP4"," Café","2027/1/4 8:15"\r\n'.encode(
            "utf-8-sig"
        ),
        "Site 4\n\n\tCamera\tDate\tTime\tPath\n\tCafé\t2027-01-04\t08:15\t./day/é.mp4".encode(
            "utf-16"
        ),
        "file, camera, start\re\u0301.mp4, Café, 2027-01-04 08:15\r".encode(),
    ],
)
def test_a_manifest_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content)
    files = [tmp_path / "day" / name for name in ("é.mp4", "b.mp4")]
    assert read_manifest(tmp_path / "list.csv", files) == ({files[0]: Facts("Café", START)}, [])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("file,start\nb.mp4,03/04/2027", "line 2: .*ISO order"),
        ("file,camera\na.mp4,x", "line 2: a.mp4 could be"),
        ("file,camera\nb.mp4,x\nb.mp4,y", "line 3: .*other values"),
        ("file,camera\nb.mp4,door, east", "line 2: .*more cells"),
        ("file,camera\nc.mp4,x", "such as c.mp4"),
        ("b.mp4,door", "the headings file"),
        ("file,date,time\nb.mp4,2027-01-04,", "line 2: .*no time"),
    ],
)
def test_a_manifest_that_could_mislead_is_refused(tmp_path, rows, cause):
    (tmp_path / "list.csv").write_text(rows)
    with pytest.raises(InputError, match=cause):
        read_manifest(
            tmp_path / "list.csv", [tmp_path / n for n in ("1/a.mp4", "2/a.mp4", "2/b.mp4")]
        )


@given(st.sampled_from(["", "+", "-"]), st.integers(0, 99), st.integers(0, 59), st.integers(0, 59))
def test_a_shift_is_the_same_however_it_is_written(sign, h, m, s):
    expected = timedelta(hours=h, minutes=m, seconds=s) * (-1 if sign == "-" else 1)
    for text in (f"{h}h{m}m{s}s", f"{h}:{m:02}:{s:02}", f"{h} hours {m} min {s} sec"):
        assert parse_shift(sign + text) == expected


@pytest.mark.parametrize("text", ["7", "7:30", "7 months", "--7m", ""])
def test_an_ambiguous_shift_is_refused(text):
    with pytest.raises(UsageError, match="cannot read the shift"):
        parse_shift(text)
