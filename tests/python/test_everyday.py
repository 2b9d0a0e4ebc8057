"""References, types of sensors, wide samples and units, in the package and the command alike."""

import shutil
from pathlib import Path

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import attempt, mixture, refusal, run, shared, without

X = mixture(3000)[0]
pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")


def worst_match(sources, found):
    count = sources.shape[1]
    return abs(np.corrcoef(sources.T, found.T)[:count, count:]).max(1).min()


def both_sources(x, *words, **options):
    np.save("x.npy", x)
    run("ica", "x.npy", "--samples", "rows", "--out", "model", "--force", *words)
    return polyad.ICA(**options).fit_transform(x), np.load("model/sources.npy")


def write_table(path, x, unit):
    header = ",".join(f"{name} [{unit}]" for name in "abcd"[: x.shape[1]])
    np.savetxt(path, x, "%.17g", ",", header=header, comments="")


@pytest.mark.parametrize("repairs", [0, 1])
@pytest.mark.parametrize("offset", [0, 3000])
def test_real_eeg_under_a_float32_reference(offset, repairs):
    raw = np.fromfile(shared("eeg/eeglab_data.fdt"), "<f4").reshape(-1, 32)[:10000]
    x = raw + np.random.default_rng(0).uniform(-offset, offset, 32).astype("f4")
    if repairs:
        x[:, 5] = x[:, 6:9] @ np.array([0.2, 0.5, 0.3], "f4")
    x -= x.mean(1, keepdims=True)
    x -= x.mean(0, dtype="f8").astype("f4")
    for sources in both_sources(x, "--method", "sobi", method="sobi"):
        assert sources.shape[1] == 31 - repairs
    np.save("raw.npy", raw)
    run("clean", "model", "raw.npy", "--remove", "1-3", "--out", "clean.npy")
    for cleaned in (np.load("clean.npy"), polyad.ICA.load("model").remove(raw, [0, 1, 2])):
        assert cleaned.std() < 1.5 * raw.std()


@pytest.mark.parametrize("seed", range(3))
def test_a_source_on_the_smaller_type_of_sensor_is_kept(seed):
    random = np.random.default_rng(seed)
    sources, mixing = random.laplace(size=(4000, 8)), random.standard_normal((30, 8))
    mixing[:20, 0] = 0
    x = sources @ mixing.T + 0.1 * random.standard_normal((4000, 30))
    x[:, 20:] /= 50
    for found in both_sources(x, "--components", 8, n_components=8):
        assert worst_match(sources, found) > 0.98


@pytest.mark.parametrize("axis", [0, 1])
def test_mdl_in_correlated_noise(axis):
    random = np.random.default_rng(axis)
    noise = random.standard_normal((5000, 64))
    for earlier, later in zip(*(noise.swapaxes(0, axis)[i:] for i in (0, 1)), strict=False):
        later += [0.9, 0.3][axis] * earlier
    x = random.laplace(size=(5000, 10)) @ random.standard_normal((10, 64)) + 0.3 * noise
    assert [y.shape[1] for y in both_sources(x, "--mdl", count_by_mdl=True)] == [10, 10]


def test_a_count_with_no_floor_is_doubtful():
    x = np.random.default_rng(0).laplace(size=(3000, 8)) * np.geomspace(1, 0.3, 8)
    with pytest.warns(polyad.NoteWarning, match="unsafe"):
        polyad.ICA(count_by_mdl=True).fit(x)


@pytest.mark.parametrize("noise", [0, 1])
def test_wide_samples(noise):
    random = np.random.default_rng(noise)
    sources = random.uniform(-2, 2, (200, 3))
    x = sources @ random.standard_normal((3, 9000)) + noise * random.standard_normal((200, 9000))
    for found in both_sources(x):
        assert found.shape[1] == 3
        assert worst_match(sources, found) > 0.95
    ica = polyad.ICA().fit(x)
    assert ("estimated_rank" in [note.code for note in ica.report_.notes]) == noise
    assert ica.assess(x).verdicts.shape == (3, 3)
    run("clean", "model", "x.npy", "--samples", "rows", "--remove", "1-3", "--out", "y.npy")
    for cleaned in (ica.remove(x, range(3)), np.load("y.npy")):
        assert_allclose(cleaned.std(0).mean(), noise, atol=0.02)


