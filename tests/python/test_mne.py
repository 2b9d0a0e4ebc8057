"""MNE-Python's objects and models, against MNE's own ICA, plain arrays and the command."""

import os
import pickle
import subprocess
import sys
import tracemalloc

import mne
import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import run, shared

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")

NAMES = ["Fp1", "Fp2", "F3", "VEOG", "F4", "C3", "C4", "P3", "P4", "O1", "O2", "STI"]
TYPES = ["eog" if name == "VEOG" else "stim" if name == "STI" else "eeg" for name in NAMES]
GOOD = [name for name in NAMES if name not in ("VEOG", "STI", "C4")]


def recording(seed=0, length=6000, rate=100.0, types=TYPES):
    """Laplace sources in SI units, with an offset, a bad channel and a late first sample."""
    mixing = np.random.default_rng(0).standard_normal((12, 12))
    sizes = [{"mag": 1e-13, "grad": 1e-11}.get(kind, 1e-5) for kind in types]
    data = (mixing @ np.random.default_rng(seed).laplace(size=(12, length)) + 3).T * sizes
    raw = mne.io.RawArray(data.T.copy(), mne.create_info(NAMES, rate, types), first_samp=250)
    raw.info["bads"] = ["C4"]
    return raw


def with_meg():
    return recording(types=["mag"] * 3 + ["eog"] + ["grad"] * 3 + ["eeg"] * 4 + ["stim"])


def projected():
    """A channel is marked bad after it went into the reference, so the others do not sum to 0."""
    raw = recording()
    raw.info["bads"] = []
    raw.set_eeg_reference(projection=True).apply_proj()
    raw.info["bads"] = ["C4"]
    return raw


def epochs_of(raw, **options):
    events = mne.make_fixed_length_events(raw, duration=2)
    return mne.Epochs(raw, events, tmin=0, tmax=1.5, baseline=None, **options)


def assert_same(found, expected, share=1e-9):
    """To a share of each channel's own size."""
    assert (type(found), found.ch_names) == (type(expected), expected.ch_names)
    a, b = found.get_data(), expected.get_data()
    assert (np.abs(a - b).max(-1) <= share * np.abs(b).max(-1)).all()


def theirs(inst, **options):
    return mne.preprocessing.ICA(max_iter=300, random_state=0, **options).fit(inst)


def test_a_raw_is_fitted_on_the_samples_and_channels_that_mne_takes():
    raw = recording().filter(1, None)
    raw.set_annotations(mne.Annotations([3.004, 20, 40], [2.5, 1, 5], ["BAD_a", "blink", "bad b"]))
    ica, peer = polyad.ICA(method="jade").fit(raw), theirs(raw)
    assert list(ica.feature_names_in_) == peer.ch_names == GOOD
    assert ica.report_.samples == peer.n_samples_ == 5250
    assert (ica.units_, ica.rate_, ica.highpass_) == (("V",) * 9, 100, 1)
    assert ica.get_params() == polyad.ICA(method="jade").get_params()
    kept = raw.get_data(GOOD, reject_by_annotation="omit").T
    plain = polyad.ICA(method="jade").fit(kept)
    assert_allclose(ica.mixing_, plain.mixing_, atol=1e-11)
    assert_allclose(ica.transform(raw), plain.transform(raw.get_data(GOOD).T), atol=1e-5)
    assert_allclose(ica.assess(raw).stability, plain.assess(kept).stability, atol=0.02)
    both = polyad.ICA(method="jade").fit(raw, sample_mask=np.arange(6000) < 5000)
    assert both.report_.samples == 4250


@pytest.mark.parametrize("picks", ["eeg", ["eeg", "eog"], ["O2", "C4", "F3"], [0, 1, 5], slice(3)])
def test_picks_are_mne_s(picks):
    raw = recording()
    peer = mne.preprocessing.ICA(random_state=0).fit(raw, picks=picks)
    assert list(polyad.ICA().fit(raw, picks=picks).feature_names_in_) == peer.ch_names


