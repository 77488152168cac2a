import numpy as np
import pytest
from sklearn.svm import SVR

from resight.avatars.shots import percentages
from resight.models import trait_weights
from resight.shape import network, svr
from resight.shape.context import upper_torso
from resight.shape.silhouette import find_silhouette
from resight.training import report, study


@pytest.fixture(scope="module")
def data(walkers):
    outlines = np.stack(
        [upper_torso(find_silhouette(m).cover) for frames in walkers for m in frames]
    )
    avatars = np.arange(54).repeat(2)
    targets = np.array([percentages(avatar) for avatar in avatars], float)
    return study.Data(svr.descriptors(outlines) * 39, avatars, avatars // 9, targets)


@pytest.fixture(scope="module")
def found(data):
    with pytest.MonkeyPatch.context() as patch:
        for module in (study, report):
            patch.setattr(module, "POWERS", np.array([-7, 11]))
        yield study.run_study(data, 2, 0, None)


def test_the_study_has_the_papers_rows_and_beats_its_error(found, tmp_path):
    report.write(found, tmp_path)
    text = (tmp_path / "study.md").read_text()
    assert text.count("| RBF | grid | stratified | 4 |") == text.count("| linear | default |") == 5
    assert all((tmp_path / f"fig{n}.png").stat().st_size > 10_000 for n in (5, 6))
    assert found.held_out["neck"]["avatars"] < 0.078
    assert found.held_out["chest"]["bases"] > found.held_out["chest"]["avatars"]


@pytest.mark.parametrize(("row", "kernel"), [(0, "linear"), (5, "rbf")])
def test_the_default_experiments_are_libsvms(found, data, row, kernel):
    tested = np.isin(data.avatars, np.random.default_rng(0).choice(54, 2, replace=False))
    x, y = data.descriptors, data.targets[:, 0]
    error = (
        SVR(kernel=kernel, gamma="auto").fit(x[~tested], y[~tested]).predict(x[tested]) - y[tested]
    )
    fit = found.fits["neck", study.EXPERIMENTS[row]][0]
    assert fit.test == pytest.approx(np.mean(error**2), rel=0.02, abs=0.01)


@pytest.mark.usefixtures("found")
def test_held_out_errors_cannot_come_from_another_frame_of_the_same_avatar(data):
    labels = np.random.default_rng(0).uniform(size=(54, 5))[data.avatars]
    errors = study.held_out(study.Data(data.descriptors, data.avatars, data.bases, labels))
    assert min(error["avatars"] for error in errors.values()) > 0.25


def test_rebuilt_weights_have_the_shipped_form_and_have_learnt(tmp_path, walkers):
    pytest.importorskip("anny", reason="needs the train extra")
    from resight.avatars.photos import photograph
    from resight.training.examples import make_examples, segmented_examples
    from resight.training.regressors import save, train

    cut = segmented_examples(list(photograph(0, range(8))), 0, None)
    save(train(make_examples(0, 100, None) + cut, 0, None), tmp_path / "weights.npz")
    with np.load(tmp_path / "weights.npz", allow_pickle=False) as arrays:
        weights = {name: arrays[name].astype(np.float32) for name in arrays}
    assert {k: v.shape[1:] for k, v in weights.items()} == {
        k: v.shape[1:] for k, v in trait_weights().items()
    }
    thin, fat = (
        network.read([find_silhouette(frames[0]).cover for frames in walkers[i::9]], weights)
        for i in (5, 6)
    )
    assert (fat.logs[:, 2] > thin.logs[:, 2]).all()
