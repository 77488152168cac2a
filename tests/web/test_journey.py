"""The app in Chromium, as an operator uses it."""

import base64
import os
import re
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from resight.demo import FOOTAGE
from resight.media.video import Video

from people import crowd, person, save

NASTY = "<img src=x onerror=alert(1)>"
QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
)

expect.set_options(timeout=60_000)


@pytest.fixture
def page(server):
    if not (chromium := shutil.which("chromium")):
        assert not os.environ.get("CI"), "Chromium is missing"
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        own = (server.root, "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        yield page
        browser.close()
    assert faults == []


@pytest.fixture
def check(page, tmp_path):
    def check(name):
        """Hold a page to axe's rules on a laptop and a tablet, and leave pictures of both."""
        for width, height in ((768, 1024), (1366, 768)):
            page.set_viewport_size({"width": width, "height": height})
            page.screenshot(path=tmp_path / f"{name}-{width}.png")
            found = Axe().run(page)
            assert not found.violations_count, found.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth") <= width

    return check


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_whole_journey(page, check, server, gallery, tmp_path):
    page.goto(server.link)
    expect(page.get_by_role("heading", name="There is nobody to find yet")).to_be_visible()
    check("empty")
    page.get_by_role("link", name="Add footage").click()
    (tmp_path / "broken.mp4").write_text("x")
    for camera, start in (("entrance", "08:15"), ("yard", "08:16:12")):
        files = [FOOTAGE / f"{camera}.mp4", *[tmp_path / "broken.mp4"] * (camera == "yard")]
        page.get_by_label("Choose recordings").set_input_files(files)
        page.get_by_label("Where they were taken").fill(camera)
        page.get_by_label(f"Start of {camera}.mp4").fill(f"2027-01-04T{start}")
        press(page, "Add to the gallery")
    expect(page.get_by_role("progressbar", name="Progress of entrance.mp4")).to_be_visible()
    check("adding")
    expect(page.locator(".jobs")).to_contain_text(
        re.compile("Skipped.*Not a video.*Added 5 sightings.*Added 4 sightings")
    )
    expect(page.get_by_role("row", name="yard.mp4")).to_contain_text("2027-01-04 08:16:12")
    check("footage")

    # By description
    page.get_by_role("link", name="Search").click()
    page.get_by_label("Description").fill("yelow top, tall, backpack")
    expect(page.locator(".reading")).to_contain_text(re.compile("yelow.*yellow.*Read as: backpack"))
    page.get_by_label("Description").fill("backpack")
    page.get_by_text("Words it knows").click()
    press(page, "yellow top")
    press(page, "Search")
    finding = page.locator(".results h2")
    expect(finding).to_have_text("2 sightings fit the description")
    check("described")

    # By a scene, in which the person has to be picked
    press(page, "Clear")
    expect(finding).to_contain_text("Start with")
    with Video(FOOTAGE / "entrance.mp4") as video:
        scene = save(next(video.frames(start=4.99)).pixels(), tmp_path / "scene.png")
    page.get_by_label("Choose a photo").set_input_files(scene)
    expect(page.locator(".figure")).to_have_count(4)
    check("pick")
    press(page, "Person 4")
    expect(finding).to_have_text("2 likely sightings")
    expect(page.locator(".lane")).to_have_count(2)
    check("results")
    page.reload()
    expect(finding).to_have_text("2 likely sightings")
    page.go_back()
    page.go_back()
    expect(finding).to_have_text("2 sightings fit the description")
    page.go_forward()
    page.go_forward()
    expect(finding).to_have_text("2 likely sightings")

    # Comparing and judging, by keyboard alone
    page.locator(".card").first.focus()
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog", name="Compare")
    expect(dialog.locator(".traits")).to_be_visible()
    expect(dialog.locator("svg line")).to_have_count(5)
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    check("compare")
    page.keyboard.press("p")
    page.wait_for_function("() => document.querySelector('video')?.currentTime > 0")
    everybody = [sighting.id for sighting in gallery.list()]
    for key, said, stored in (
        ("s", "confirmed", []),
        ("s", "confirmed", [True]),
        ("d", "ruled out", [True, False]),
        ("u", "taken back", [True]),
    ):
        with page.expect_response("**/api/search"):
            page.keyboard.press(key)
        expect(dialog).not_to_have_attribute("aria-busy", "true")
        expect(dialog.locator(".verdict")).to_contain_text(said)
        assert [verdict.same for verdict in gallery.verdicts(everybody)] == stored
    page.keyboard.press("Escape")
    expect(page.locator(".card .confirmed")).to_have_count(2)
    expect(finding).to_have_text("2 likely sightings")  # Not the look-alike who walks beside him
    expect(page.locator(".card:focus")).to_have_count(1)

    with page.expect_download() as download:
        press(page, "Save report")
    download.value.save_as(report := tmp_path / "report.html")
    assert report.read_text().count("Confirmed by the operator") == 2
    assert all(source.sha256 in report.read_text() for source in gallery.sources())

    # Browsing, starting from a sighting, and erasing
    page.get_by_role("link", name="Browse").click()
    page.get_by_role("checkbox", name="yard").check()
    expect(page.locator(".card")).to_have_count(5)
    check("browse")
    page.locator(".card").first.click()
    expect(page.locator(".views img").first).to_be_visible()
    check("sighting")
    press(page, "Find this person")
    expect(finding).to_have_text("Nobody here is likely to be this person")
    page.go_back()
    expect(page.get_by_role("checkbox", name="yard")).to_be_checked()
    page.locator(".tick").first.check()
    for answer, left in (("Keep", 5), ("Erase for good", 4)):
        press(page, "Erase ticked")
        check("erase")
        press(page, answer)
        expect(page.locator(".card")).to_have_count(left)
    page.get_by_role("link", name="Footage").click()
    press(page, "Erase yard.mp4")
    press(page, "Erase for good")
    expect(page.get_by_role("row")).to_have_count(2)
    assert gallery.cameras() == {"entrance": 4}
    assert [path.name for path in tmp_path.glob("gallery/uploads/*/*")] == ["entrance.mp4"]

    page.goto("about:blank")
    page.set_content(report.read_text())
    check("report")
    page.pdf(path=tmp_path / "report.pdf")


def test_verdicts_survive_corrections_back_and_erasure(page, server, gallery, tmp_path):
    crowd(gallery, 8, camera="door")
    page.goto(server.link)
    page.get_by_label("Choose a photo").set_input_files(save(person(0, 1), tmp_path / "a.png"))

    def judge(number, key):
        page.locator(f"#match-{number}").click()
        page.keyboard.press(key)
        expect(page.locator(".verdict")).to_contain_text(f"Sighting {number} is")
        page.go_back()
        expect(page.locator(".card:focus")).to_have_count(1)

    def stored():
        return {(verdict.a, verdict.b, verdict.same) for verdict in gallery.verdicts(range(1, 9))}

    for number, key in ((5, "s"), (1, "s"), (2, "s"), (5, "d")):  # The first is a mistake.
        judge(number, key)
    assert stored() == {(1, 2, True), (1, 5, False)}
    page.get_by_label("Description").fill("red top")
    press(page, "Search")
    press(page, "Undo last verdict")
    expect(page.locator(".card .confirmed")).to_have_count(3)
    assert stored() == {(1, 5, True), (2, 5, True)}
    gallery.forget(5)
    page.reload()
    expect(page.locator(".results")).to_contain_text("taken out of this search: 5")
    expect(page.locator(".card .confirmed")).to_have_count(2)
    page.get_by_label("Choose a photo").set_input_files(save(person(3, 1), tmp_path / "b.png"))
    press(page, "Somebody new")
    expect(page.locator(".card").first).to_have_id("match-4")
    expect(page.locator(".card .confirmed")).to_have_count(0)


def test_names_stay_text_a_photo_is_pasted_and_a_missing_file_is_named(
    page, server, gallery, tmp_path
):
    file = save(person(0), tmp_path / f"{NASTY}.png")
    gallery.add(file, crops=True, camera=NASTY, start="2027-01-04")
    pasted = base64.b64encode(file.read_bytes()).decode()
    file.unlink()
    page.goto(server.root)
    expect(page.get_by_role("alert")).to_contain_text("open the link that resight serve printed")
    page.goto(server.link)
    page.get_by_label("Description").fill(f"red top {NASTY}")
    page.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            const bytes = Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
            clipboardData.items.add(new File([bytes], "a.png"));
            dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        pasted,
    )
    page.locator(".card").click()
    expect(page.get_by_role("alert")).to_contain_text(f"{NASTY}.png is missing")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    for name in ("Search", "Browse", "Footage"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator("main")).to_contain_text(NASTY)
        expect(page.locator("img[src=x]")).to_have_count(0)