def test_units_pass_between_the_package_and_the_command():
    ica = polyad.ICA(units="uV", rate=250, highpass=1).fit(X)
    ica.save("ours")
    about = run("info", "ours")
    assert (about["units"], about["rate"], about["highpass"]) == (["uV"] * 4, 250, 1)
    assert_allclose(about["deviations"], ica.scales_[:, 0])
    assert "at 250 Hz" in attempt("info", "ours").stdout
    write_table("volts.csv", X / 1e6, "V")
    run("clean", "ours", "volts.csv", "--remove", 1, "--out", "y.npy")
    assert_allclose(np.load("y.npy") * 1e6, without(X, "ours", [0]), 0, 1e-12)

    run("ica", "volts.csv", "--rate", 100, "--highpass", 2, "--out", "theirs")
    ica = polyad.ICA.load("theirs")
    assert (ica.units_, ica.rate_, ica.highpass_) == (("V",) * 4, 100, 2)
    with pytest.raises(ValueError, match="another unit"):
        ica.remove(X, 0)
    with pytest.raises(ValueError, match="is in T"):
        ica.convert("T")
    for converted in (ica.convert("uV"), ica.convert(scale=1e-6)):
        assert_allclose(converted.remove(X, 0), 1e6 * without(X / 1e6, "theirs", [0]), 0, 1e-12)
    assert (ica.units_[0], ica.check_size) == ("V", True)
    assert_allclose(ica.transform(X[:1]), ica.set_params(check_size=False).transform(X)[:1])


def test_quiet_stretches_pass_and_other_units_do_not():
    x = X * np.repeat([1e-5, 1, 0], 1000)[:, None]
    ica = polyad.ICA().fit(x)
    ica.save("model")
    for part in (x[:1000], x[2000:], x[:1], x[900:2100]):
        assert_allclose(ica.remove(part, 0), without(part, "model", [0]), 0, 1e-12)
        np.save("part.npy", part)
        run("apply", "model", "part.npy", "--samples", "rows", "--out", "y.npy", "--force")
    np.save("other.npy", X / 1000)
    assert "--scale" in refusal("apply", "model", "other.npy", "--out", "z.npy")
    with pytest.raises(ValueError, match="smaller"):
        ica.transform(X / 1000)


@pytest.fixture
def old():
    """The command of release 0.1.0 wrote this folder from 400 samples, so it is never remade."""
    shutil.copytree(Path(__file__).with_name("model_by_0.1.0"), "old")
    return mixture(400, 3)[0]


@pytest.mark.parametrize("has_summary", [True, False])
def test_a_folder_of_version_1_opens(old, has_summary):
    if not has_summary:
        Path("old/summary.json").unlink()
    ica = polyad.ICA.load("old")
    expected = (("uV",) * 3, 100, 5) if has_summary else (None, None, None)
    assert (ica.units_, ica.rate_, ica.highpass_) == expected
    assert list(ica.feature_names_in_) == ["a", "b", "c"]
    assert_allclose(ica.remove(old, 0), without(old, "old", [0]), 0, 1e-12)
    with pytest.raises(ValueError, match="another unit"):
        ica.transform(old / 1e6)
    write_table("milli.csv", old / 1e3, "mV")
    clean = ["clean", "old", "milli.csv", "--remove", 1, "--out", "y.npy"]
    if not has_summary:
        assert "--scale" in refusal(*clean)
    run(*clean, *([] if has_summary else ["--scale", 1e3]))
    assert_allclose(np.load("y.npy") * 1e3, without(old, "old", [0]), 0, 1e-12)


