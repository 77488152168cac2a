import http.server
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image

import resight
from resight import InputError, ModelError, UsageError
from resight.models import COLOURLESS_FILE, PERSON_FILE, TRAITS_FILE
from resight.models.backbones import DINO
from resight.people import network
from resight.people.parts import Part

from people import save


def test_the_shipped_weights_are_within_their_limit():
    assert sum(f.stat().st_size for f in (PERSON_FILE, COLOURLESS_FILE, TRAITS_FILE)) <= 25e6


def test_it_finds_the_parts_of_avatars_that_it_never_saw(photos, dressed):
    found = np.stack([network.see(views[0]).parts.argmax(axis=0) for views in photos])
    truth = np.stack([Image.open(path) for path in sorted(dressed.glob("parts/*/frame-1/*.png"))])

    def iou(a, b):
        return (a & b).sum() / (a | b).sum()

    assert iou(found > 0, truth > 0) > 0.85
    assert all(
        iou(found == part, truth == part) > 0.7 for part in (Part.HEAD, Part.UPPER, Part.LOWER)
    )


def test_an_embedding_depends_on_its_crop_alone(photos, tmp_path):
    crops = [views[0] for views in photos[:4]]
    together = resight.embed(crops)
    assert (together.shape, together.dtype) == ((4, 768), np.float32)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-3)
    np.testing.assert_array_equal(resight.embed(crops[2]), together[2:3])
    np.testing.assert_array_equal(resight.embed(save(crops[2], tmp_path / "a.png")), together[2:3])
    assert resight.embed([]).shape == (0, 768)


def test_compare_scores_as_find_does(photos, gallery):
    # Crops this small are stored without loss.
    probes, others = ([views[i][:160, :100] for views in photos[:30]] for i in (0, 1))
    scores = resight.compare(probes, others)
    assert np.mean(scores.argmax(axis=1) == np.arange(30)) > 0.7
    gallery.add(others, crops=True)
    found = gallery.find(probes[3], top=30)
    expected = scores[3, [m.sighting.id - 1 for m in found]]
    assert [m.score for m in found] == pytest.approx(expected, abs=1e-3)
    assert resight.compare(probes, []).shape == (30, 0)


@pytest.mark.parametrize("call", [resight.embed, resight.measure, lambda x: resight.compare(x, x)])
@pytest.mark.parametrize(
    "bad",
    [np.zeros((128, 48, 3)), np.zeros((3, 128, 48), np.uint8), np.zeros((0, 48, 3), np.uint8)],
)
def test_a_bad_array_is_told_the_contract(call, bad):
    with pytest.raises(UsageError, match="RGB, height x width x 3, uint8"):
        call(bad)


def test_a_missing_file_never_shifts_the_rows(tmp_path):
    for path in (tmp_path, tmp_path / "none.png"):
        with pytest.raises(InputError, match=tmp_path.name):
            resight.embed(path)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2), (128, 48)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_crop_with_nobody_in_it_breaks_nothing(gallery, photos, shape, level):
    blank = np.full((*shape, 3), level, np.uint8)
    assert np.isfinite(resight.embed(blank)).all()
    assert not any(trait.value for trait in resight.measure(blank)[0].traits.values())
    gallery.add(blank, photos[0][0], crops=True)
    for results in (
        gallery.find(blank, crops=True),
        gallery.find(photos[0][1], describe="red top, slim"),
    ):
        assert np.isfinite([(m.score, m.probability) for m in results]).all()


def test_masks_are_saved_at_the_crops_size(photos, dressed, tmp_path):
    path = save(photos[0][0].repeat(3, axis=0).repeat(3, axis=1), tmp_path / "in" / "a.b.jpg")
    resight.measure(path, photos[1][0], save_masks=tmp_path / "out")
    mask = Image.open(tmp_path / "out" / "a.b.png")
    assert (mask.size, np.unique(mask).tolist()) == (Image.open(path).size, [0, 255])
    truth = np.asarray(Image.open(dressed / "parts/00000/frame-1/parts.png").resize(mask.size, 0))
    assert np.mean((np.asarray(mask) > 0) == (truth > 0)) > 0.9
    assert Image.open(tmp_path / "out" / "1.png").size == photos[1][0].shape[1::-1]


def test_a_mask_never_overwrites_an_input_or_another_mask(photos, tmp_path):
    first, second = (save(photos[0][0], tmp_path / name / "x.png") for name in "ab")
    with pytest.raises(UsageError, match="overwrite an input"):
        resight.measure(first, save_masks=first.parent)
    with pytest.raises(UsageError, match="2 inputs are named x"):
        resight.measure(first, second, save_masks=tmp_path / "out")
    assert first.read_bytes() == second.read_bytes()


def test_a_named_folder_serves_in_place_of_the_download(photos, tmp_path, monkeypatch):
    cached, expected = DINO.file(), network.see(photos[0][0]).embedding
    monkeypatch.setenv("RESIGHT_MODELS", str(tmp_path))
    with pytest.raises(ModelError, match=f"missing: save https://.*{DINO.revision}"):
        network.Network(PERSON_FILE)
    file = tmp_path / "dinov2-small" / "model.safetensors"
    file.parent.mkdir()
    file.write_bytes(cached.read_bytes()[:100_000])
    with pytest.raises(ModelError, match="damaged"):
        network.Network(PERSON_FILE)
    file.write_bytes(cached.read_bytes())
    np.testing.assert_array_equal(network.Network(PERSON_FILE)(photos[0][0]).embedding, expected)


class CutShort(http.server.BaseHTTPRequestHandler):
    """A hub that describes the file, and then refuses it."""

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {
            "X-Repo-Commit": DINO.revision,
            "ETag": "abc",
            "Content-Length": 999,
        }.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.send_error(404)


def test_a_failed_download_is_explained_and_leaves_no_model(photos, tmp_path):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), CutShort) as hub:
        threading.Thread(target=hub.serve_forever).start()
        own = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "RESIGHT_MODELS": "",
            "NO_PROXY": "127.0.0.1",
        }
        command = [
            sys.executable,
            "-m",
            "resight",
            "measure",
            save(photos[0][0], tmp_path / "a.png"),
        ]
        done = subprocess.run(command, env=os.environ | own, capture_output=True, text=True)
        hub.shutdown()
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "cannot download facebook/dinov2-small" in done.stderr
    assert "RESIGHT_MODELS" in done.stderr
    assert not list((tmp_path / "hub").rglob("*.safetensors"))
