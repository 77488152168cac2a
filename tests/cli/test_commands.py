"""The installed command, run as a user runs it."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from resight.demo import FOOTAGE
from resight.media.video import Video

from people import person, save


@pytest.fixture
def resight(tmp_path):
    def run(*arguments, status=0, **environment):
        environment = {**os.environ, "RESIGHT_GALLERY": "site", **environment}
        command = [sys.executable, "-m", "resight", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, input=""
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done

    return run


@pytest.fixture
def site(tmp_path, resight):
    for i in range(12):
        save(person(i), tmp_path / "door" / f"{i:02}.png")
    save(person(4, 1), tmp_path / "query.png")
    shown = resight("add", "door", "--crops", "--start", "2027-01-04 08:15", TZ="EST5").stdout
    assert " ".join(shown.split()[5:11]) == "door 2027-01-04 08:15:00 - 1 door/00.png"
    assert shown.endswith("Added 12 sightings.\n")


@pytest.mark.usefixtures("site")
def test_the_whole_path(resight, tmp_path):
    found = resight("find", "query.png", "--top", 3, "--json", TZ="UTC")
    assert (found["found"], len(found["matches"])) == (True, 3)
    source = str(tmp_path / "door" / "04.png")
    expected = {
        "sighting": 5,
        "source": source,
        "camera": "door",
        "start": None,
        "end": None,
        "time": "2027-01-04T13:15:00+00:00",
    }
    assert found["matches"][0].items() >= expected.items()
    assert found["matches"][0]["probability"] > max(0.5, found["matches"][2]["probability"])
    assert resight("confirm", 1, 2, "--json") == {"sightings": [1, 2], "same": True}
    assert (
        "confirmed" in resight("find", "--like", 1, "--describe", "red top").stdout.splitlines()[2]
    )
    assert resight("list", "--json", TZ="UTC")["sightings"][4].items() >= expected.items()
    assert resight("show", 5, "--json")["source"] == source
    assert "04.png" in resight("find", "query.png").stdout.splitlines()[1]
    assert "--yes" in resight("forget", 5, status=2).stderr
    assert resight("forget", 5, "--yes", "--json") == {"forgotten": [5], "remaining": [source]}
    resight("confirm", 1, 2, "--undo")
    resight("confirm", 2, 3)
    assert [s["sighting"] for s in resight("list", "--person", 3, "--json")["sightings"]] == [2, 3]
    assert "door/01.png" in resight("forget", "--person", 3, "--yes").stdout
    assert resight("log", "--top", 1).stdout.split()[-4:] == ["forget", "sightings", "[2,", "3]"]
    assert resight("check", "--json") == {"ok": True, "sightings": 9, "repaired": [], "damaged": []}
    assert "3 left out as forgotten" in resight("add", "door", "--crops").stdout
    for arguments in (("--gallery", "site", "stats"), ("stats", "--gallery", "site")):
        assert resight(*arguments, "--json", RESIGHT_GALLERY="other")["cameras"] == {"door": 9}


@pytest.mark.usefixtures("site")
def test_start_up(resight):
    for command in ("--help", "list"):
        lines = resight(command, PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
        loaded = {line.split("|")[-1].strip() for line in lines}
        assert "typer" in loaded
        assert not loaded & {"numpy", "numba", "cv2", "PIL", "scipy", "sklearn", "matplotlib"}
    resight("find", "query.png")
    second = resight("find", "query.png", NUMBA_DEBUG_CACHE="1", PYTHONPROFILEIMPORTTIME="1")
    assert "data loaded" in second.stdout
    assert "saved" not in second.stdout
    assert "sklearn" not in second.stderr
    assert "matplotlib" not in second.stderr
    assert "torch" not in second.stderr


def test_a_bad_file_is_named_and_names_stay_text(resight, tmp_path):
    save(person(0), tmp_path / "[bold]x" / "\x1b[2Ja.png")
    (tmp_path / "[bold]x" / "[red]b.png").touch()
    done = resight("add", "[bold]x", "--crops", status=1)
    assert done.stderr == "Skipped [bold]x/[red]b.png: the file is empty\n"
    assert done.stdout.endswith("[bold]x/\\x1b[2Ja.png\nAdded 1 sighting; 1 skipped.\n")
    assert r"[bold]x/\x1b[2Ja.png" in resight("list").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["list"], 1, "no gallery at site"),
        (["add", "x", "--crops", "--gallery", ""], 2, "empty"),
        (["add", "x", "--pattern", "{cam}"], 2, "unknown part"),
        (["add", "x", "--crops", "--start", "03/04/2027"], 2, "ISO order"),
        (["evaluate", "nowhere"], 1, "no such folder"),
        (["evaluate", ".", "--set", "alpha"], 2, "alpha=0.5"),
    ],
)
def test_mistakes(resight, tmp_path, arguments, status, cause):
    assert cause in resight(*arguments, status=status).stderr
    assert not (tmp_path / "site").exists()


def test_evaluate(resight, tmp_path):
    for i in range(6):
        for shot, camera in enumerate("ab"):
            save(person(i, shot), tmp_path / "set" / str(i) / camera / "x.png")
    found = resight("evaluate", "set", "--method", "ddsal", "--set", "alpha=0.5", "--json")
    assert [found[key] for key in ("rank1", "rank5", "rank10", "rank20", "map")] == [100] * 5
    assert "100.0 ±0.0" in resight("evaluate", "set").stdout


def test_the_demo_finds_both_people_on_both_cameras(resight, tmp_path):
    shown = resight("demo", "--json")
    assert [source["sightings"] for source in shown["added"]["sources"]] == [4, 5]
    for search, avatar in (("by_photo", 16), ("by_description", 23)):
        matches = shown[search]["matches"][:2]
        assert {match["camera"] for match in matches} == {"entrance", "yard"}
        for match in matches:
            truth = np.loadtxt(FOOTAGE / f"{match['camera']}.txt", delimiter=",")
            options = "--format", "mot", "--source", match["source"], "--gallery", shown["gallery"]
            rows = np.loadtxt(resight("export", *options).stdout.splitlines(), delimiter=",")
            boxes = [
                side[(side[:, 0] == 50) & (side[:, 1] == who), 2:6]
                for side, who in ((truth, avatar), (rows, match["sighting"]))
            ]
            assert abs(boxes[0] - boxes[1]).max() < 20
    for name in ("picture", "evidence", "clip"):
        assert (tmp_path / shown[name]).stat().st_size > 20_000
    assert not (tmp_path / "site").exists()

    site = {"RESIGHT_GALLERY": shown["gallery"]}
    edited = resight("edit", "--camera", "yard", "--shift", "-7m", **site)
    assert "2027-01-04 08:09:12" in edited.stdout
    assert "2027-01-04 08:09:12" in resight("sources", **site).stdout
    with Video(FOOTAGE / "entrance.mp4") as video:
        save(next(video.frames(start=5)).pixels(), tmp_path / "scene.png")
    assert len(resight("find", "scene.png", "--json", status=2, **site)["people"]) == 4


def test_the_whole_path_with_silhouettes(resight, avatars, tmp_path):
    first = avatars / "paper" / "00006" / "frame-1" / "mask.png"
    (tmp_path / "void.png").touch()
    measured = resight("measure", first, "void.png", "--masks", "--json", status=1)
    (found,) = measured["people"]
    assert (found["source"], len(found["traits"]), len(measured["skipped"])) == (str(first), 10, 1)
    assert "±" in resight("measure", first, "--masks").stdout

    resight("add", avatars / "paper", "--masks")
    shown = resight("show", 13, "--json")["traits"]["body"]["value"]
    assert shown == pytest.approx(found["traits"]["body"]["value"], rel=1e-4)
    assert resight("stats", "--json")["traits"]["body"]["upper_quartile"] < shown
    assert "median" in resight("stats").stdout

    done = resight("find", "--describe", "Stocky, tall", PYTHONPROFILEIMPORTTIME="1")
    assert done.stdout.startswith("Read as: heavy build.")
    assert "calibrated camera" in done.stderr
    assert not any(name in done.stderr for name in ("torch", "sklearn", "numba", "matplotlib"))
    (term,) = resight("find", "--describe", "stocky", "--json")["matches"][0]["terms"]
    assert (term["trait"], term["fit"], term["percentile"] > 90) == ("body", "fit", True)
    assert "contradicts" in resight("find", "--describe", "slim, stocky", status=2).stderr
    matches = resight("find", first, "--method", "shape", "--top", 2, "--json")["matches"]
    assert [match["sighting"] for match in matches] == [13, 14]