def test_saving_over_a_folder_leaves_nothing_stale():
    np.save("x.npy", X)
    run("ica", "x.npy", "--out", "model")
    Path("model/sources.csv").write_text("the user's own")
    before = sorted(Path("model").iterdir())
    polyad.ICA.load("model").save("model")
    assert sorted(Path("model").iterdir()) == before
    ica = polyad.ICA(2).fit(X)
    ica.save("model")
    left = {path.name for path in Path("model").iterdir()}
    assert left == {"mean.npy", "mixing.npy", "unmixing.npy", "model.txt", "sources.csv"}
    assert_array_equal(polyad.ICA.load("model").components_, ica.components_)


def test_blanks_may_follow_the_numbers_of_a_saved_model():
    polyad.ICA(2).fit(X).save("model")
    description = Path("model/model.txt")
    written = description.read_text()
    description.write_text(written.replace("\n", " \r\n"))
    polyad.ICA.load("model").save("again")
    assert "scales" in written and Path("again/model.txt").read_text() == written


def test_bursts_and_masked_samples_are_still_cleaned():
    x = X @ np.diag([1, 1, 1, 1e-3]) @ mixture(seed=1)[1]
    x[1000:1200] = 3000 * np.random.default_rng(0).standard_normal((200, 4))
    ica = polyad.ICA().fit(x, sample_mask=abs(np.arange(3000) - 1100) > 100)
    ica.save("model")
    assert_allclose(ica.remove(x[1000:1200], 0), without(x[1000:1200], "model", [0]), 1e-9)


def test_wide_samples_and_mdl_take_a_mask():
    random = np.random.default_rng(0)
    for channels, length in ((500, 120), (12, 3000)):
        x = X[:length] @ random.standard_normal((4, channels))
        x += 0.1 * random.standard_normal(x.shape)
        mask = np.arange(length) % 3 > 0
        ica = polyad.ICA(method="jade", count_by_mdl=True)
        assert_allclose(ica.fit(x, sample_mask=mask).mixing_, ica.fit(x[mask]).mixing_, 0, 1e-6)


def test_a_model_that_was_rescaled_by_hand_takes_its_new_unit():
    ica = polyad.ICA().fit(X)
    sources = ica.transform(X)
    ica.mean_, ica.mixing_ = ica.mean_ / 1e6, ica.mixing_ / 1e6
    ica.components_ *= 1e6
    assert_allclose(ica.transform(X / 1e6), sources, 0, 1e-12)


@pytest.mark.parametrize("length", [30, 64, 150])
@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
def test_epochs_may_be_shorter_than_their_channels(length):
    random = np.random.default_rng(length)
    mixing = random.standard_normal((64, 4)) * random.lognormal(size=(64, 1))
    samples = random.laplace(size=(80 * length, 4)) @ mixing.T
    for order in ((0, 1, 2), (0, 2, 1)):
        epochs = samples.reshape(80, length, 64).transpose(order)
        ica = polyad.ICA().fit(epochs)
        assert polyad.amari_index(ica.components_, mixing) < 0.03
        np.testing.assert_allclose(ica.inverse_transform(ica.transform(epochs)), epochs, atol=1e-8)


@pytest.mark.parametrize("shape", ["square", "saw", "ticks", "beats"])
def test_only_pulses_whose_pace_wanders_are_a_heart(shape):
    for seed in range(6):
        random = np.random.default_rng(seed)
        times = np.arange(8000) / 250
        wander = 0 if shape == "ticks" else 0.02
        onsets = np.cumsum(random.normal(random.uniform(0.5, 1.2), wander, 70))
        phase = np.interp(times, onsets, np.arange(70))
        pulses = np.exp(-(((times[:, None] - onsets) / 0.015) ** 2)).sum(1)
        wave = {"square": phase // 1 % 2, "saw": phase % 1}.get(shape, pulses)
        sources = np.c_[wave + 0.01 * random.standard_normal(8000), random.laplace(size=8000)]
        samples = sources @ random.standard_normal((2, 2))
        labels = [found.label for found in polyad.ICA(rate=250).fit(samples).label(samples)]
        assert labels.count("heart") == (shape == "beats")