def test_other_channels_pass_through_and_the_input_stays():
    raw = recording()
    raw[NAMES.index("C4"), 100:200] = np.nan
    before = raw.get_data()
    ica = polyad.ICA().fit(raw)
    clean = ica.remove(raw, [0, 2])
    assert_array_equal(raw.get_data(), before)
    assert_array_equal(clean.get_data([3, 6, 11]), before[[3, 6, 11]])
    x = raw.get_data(GOOD).T
    expected = x - (x - ica.mean_) @ ica.components_[[0, 2]].T @ ica.mixing_[:, [0, 2]].T
    assert_allclose(clean.get_data(GOOD).T, expected, atol=1e-17)
    shuffled = raw.copy().reorder_channels(list(np.random.default_rng(0).permutation(NAMES)))
    for result in (
        ica.remove(shuffled, [0, 2]),
        ica.to_mne(shuffled).apply(shuffled, exclude=[0, 2]),
    ):
        assert_allclose(result.get_data(NAMES), clean.get_data(), atol=1e-16)
    with pytest.raises(ValueError, match="none numbered 99"):
        ica.remove(raw, 99, out=raw)
    assert_array_equal(raw.get_data(), before)
    assert ica.remove(raw, [0, 2], out=raw) is raw
    assert_array_equal(raw.get_data(), clean.get_data())


@pytest.mark.parametrize("make", [recording, with_meg, projected])
@pytest.mark.parametrize(
    "options",
    [{}, {"n_components": 5}, {"n_components": 5, "standardize": True}, {"n_components": 1}],
    ids=str,
)
def test_mne_cleans_as_we_do(make, options):
    raw = make()
    ica = polyad.ICA(**options).fit(raw)
    peer = ica.to_mne(raw.info)
    removed = [0, 3][: len(ica.components_)]
    other = recording(1) if make is projected else raw  # there the projector is not yet applied
    for inst in (other, epochs_of(other, preload=True), epochs_of(other).average("all")):
        assert_same(ica.remove(inst, removed), peer.apply(inst.copy(), exclude=removed))
    assert_allclose(peer.get_sources(other).get_data().T, ica.transform(other), atol=1e-7)
    for kind in set(peer.get_channel_types()):
        rows = np.array(peer.get_channel_types()) == kind
        ratios = peer.get_components()[rows] / ica.mixing_[rows]
        assert_allclose(ratios, ratios[0, 0], 1e-6)
    peer.save("saved-ica.fif")
    back = mne.preprocessing.read_ica("saved-ica.fif")
    clean = ica.remove(other, removed)
    assert_same(back.apply(other.copy(), exclude=removed), clean, 1e-6)
    assert_same(polyad.ICA.from_mne(back).remove(other, removed), clean, 1e-6)


@pytest.mark.parametrize("make", [recording, with_meg, projected])
@pytest.mark.parametrize("whitened", [False, True])
def test_we_clean_as_mne_does(make, whitened):
    raw = make()
    peer = theirs(
        raw, n_components=6, noise_cov=mne.compute_raw_covariance(raw) if whitened else None
    )
    ica = polyad.ICA.from_mne(peer)
    other = recording(1) if make is projected else raw
    assert_same(ica.remove(other, [1, 4]), peer.apply(other.copy(), exclude=[1, 4]), 1e-7)
    sources = peer.get_sources(other).get_data().T
    assert_allclose(ica.transform(other), sources, atol=1e-6)
    assert_allclose(ica.transform(other.get_data(peer.ch_names).T), sources, atol=1e-6)


def test_a_loaded_model_has_its_projectors_and_positions(tmp_path):
    raw = projected().set_montage("standard_1020")
    raw.info["chs"][0]["loc"][:3] = np.nan
    ica = polyad.ICA().fit(raw)
    ica.save(tmp_path / "model")
    loaded = polyad.ICA.load(tmp_path / "model")
    assert np.isnan(ica.positions_).any(1).tolist() == [True] + [False] * 8
    assert_array_equal(loaded.positions_, ica.positions_)
    assert_same(loaded.remove(recording(1), [2]), ica.remove(recording(1), [2]))


