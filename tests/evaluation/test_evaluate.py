import json

import numpy as np
import pytest

from resight import InputError, UsageError, evaluate
from resight.evaluation.layouts import read_data_set
from resight.evaluation.protocols import confirmed_pairs, plan

from people import person, save


def make(folder, names, people=24):
    """Write each person once for each name, a format string of their number."""
    for number in range(people):
        for shot, name in enumerate(names):
            save(person(number, shot), folder / name.format(number * 2 + 1))
    return folder


@pytest.fixture
def viper(tmp_path):
    return make(tmp_path / "2024_c1", ["cam_a/{:03}_0.bmp", "cam_b/{:03}_90.bmp"])


@pytest.fixture
def market(tmp_path):
    names = ["query/{:04}_c1s1_000001_00.png", "bounding_box_test/{:04}_c2s1_000002_00.png"]
    folder = make(tmp_path / "2024_c1", names, 12)
    for number in range(12, 24):
        save(person(number), folder / f"bounding_box_train/{number + 100:04}_c1s1_000001_00.png")
    return folder


@pytest.mark.parametrize(
    ("names", "layout", "queries", "gallery"),
    [
        (["cam_a/{:03}_0.bmp", "cam_b/{:03}_90.bmp"], "VIPeR", 12, 12),
        ([f"campus/{{:04}}00{n}.png" for n in (1, 2, 3, 4)], "CUHK01", 24, 24),
        (["p{}/door/x.png", "p{}/hall/x.png", "p{}/hall/y.png"], "PERSON/CAMERA folders", 12, 24),
        (["p{}/door/x.png", "p{}/hall/x.png", "p{}/yard/x.png"], "PERSON/CAMERA folders", 36, 36),
    ],
)
def test_layouts(tmp_path, names, layout, queries, gallery):
    found = evaluate(make(tmp_path, names), trials=2)
    assert (found.layout, found.queries, found.gallery, found.unmatched) == (
        layout,
        2 * queries,
        gallery,
        0,
    )
    assert (found.rank1, found.rank20) == (100, 100)
    assert found.map > 95


def test_wrong_labels_score_badly_and_change_no_score(viper, tmp_path):
    options = {"splits": tmp_path / "splits.json", "scores": tmp_path / "scores.npz"}
    options["splits"].write_text(
        json.dumps([{"reference": [*range(25, 48, 2)], "test": [*range(1, 24, 2)]}])
    )
    evaluate(viper, **options)
    before = np.load(options["scores"])["learned/0"]
    for number in range(12):
        save(person((number + 1) % 12, 0), viper / f"cam_a/{number * 2 + 1:03}_0.bmp")
    assert evaluate(viper, **options).rank1 == 0
    np.testing.assert_allclose(
        np.load(options["scores"])["learned/0"], np.roll(before, -1, axis=1), atol=2e-4
    )


def test_halves_are_seeded_disjoint_and_referenced_across_cameras(viper):
    data = read_data_set(viper)
    _, trials = plan(data, None, None, 0, None)
    assert len({tuple(trial.probes) for trial in trials}) == 10
    assert plan(data, 3, None, 0, None)[1] == trials[:3] != plan(data, 3, None, 1, None)[1]
    for trial in trials:
        sides = trial.probes, trial.gallery, trial.reference, trial.probe_reference
        assert [{data.samples[i].camera for i in side} for side in sides] == [
            {"cam_b"},
            {"cam_a"},
            {"cam_a"},
            {"cam_b"},
        ]
        probes, gallery, reference, others = (
            {data.samples[i].person for i in side} for side in sides
        )
        assert probes == gallery
        assert not probes & (reference | others)


def test_confirmed_pairs_are_true_and_come_from_the_training_half_alone(viper, tmp_path):
    data = read_data_set(viper)
    (trial,) = plan(data, 1, None, 0, None)[1]
    pairs = confirmed_pairs(data, trial, 12)
    assert {*pairs.ravel()} == {*trial.reference, *trial.probe_reference}
    assert all(data.samples[a].person == data.samples[b].person for a, b in pairs)
    scores = []
    for count in (0, 12):
        found = evaluate(viper, trials=1, confirmed=count, scores=tmp_path / "s.npz")
        scores.append(np.load(tmp_path / "s.npz")["learned/0"])
    assert "12 confirmed pairs" in found.protocol
    assert not np.allclose(*scores)


def test_test_people_are_never_confirmed_even_as_their_own_references(tmp_path):
    folder = make(tmp_path, ["p{}/door/x.png", "p{}/hall/x.png"], 2)
    with pytest.raises(UsageError, match="only 0 pairs"):
        evaluate(folder, confirmed=1)


def test_market_conventions(market):
    test = market / "bounding_box_test"
    save(person(0), test / "-1_c2s1_000009_00.png")  # Junk: the query itself, but ignored
    save(person(1), test / "0003_c1s1_000009_00.png")  # The same person on the same camera
    assert evaluate(market).rank1 == 100
    save(person(2), test / "0000_c2s1_000009_00.png")  # A distractor that beats the true match
    save(person(30), market / "query/0999_c1s1_000001_00.png")
    found = evaluate(market)
    assert (found.protocol, found.trials, found.queries, found.unmatched, found.gallery) == (
        "fixed split",
        1,
        12,
        1,
        14,
    )
    assert found.rank1 == pytest.approx(100 * 11 / 12)
    assert "Left out 1" in found.notes[0]


