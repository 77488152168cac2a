import base64
import io
import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image

from resight.people import detector
from resight.records import to_json

from clips import Spotter, film, walking
from people import crowd, person, save

NASTY = "<img src=x onerror=alert(1)>\"'&"


def png(pixels):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def b64(pixels):
    return base64.b64encode(png(pixels)).decode()


def uploads(gallery):
    return [path.name for path in gallery._database.folder.glob("uploads/*/*")]


@pytest.fixture
def spotted(monkeypatch):
    monkeypatch.setattr(detector, "_detr", lambda: detector.Detector(Spotter()))


def test_every_route_needs_the_token(server, api, gallery):
    crowd(gallery, 2)
    with httpx.Client(base_url=server.root, trust_env=False) as stranger:
        paths = stranger.get("/openapi.json").json()["paths"]
        assert len(paths) > 15
        for path, methods in paths.items():
            for method in methods:
                for headers in ({}, {"Authorization": "Bearer wrong"}):
                    address = re.sub(r"\{.*?\}", "1", path)
                    assert stranger.request(method, address, headers=headers).status_code == 401
        for path in (
            "//api/cameras",
            "/%61pi/cameras",
            "/api/cameras?token=secret",
            "/static/../guard.py",
            "/static/%2e%2e/guard.py",
            "/docs",
        ):
            assert stranger.get(server.root + path).status_code in (401, 404)
        assert "set-cookie" not in stranger.get("/?token=wrong").headers
        entered = stranger.get(server.link)
        assert entered.headers["location"] == "/"
        assert re.search("HttpOnly.*SameSite=strict", entered.headers["set-cookie"])
        assert "secret" not in entered.headers["set-cookie"]
        picture = stranger.get("/api/sightings/1/views/0")
        assert (picture.status_code, picture.headers["cache-control"]) == (200, "no-store")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "localhost.evil.example"},
        {"Host": "192.0.2.1"},
        {"Host": "["},
        {"Origin": "http://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(server, api, headers):
    assert api.get("/cameras", headers=headers).status_code == 403
    assert api.get("/cameras", headers={"Origin": server.root}).status_code == 200


def test_a_search_is_the_librarys(api, gallery):
    crowd(gallery, camera="door", start="2027-01-04T08:15")
    for body, expected in (
        ({"photos": [b64(person(4, 1))], "top": 3}, gallery.find(person(4, 1), top=3)),
        ({"like": [2], "describe": "red top"}, gallery.find(like=2, describe="red top")),
    ):
        found = api.post("/search", json=body).json()
        (lane,) = found.pop("route")["lanes"]
        assert found == json.loads(to_json(expected))
    assert (lane["camera"], lane["stops"][0]["sighting"]["id"], lane["stops"][0]["rank"]) == (
        "door",
        2,
        0,
    )


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/search", {}, 400, "needs a description"),
        ("/search", {"like": [99]}, 404, "no sighting 99"),
        ("/search", {"like": [1], "camera": ["dor"]}, 404, "no camera 'dor'"),
        ("/search", {"like": [1], "after": "03/04/2027"}, 400, "ISO order"),
        ("/search", {"like": [1], "different": [1]}, 400, "cannot be both"),
        ("/search", {"describe": "x" * 1001}, 400, "1,000 characters"),
        ("/search", {"describe": "\ud800"}, 400, "nothing in the description"),
        ("/search", {"photos": ["AAAA"] * 33}, 422, "at most 32"),
        ("/search", {"photos": ["AAAA"]}, 400, "photo 1: not a picture"),
        ("/search", {"photos": ["/etc/passwd"]}, 400, "base64"),
        ("/search", {"like": [1], "explain": "x.png"}, 422, "explain"),
        ("/verdicts", {"a": 1, "b": 1, "same": True}, 400, "two sightings"),
        ("/forget", {"sightings": []}, 422, "at least 1"),
        ("/uploads?name=a.exe", {}, 400, "not named as a video"),
        ("/uploads?name=a.mp4&start=soon", {}, 400, "cannot read the time"),
    ],
)
def test_a_bad_request_is_told_the_cause(api, gallery, path, body, status, cause):
    crowd(gallery, 2)
    refused = api.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert (refused.status_code, cause in refused.json()["detail"]) == (status, True), refused.text


def test_limits_hold_with_or_without_a_stated_length(server, api, gallery):
    address = httpx.URL(server.root)
    for path, size, limit in (("search", 51e6, "50 MB"), ("uploads?name=a.mp4", 21e9, "20,000 MB")):
        with socket.create_connection((address.host, address.port)) as connection:
            head = f"POST /api/{path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret"
            connection.sendall(
                f"{head}\r\nConnection: close\r\nContent-Length: {size:.0f}\r\n\r\n".encode()
            )
            assert re.search(f"(?s)413.*limit of {limit}", connection.makefile().read())
    for path in ("/uploads?name=a.png", "/people", "/search"):
        assert api.post(path, content=(bytes(10**6) for _ in range(51))).status_code == 413
    assert uploads(gallery) == []
    assert api.post("/uploads?name=a.mp4", content=(bytes(10**6) for _ in range(51))).is_success
    assert "not a video" in api.settled()[0]["notes"][0]
    assert uploads(gallery) == []