@pytest.mark.parametrize("size", [0.3, 10, 1e4])
@pytest.mark.parametrize("form", ["list", "padded", "concatenated"])
def test_offsets_between_runs_are_no_source(size, form):
    for seed in range(4):
        random = np.random.default_rng(seed)
        mixing = random.standard_normal((5, 5))
        runs = [
            mne.io.RawArray(
                mixing @ random.laplace(size=(5, length)) + size * random.standard_normal((5, 1)),
                mne.create_info(5, 100, "eeg"),
            )
            for length in (2000, 5000, 3000)
        ]
        if form == "padded":
            runs[1][:, 2000:] = 0
        samples = np.hstack([run.get_data() for run in runs]).T
        runs = mne.concatenate_raws(runs) if form == "concatenated" else runs
        ica = polyad.ICA().fit(runs)
        assert polyad.amari_index(ica.components_, mixing) < 0.02
        assert ica.assess(runs).stability.min() > 0.99
        assert_allclose(ica.transform(runs), (samples - ica.mean_) @ ica.components_.T, atol=1e-6)


def test_runs_that_are_levelled_still_show_their_clipping():
    random = np.random.default_rng(0)
    mixing = random.standard_normal((4, 4))
    runs = [
        mixing @ random.laplace(size=(4, 3000)) + random.standard_normal((4, 1)) for _ in "abcde"
    ]
    limits = np.quantile(np.hstack(runs)[0], [0.025, 0.975])
    for each in runs:
        each[0] = each[0].clip(*limits)
    runs = [mne.io.RawArray(run, mne.create_info(4, 100, "eeg")) for run in runs]
    assert "clipped" in [note.code for note in polyad.ICA().fit(runs).assess(runs).notes]


def test_only_active_projectors_count():
    waiting = recording().set_eeg_reference(projection=True)
    assert len(polyad.ICA().fit(waiting).components_) == theirs(waiting).n_components_ == 9
    ica, peer = polyad.ICA().fit(projected()), theirs(projected())
    assert len(ica.components_) == peer.n_components_ == 8
    assert_same(ica.remove(waiting, []), peer.apply(waiting.copy()))
    assert pickle.loads(pickle.dumps(ica)).projectors_.shape == (1, 9)
    assert ica.fit(waiting.get_data(GOOD).T).projectors_ is None


@pytest.mark.parametrize("count", [(), ("--components", 20)])
def test_the_command_s_model_cleans_volts_and_ours_microvolts(count):
    path = shared("eeg/S001R03.edf")
    raw = mne.io.read_raw_edf(path).crop(0, 30, include_tmax=False)
    raw.info["bads"] = ["C3.."]
    run("ica", path, "--exclude", "C3", "--to", 30, "--method", "sobi", *count, "--out", "theirs")
    polyad.ICA(*count[1:], method="sobi").fit(raw).save("ours")
    for folder, unit in (("theirs", "uV"), ("ours", "V")):
        ica = polyad.ICA.load(folder)
        assert ica.units_ == (unit,) * 63
        run("clean", folder, path, "--to", 30, "--remove", "1,4", "--out", f"{folder}.npy")
        clean = ica.remove(raw, [0, 3])
        assert_allclose(1e6 * clean.get_data().T, np.load(f"{folder}.npy"), atol=1e-4)
        assert_same(ica.to_mne(raw.info).apply(raw.copy().load_data(), exclude=[0, 3]), clean)
        assert clean.annotations == raw.annotations
        renamed = raw.copy().rename_channels(lambda name: name.rstrip(".").upper())
        assert_array_equal(ica.remove(renamed, [0, 3]).get_data(), clean.get_data())
    assert not raw.preload