def test_one_camera_counts_its_other_pictures_but_never_the_query_itself(tmp_path):
    folder = make(tmp_path, ["p{}/door/x.png", "p{}/door/y.png"])
    found = evaluate(folder, trials=1)
    assert (found.rank1, found.queries) == (100, 12)
    assert "one camera" in found.notes[0]
    for number in range(24):
        save(person(number // 2 + 24, number), folder / f"p{number * 2 + 1}/door/y.png")
    assert evaluate(folder, trials=1).rank1 < 40


# The two list the references in different orders, which can swap the last principal component.
@pytest.mark.parametrize(
    ("method", "options", "tolerance"),
    [
        ("adaptive", {"settings": {"dimensions": 0}}, 1e-4),
        ("adaptive", {}, 1e-2),
        ("pridd", {"settings": {"dimensions": 0}, "mask": "silhouette"}, 1e-4),
        ("learned", {}, 1e-3),
    ],
)
def test_evaluate_scores_as_find_does(tmp_path, gallery, method, options, tolerance):
    names = ["query/{:04}_c1s1_000001_00.png", "bounding_box_test/{:04}_c2s1_000002_00.png"]
    folder = make(tmp_path / "set", names, 14)
    evaluate(folder, scores=tmp_path / "scores.npz", method=method, **options)
    saved = np.load(tmp_path / "scores.npz")
    gallery.add(folder / "bounding_box_test", crops=True)
    found = {
        m.source: m.score
        for m in gallery.find(folder / saved["probes/0"][3], top=14, method=method, **options)
    }
    assert [found[folder / name] for name in saved["gallery/0"]] == pytest.approx(
        saved[f"{method}/0"][3], rel=tolerance, abs=tolerance
    )


def test_several_methods_a_shortlist_and_a_plot(viper, tmp_path):
    found = evaluate(
        viper, method=["pridd", "patmatch"], trials=2, shortlist=3, plot=tmp_path / "cmc.svg"
    )
    assert [(r.method, r.mask, r.rank1) for r in found.methods] == [
        ("pridd", "none", 100),
        ("patmatch", "none", 100),
    ]
    assert found.methods[0].salience_seconds > found.methods[1].salience_seconds == 0
    assert "100.0%  patmatch" in (tmp_path / "cmc.svg").read_text()


@pytest.mark.parametrize(
    ("name", "cause"), [("cam_a/holiday.bmp", "does not fit"), ("cam_a/001_0.bmp", "empty")]
)
def test_a_bad_file_is_named(viper, name, cause):
    (viper / name).write_bytes(b"")
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        evaluate(viper)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_splits_as_windows_saves_them(viper, tmp_path, encoding):
    trial = {"reference": ["001", "003"], "test": ["005", "007", "009"]}
    (tmp_path / "s.json").write_text(json.dumps([trial]), encoding)
    assert evaluate(viper, splits=tmp_path / "s.json").queries == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not JSON"),
        ("{}", "a list of trials"),
        ('[{"test": ["001"]}]', "trial 1 does not fit"),
        ('[{"reference": [], "test": ["002"]}]', "'002', who is not"),
        ('[{"reference": ["001"], "test": ["001"]}]', "both reference and test"),
    ],
)
def test_bad_splits_are_explained(viper, tmp_path, text, cause):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        evaluate(viper, splits=tmp_path / "s.json")


@pytest.mark.parametrize(
    "options",
    [
        {"trials": 0},
        {"seed": -1},
        {"probe": "cam_c"},
        {"method": []},
        {"confirmed": -1},
        {"confirmed": 13},
    ],
)
def test_bad_options_are_refused(viper, options):
    with pytest.raises(UsageError):
        evaluate(viper, **options)


@pytest.mark.parametrize("shortlist", [0, 1])
def test_ties_never_favour_the_true_match(tmp_path, shortlist):
    for number in range(8):
        for camera in "ab":
            save(person(0), tmp_path / f"p{number}" / camera / "x.png")
    found = evaluate(tmp_path, trials=1, shortlist=shortlist)
    assert (found.rank1, found.map) == (0, 25)


def test_equal_names_in_different_folders_are_different_pictures(tmp_path):
    folder = make(tmp_path, ["p{}/door/monday/x.png", "p{}/door/friday/x.png"], 6)
    assert evaluate(folder, trials=1).queries == 3


def test_a_half_with_no_match_is_left_out(tmp_path):
    make(make(tmp_path, ["p{}/door/x.png"], 6), ["p{}/hall/x.png"], 1)
    found = evaluate(tmp_path)
    assert 0 < found.trials == found.queries < 10
    assert f"Left out {10 - found.trials} of the trials" in found.notes[0]


def test_the_folder_above_a_data_set_is_explained(viper):
    with pytest.raises(InputError, match=r"only one person, '2024_c1'.*cam_a"):
        evaluate(viper.parent)
