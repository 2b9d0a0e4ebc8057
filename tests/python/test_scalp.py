"""Positions, maps and spectra, against MNE and SciPy."""

import matplotlib
import mne
import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import RBFInterpolator
from scipy.signal import welch

from support import shared

matplotlib.use("agg")


def test_names_give_the_positions_of_the_ten_five_system():
    known = mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"]
    expected = np.array([p / np.linalg.norm(p) for p in known.values()])
    assert_allclose(polyad.electrode_positions(known), expected, atol=1e-3)
    assert_array_equal(
        polyad.electrode_positions(["EEG FP1-REF", "t3..", "T6", "EEG.O1", "C3-A2"]),
        polyad.electrode_positions(["Fp1", "T7", "P8", "O1", "C3"]),
    )
    assert np.isnan(polyad.electrode_positions(["Fp1-F7", "ECG", "", "C11", "O9", "z", "P"])).all()


def test_a_map_is_the_thin_plate_spline_whatever_the_head_s_size_and_place():
    random = np.random.default_rng(0)
    positions = random.standard_normal((30, 3)) + np.array([0, 0, 1])
    positions /= np.linalg.norm(positions, axis=1, keepdims=True)
    weights = random.standard_normal((30, 3))
    maps = polyad.scalp_maps(positions, weights, 20)
    assert_allclose(np.hypot(*maps.places.T), np.arccos(positions[:, 2]) / (np.pi / 2))
    line = maps.reach * (np.arange(20) - 9.5) / 10
    grid = np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)
    assert_allclose(
        maps.values.reshape(3, -1).T, RBFInterpolator(maps.places, weights)(grid), atol=1e-3
    )
    moved = np.r_[90 * positions + [1, 5, 40], [[np.nan] * 3, [0] * 3]]
    assert_allclose(
        polyad.scalp_maps(moved, np.r_[weights, weights[:2]], 20).values, maps.values, atol=1e-6
    )
    with pytest.raises(ValueError, match="not in one line"):
        polyad.scalp_maps(polyad.electrode_positions(["Fz", "Cz", "Pz", "Oz"]), weights[:4])


def test_maps_of_real_components_match_those_of_mne():
    raw = mne.io.read_raw(shared("eeg/eeglab_data.set"), preload=True).drop_channels(
        ["EOG1", "EOG2"]
    )
    mixing = polyad.ICA(12, "jade").fit(np.diff(raw.get_data()).T).mixing_
    raw.set_montage("spherical_1005", match_case=False)
    maps = polyad.scalp_maps(polyad.electrode_positions(raw.ch_names), mixing)
    line = (np.arange(64) - 31.5) / 32
    inside = np.hypot(*np.meshgrid(line, line)) < 0.8
    for column, ours in zip(mixing.T, maps.values, strict=True):
        image, _ = mne.viz.plot_topomap(column, raw.info, sphere=0.095, contours=0, show=False)
        assert np.corrcoef(image.get_array()[inside], ours[inside])[0, 1] > 0.97


@pytest.mark.parametrize(("count", "length"), [(1000, 64), (64, 64), (96, 64), (50, 4), (9, 2)])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_the_spectrum_is_welch_s(count, length, dtype):
    x = (np.random.default_rng(1).standard_normal((11, count)).cumsum(1) + 5).astype(dtype).T
    expected = welch(x.astype(float), nperseg=length, return_onesided=False, axis=0)[1]
    assert_allclose(polyad.power_spectrum(x, length), expected[: length // 2 + 1], 1e-9, 1e-12)
    with pytest.raises(ValueError, match="power of two"):
        polyad.power_spectrum(x, 6)


def test_a_common_reference_counts_and_a_numbered_cap_does_not():
    places = polyad.electrode_positions
    assert_allclose(places(["Fp1-Cz", "O2-Cz", "T7-Cz"]), places(["Fp1", "O2", "T7"]))
    assert np.isnan(places(["Fp1-F7", "F7-T7", "T7-P7"])).all()
    assert np.isnan(places([f"{bank}{n}" for bank in "ABCD" for n in range(1, 33)])).all()
    assert np.isfinite(places(["F11", "F12", "F7"])[2]).all()