def test_no_lag_crosses_a_boundary_or_the_end_of_a_run_or_epoch():
    runs = [recording(seed, 300).filter(1, 20, method="iir") for seed in range(3)]
    stack = np.array([part.get_data(GOOD).T for part in runs])

    def fit(x, **options):
        return polyad.ICA(method="sobi", **options).fit(x)

    expected = fit(np.vstack(stack), epoch_length=300)
    joined = mne.concatenate_raws([part.copy() for part in runs])
    epochs = mne.EpochsArray([part.get_data() for part in runs], runs[0].info)
    for x in (runs, joined, epochs, [epochs[:1], epochs[1:]], stack):
        ica = fit(x)
        assert_allclose(ica.mixing_, expected.mixing_, atol=1e-10)
        assert len(ica.assess(x).stability) == 9
    assert np.abs(fit(np.vstack(stack)).mixing_ - expected.mixing_).max() > 1e-7


def test_epochs_keep_their_shape():
    raw = recording().set_annotations(mne.Annotations(10.5, 1, "BAD_"))
    epochs = epochs_of(raw)
    ica = polyad.ICA().fit(epochs)
    stack = epochs.get_data(GOOD).transpose(0, 2, 1)
    assert ica.report_.samples == 29 * 151
    sources = ica.transform(epochs)
    assert sources.shape == (29, 151, 9)
    assert_allclose(ica.transform(stack), sources, atol=1e-12)
    assert_allclose(ica.inverse_transform(sources), stack, atol=1e-16)
    clean = ica.remove(epochs, 1).get_data(GOOD).transpose(0, 2, 1)
    assert_allclose(ica.remove(stack, 1), clean, atol=1e-18)
    mask = np.arange(29)[:, None] < np.full(151, 20)
    assert polyad.ICA().fit(stack, sample_mask=mask).report_.samples == 20 * 151
    assert_allclose(ica.remove(stack, 1, out=stack), clean, atol=1e-18)
    turned = epochs.get_data(GOOD)
    assert_allclose(ica.transform(turned), sources.swapaxes(1, 2), atol=1e-12)
    assert_allclose(ica.remove(turned, 1), clean.swapaxes(1, 2), atol=1e-18)
    assert_allclose(polyad.ICA().fit(turned).mean_, turned.mean((0, 2)), atol=1e-18)
    assert polyad.ICA(epoch_length=8).fit(turned[..., :8]).n_features_in_ == 9


def test_a_channel_that_is_bad_in_one_run_is_left_out_of_all():
    runs = [recording(0), recording(1).reorder_channels(NAMES[::-1])]
    runs[1].info["bads"] = ["O1"]
    ica = polyad.ICA().fit(runs)
    names = [name for name in GOOD if name != "O1"]
    assert list(ica.feature_names_in_) == names
    assert_allclose(ica.mean_, np.hstack([part.get_data(names) for part in runs]).mean(1))
    assert_same(ica.remove(runs, 0)[1], ica.remove(runs[1], 0), 0)


def test_errors_name_their_cause():
    raw = recording()
    ica = polyad.ICA().fit(raw)
    fewer, faster = raw.copy().drop_channels(["P3"]), recording(rate=128.0)
    for use in (ica.transform, ica.assess, ica.label, ica.to_mne, lambda x: ica.remove(x, 0)):
        with pytest.raises(ValueError, match="lack the channel 'P3', which the model needs"):
            use(fewer)
    for runs, cause in (
        ([raw, fewer], "run 1 lacks the channel 'P3', which run 0 has"),
        ([fewer, raw], "run 0 lacks the channel 'P3', which run 1 has"),
        ([raw, faster], "run 1 has a rate of 128 Hz, and run 0 one of 100 Hz"),
        ([raw, projected()], "run 1 has other active projectors"),
        ([raw, epochs_of(raw)], "all Raw or all Epochs"),
    ):
        with pytest.raises((ValueError, TypeError), match=cause):
            polyad.ICA().fit(runs)
    with pytest.raises(ValueError, match=r"128 Hz.*100 Hz"):
        ica.assess(faster)
    assert_array_equal(ica.transform(faster), ica.transform(raw))  # a fit may be of fewer samples
    with pytest.raises(TypeError, match="picks are for MNE's objects"):
        polyad.ICA().fit(raw.get_data().T, picks="eeg")
    with pytest.raises(TypeError, match="only be X"):
        ica.remove(raw, 0, out=raw.copy())
    with pytest.raises(ValueError, match="4 channels without names"):
        polyad.ICA().fit(raw.get_data()[:4].T).transform(raw)
    with pytest.raises(ValueError, match="MVDR"):
        polyad.ICA(5, white_noise=True, beamformer="mvdr").fit(raw).to_mne(raw.info)
    with pytest.raises(ValueError, match="fitted"):
        polyad.ICA.from_mne(mne.preprocessing.ICA())