def test_an_upload_stays_in_the_gallery_until_it_is_forgotten(api, gallery, tmp_path):
    own = save(person(1), tmp_path / "own.png")
    gallery.add(own, crops=True)
    for name in ("../../a.png", "again.png"):
        api.post("/uploads", params={"name": name, "crops": True}, content=png(person(0)))
    assert [job["sightings"] for job in api.settled()] == [1, 0]
    assert uploads(gallery) == [".._.._a.png"]
    assert (gallery._database.folder / "uploads").stat().st_mode & 0o077 == 0
    mine, sent = api.get("/sources").json()
    moved = api.patch(f"/sources/{sent['sha256']}", json={"camera": "gate", "start": "2027-01-04"})
    assert (moved.json()["camera"], api.get("/cameras").json()["gate"]) == ("gate", 1)
    assert api.post("/forget", json={"sightings": [2]}).json()["forgotten"] == [2]
    assert api.delete(f"/sources/{mine['sha256']}").json() == {
        "forgotten": [1],
        "remaining": [str(own)],
    }
    assert (uploads(gallery), own.exists()) == ([], True)


@pytest.mark.usefixtures("spotted")
def test_a_recording_is_cancelled_and_resumed_while_searches_go_on(api, gallery, tmp_path):
    crowd(gallery, 6)
    walk = ("red", lambda t: (25 * (t % 30) - 20, 130))
    clip = film(tmp_path / "a.mp4", walking(150, walk, rate=2.5), 2.5, preset="ultrafast")
    for name in ("a.mp4", "b.mp4"):
        api.post("/uploads", params={"name": name, "camera": "yard"}, content=clip.read_bytes())
    api.post("/jobs/2/cancel")
    while "yard" not in api.get("/cameras").json():
        pass
    api.post("/jobs/1/cancel")
    assert [job["state"] for job in api.settled()] == ["cancelled", "cancelled"]
    source = api.get("/sources").json()[-1]
    assert (source["complete"], uploads(gallery)) == (False, ["a.mp4"])
    api.post(f"/sources/{source['sha256']}/resume")
    with ThreadPoolExecutor(8) as pool:
        bodies = [{"like": [1]}, {"describe": "red top"}] * 12
        assert set(pool.map(lambda body: api.post("/search", json=body).status_code, bodies)) == {
            200
        }
    assert api.settled()[-1]["state"] == "done"
    assert api.get("/cameras").json()["yard"] == 5
    assert api.get("/sightings/7/clip?format=webm").content.startswith(b"\x1aE\xdf\xa3")


@pytest.mark.usefixtures("spotted")
def test_erasing_a_file_stops_its_adding(api, gallery, tmp_path):
    walk = ("red", lambda t: (25 * (t % 30) - 20, 130))
    clip = film(tmp_path / "a.mp4", walking(150, walk, rate=2.5), 2.5, preset="ultrafast")
    api.post("/uploads?name=a.mp4", content=clip.read_bytes())
    while not api.get("/cameras").json():
        pass
    api.delete(f"/sources/{gallery.sources()[0].sha256}")
    assert (api.settled()[0]["state"], gallery.sources(), uploads(gallery)) == ("cancelled", (), [])


def test_browsing_goes_by_time_with_the_undated_last(api, gallery):
    for i, start in enumerate(("2027-01-04T09:00", None, "2027-01-04T08:00", "2027-01-04T10:00")):
        gallery.add(person(i), crops=True, start=start)
    pages = (
        api.get("/sightings", params={"top": 3, "skip": skip}).json() for skip in (0, 3, 10**30)
    )
    assert [[s["id"] for s in page["sightings"]] for page in pages] == [[3, 1, 4], [2], []]


def test_a_report_is_whole_in_itself_and_names_stay_text(api, gallery, tmp_path):
    file = save(person(0, 1), tmp_path / f"{NASTY}.png")
    gallery.add(file, crops=True, camera=NASTY, start="2027-01-04T08:15")
    crowd(gallery, 6)
    gallery.confirm(1, 3, different=True)
    body = {
        "photos": [b64(person(0))],
        "describe": f"red top, {NASTY}",
        "same": [1],
        "different": [4],
    }
    page = api.post("/report", json=body).text
    assert "<img src=x" not in page
    assert all(address.startswith("data:image/jpeg") for address in re.findall('src="(.*?)"', page))
    for said in (
        "&lt;img src=x",
        gallery.sources()[0].sha256,
        "Confirmed by the operator",
        "Somebody else",
        "Different people",
        "2027-01-04 08:15:00",
        "What a probability means",
        "facebook/dinov2-small",
    ):
        assert said in page


def test_verdicts_on_a_search_reorder_it_and_store_nothing(gallery):
    crowd(gallery, 12)
    first, *_, last = (match.sighting.id for match in gallery.find(person(3, 1), top=12))
    told = gallery.find(person(3, 1), top=12, same=last, different=first)
    assert [(m.sighting.id, m.confirmed) for m in (told[0], told[-1])] == [
        (last, True),
        (first, False),
    ]
    assert (told.like, gallery.verdicts(first, last)) == ((last,), ())
    best = gallery.find(describe="red top")[0].sighting
    assert gallery.find(describe="red top", different=best, top=12)[-1].sighting == best
    assert gallery.find(describe="red top", same=best)[0].confirmed


@pytest.mark.usefixtures("spotted")
def test_schemathesis_finds_no_server_error(server, gallery, tmp_path):
    crowd(gallery, 6)
    line = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.root}/openapi.json"),
        *("--header", "Authorization: Bearer secret", "--seed", "1", "--max-examples", "15"),
        *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
        *("--phases", "coverage,fuzzing"),
    ]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert re.search(r"\d{3,} generated", done.stdout)


def test_the_command_prints_a_link_that_works(tmp_path, monkeypatch):
    monkeypatch.setenv("RESIGHT_TOKEN", "a b&c")
    line = sys.executable, "-m", "resight", "serve", "--port", "0", "--gallery", tmp_path
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(text for text in process.stdout if text.startswith("http")).strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=a%20b%26c", link)
            with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
                assert browser.get(browser.get(link).url.join("api/cameras")).json() == {}
        finally:
            process.send_signal(2)
    assert process.returncode == 0