def test_cleaning_holds_one_more_copy():
    raw = recording(length=200_000)
    tracemalloc.start()
    polyad.ICA(method="jade").fit(raw).remove(raw, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.25 * raw.get_data().nbytes


@pytest.fixture(scope="module")
def blinks():
    raw = mne.io.read_raw_edf(shared("eeg/S001R03.edf"), preload=True).crop(0, 60)
    places = dict(zip(raw.ch_names, 0.095 * polyad.electrode_positions(raw.ch_names), strict=True))
    raw.set_montage(mne.channels.make_dig_montage(places, coord_frame="head"))
    raw.set_eeg_reference().filter(1, None)
    return raw, polyad.ICA(15, "picard").fit(raw)


def test_mne_s_tools_work_on_our_model(blinks):
    raw, ica = blinks
    peer = ica.to_mne(raw.info)
    assert peer.find_bads_eog(raw, "Fp1.", threshold=0.8, measure="correlation")[0] == [0]
    assert ica.label(raw)[0].label == "eye"
    assert len(peer.plot_components([0, 1], show=False).axes) == 2
    share = peer.get_explained_variance_ratio(raw, components=0)["eeg"]
    assert share == pytest.approx(ica.report_.variance_share[0], abs=0.1)
    assert "15 ICA components" in repr(peer)


@pytest.mark.filterwarnings("ignore:The provided Raw instance is not filtered")
def test_iclabel_finds_the_blink(blinks):
    icalabel = pytest.importorskip("mne_icalabel")
    raw, ica = blinks
    assert icalabel.label_components(raw, ica.to_mne(raw), "iclabel")["labels"][0] == "eye blink"


def test_labels_take_leads_by_their_type():
    random = np.random.default_rng(0)
    sources = random.laplace(size=(6, 12000))
    sources[0] = 8 * np.convolve(random.random(12000) < 0.003, np.hanning(30), "same")
    lead = sources[0] + 0.1 * random.standard_normal(12000)
    data = 1e-5 * np.vstack([random.uniform(0.5, 1.5, (6, 6)) @ sources, lead])
    raw = mne.io.RawArray(data, mne.create_info([*"abcdef", "left"], 100, ["eeg"] * 6 + ["eog"]))
    ica = polyad.ICA().fit(raw)
    blink = np.abs(np.corrcoef(lead, ica.transform(raw).T)[0, 1:]).argmax()
    for labels in (ica.label(raw), ica.label(data[:6].T, leads={"EOG": lead})):
        assert [j for j, found in enumerate(labels) if found.label == "eye"] == [blink]
        assert labels[blink].eye_correlation > 0.9
    raw.info["bads"] = ["left"]
    assert np.isnan(ica.label(raw)[blink].eye_correlation)
    with pytest.raises(ValueError, match="rate"):
        polyad.ICA().fit(data.T).label(data.T)


def test_neither_mne_nor_matplotlib_is_imported_for_arrays():
    script = """if True:
        import sys, numpy, polyad
        assert "sklearn" not in sys.modules
        x = numpy.random.default_rng(0).laplace(size=(9, 200, 3))
        repr(polyad.ICA().fit(x)), repr(polyad.cp(x, 1))
        assert not {"mne", "matplotlib"} & set(sys.modules)"""
    path = os.path.dirname(os.path.dirname(polyad.__file__))
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": path}, check=True
    )


def test_a_recording_without_channels_to_fit_says_why():
    raw = recording()
    raw.info["bads"] = list(NAMES)
    with pytest.raises(ValueError, match="marked bad"):
        polyad.ICA().fit(raw)
    with pytest.raises(ValueError, match="no data channels, only misc"):
        polyad.ICA().fit(recording(types=["misc"] * 12))
