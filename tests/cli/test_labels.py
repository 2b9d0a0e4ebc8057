"""Labels of components, cleaning by them, and the report's scalp maps."""

import base64
import json
import re
from pathlib import Path

import mne
import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_allclose
from scipy.signal import butter, sosfiltfilt

from support import read, refusal, run, shared, without

NAMES = ["Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "T7", "C3", "Cz", "C4", "T8", "P7", "P3", "Pz"]
NAMES += ["P4", "P8", "O1", "O2"]
KINDS = ["eye", "heart", "line", "muscle", "channel", None]


def sphere():
    known = mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"]
    return np.array([known[name] / np.linalg.norm(known[name]) for name in NAMES])


def band(random, count, rate, low, high):
    filters = butter(4, (low, high), "bandpass", fs=rate, output="sos")
    return sosfiltfilt(filters, random.standard_normal(count))


def pulses(times, onsets, width):
    return np.exp(-(((times[:, None] - onsets) / width) ** 2)).sum(1)


def planted(seed, rate=250, mains=50):
    """Samples in microvolts, and the sources of KINDS, of which the last is an alpha rhythm."""
    random = np.random.default_rng(seed)
    times = np.arange(40 * rate) / rate
    beats = np.cumsum(random.normal(random.uniform(0.6, 1.1), 0.04, 70))

    def swelling():
        return band(random, len(times), rate, 0.1, 0.7) ** 2

    def around(name, width):
        return np.exp(-((sphere() - sphere()[NAMES.index(name)]) ** 2).sum(1) / width)

    sources = [
        pulses(times, random.uniform(0, 40, 12), 0.1),
        pulses(times, beats, 0.015) + 0.25 * pulses(times, beats + 0.25, 0.05),
        np.sin(2 * np.pi * mains * times) + 0.2 * np.sin(4 * np.pi * mains * times),
        band(random, len(times), rate, 20, 0.45 * rate) * swelling(),
        random.laplace(size=len(times)),
        band(random, len(times), rate, 8, 12) * swelling(),
    ]
    maps = [
        8 * (around("Fp1", 0.3) + around("Fp2", 0.3)),
        sphere() @ [1, 0.5, 0],
        random.uniform(0.3, 1.5, len(NAMES)),
        2 * around("T7", 0.5),
        3 * around("C4", 0.01),
        3 * around("O1", 0.6),
    ]
    sources = np.transpose([(s - s.mean()) / s.std() for s in sources])
    background = np.transpose([band(random, len(times), rate, 1, 20) for _ in NAMES])
    return 10 * sources @ maps + background @ random.normal(0, 1, (19, 19)), sources


def save(x, names=NAMES):
    np.savetxt("x.csv", x, "%.3f", ",", header=",".join(names), comments="")


def labels_of(sources):
    found = np.corrcoef(sources.T, np.load("model/sources.npy").T)[: len(KINDS), len(KINDS) :]
    components = json.loads(Path("model/summary.json").read_text())["components"]
    return [components[j]["label"] for j in abs(found).argmax(1)], components


@pytest.mark.parametrize(
    ("seed", "rate", "mains"), [(0, 250, 50), (1, 128, 60), (2, 500, 60), (3, 160, 50)]
)
def test_planted_sources_get_their_labels(seed, rate, mains):
    x, sources = planted(seed, rate, mains)
    save(x)
    run("ica", "x.csv", "--rate", rate, "--out", "model")
    labels, components = labels_of(sources)
    assert labels == KINDS
    assert sum(bool(component["label"]) for component in components) == 5
    assert all(bool(c["label"]) == bool(c["evidence"]["reason"]) for c in components)
    listed = [j for j, c in enumerate(components) if c["label"] in ("eye", "heart") or j == 18]
    expected = without(read("x.csv"), "model", listed)
    clean = ["clean", "model", "x.csv", "--remove", "eye,heart,19", "--out", "y.npy", "--force"]
    run(*clean)
    assert_allclose(np.load("y.npy"), expected, atol=1e-9)
    Path("model/summary.json").unlink()  # as from Python
    assert "--rate" in refusal(*clean)
    run(*clean, "--rate", rate)
    assert_allclose(np.load("y.npy"), expected, atol=1e-9)
    assert "the labels eye" in refusal(
        "clean", "model", "x.csv", "--keep", "brain", "--out", "z.npy"
    )


def test_leads_serve_without_positions_even_if_they_are_not_fitted():
    x, sources = planted(4)
    noise = np.random.default_rng(0).normal(0, 0.1, (len(x), 2))
    save(np.c_[x, sources[:, :2] + noise], [f"e{c}" for c in range(19)] + ["VEOG", "ECG II"])
    run("ica", "x.csv", "--rate", 250, "--channels", "1-19", "--out", "model")
    labels, components = labels_of(sources)
    assert labels[:3] == KINDS[:3]
    assert {"VEOG", "ECG II"} <= set(re.findall(r"with ([A-Z ]+)", str(components)))
    assert "<nav>" not in Path("model/report.html").read_text()


@pytest.mark.parametrize("name", ["eeg/eeglab_data.set", "eeg/S001R03.edf"])
def test_real_blinks_are_labelled(name):
    summary = run("ica", shared(name), "--highpass", 1, "--components", 20, "--out", "model")
    forehead = [c for c, name in enumerate(summary["channels"]) if name.lower().startswith("fp")]
    blink = abs(np.load("model/mixing.npy")[forehead].sum(0)).argmax()
    assert summary["components"][blink]["label"] == "eye"
    assert sum(component["label"] == "eye" for component in summary["components"]) <= 3


def test_the_strongest_brain_source_is_no_eye():
    """Its map is broad and peaks at Fz, so against the median it is the EOG that stands out."""
    summary = run("ica", shared("eeg/eeglab_data.set"), "--highpass", 1, "--out", "model")
    strongest = [summary["channels"][c] for c in abs(np.load("model/mixing.npy")).argmax(0)]
    eyes = {n for n, c in zip(strongest, summary["components"], strict=True) if c["label"] == "eye"}
    assert "FPz" in eyes
    assert eyes <= {"FPz", "EOG1", "EOG2"}


@pytest.mark.parametrize(
    "names",
    [
        "Fp1 Fp2",
        "Fp1 Cz O1",
        "F7 F8 T7 T8",
        "Fp1 Cz C3 C4 P7 P8 O1 O2",
        "Fp1-Cz Fp2-Cz F7-Cz F8-Cz C3-Cz C4-Cz O1-Cz O2-Cz",
        "Fp1-F7 F7-T7 T7-P7 P7-O1 Fp2-F8 F8-T8 T8-P8 P8-O2",
    ],
)
def test_blinks_are_found_in_sparse_and_bipolar_montages(names):
    x, sources = planted(6)
    pairs = [[NAMES.index(end) for end in name.split("-")] for name in names.split()]
    save(np.transpose([x[:, p[0]] - x[:, p[1:]].sum(1) for p in pairs]), names.split())
    run("ica", "x.csv", "--rate", 250, "--out", "model")
    assert labels_of(sources)[0][0] == "eye"


def test_a_muscle_under_one_electrode_a_beta_rhythm_and_a_frontal_heart():
    x, sources = planted(7)
    random = np.random.default_rng(7)
    swelling = band(random, len(x), 250, 0.1, 0.7) ** 2
    beta = band(random, len(x), 250, 20, 29) * swelling
    x -= sources[:, 1:4] @ np.linalg.lstsq(sources, x, rcond=None)[0][1:4]
    sources[:, 2] = beta / beta.std()
    sources[:, 1] = np.convolve(sources[:, 1], np.hanning(21), "same")
    sources[:, 1] /= sources[:, 1].std()
    near_c3 = np.exp(-((sphere() - sphere()[NAMES.index("C3")]) ** 2).sum(1) / 0.5)
    maps = [sphere()[:, 1], near_c3, np.eye(19)[NAMES.index("T8")]]
    save(x + 30 * sources[:, 1:4] @ maps)
    run("ica", "x.csv", "--rate", 250, "--out", "model")
    assert labels_of(sources)[0][:4] == ["eye", "heart", None, "muscle"]


def test_notes_tell_of_missing_positions():
    save(planted(5)[0], [f"e{c}" for c in range(19)])
    Path("cap.locs").write_text("1 0 0 e9\n")
    options = ["--rate", 250, "--method", "jade", "--locations", "cap.locs", "--out", "m"]
    assert "no position for e0, e1" in str(run("ica", "x.csv", *options)["assumptions"])
    message = refusal("clean", "m", "x.csv", "--remove", "Eye", "--out", "y.npy")
    assert "eyes could not be looked for" in message


def pictures(*options):
    """The red less the blue of each map, with the nose at the top."""
    run("ica", "x.csv", "--method", "jade", "--components", 5, *options, "--out", "m", "--force")
    page = Path("m/report.html").read_text()
    assert re.findall(r"<a href=#c(\d)><svg", page) == list("12345")
    found = []
    for text in re.findall(r"data:image/bmp;base64,([^']+)", page):
        Path("map.bmp").write_bytes(base64.b64decode(text))
        colours = imread("map.bmp").astype(float)
        found.append(colours[..., 0] - colours[..., 2])
    return np.array(found)


def test_positions_come_from_names_or_from_a_file():
    x = planted(5)[0]
    save(x)
    named = pictures()
    assert named[0][:10].mean() > 50 > abs(named[0][25:]).mean()  # the blink, in front
    right, front, up = 85 * sphere().T
    angles = np.degrees(np.arctan2(right, front)), np.arccos(up / 85) / np.pi
    rows = zip(range(1, 20), *angles, NAMES, strict=True)
    Path("cap.locs").write_text("".join("{} {}\t{}  {}\n".format(*row) for row in rows))
    for axes in ((right, front, up + 40), (front, -right, up)):
        rows = [("name", "x", "y", "z"), *zip(NAMES, *axes, strict=True), ("EOG", *["n/a"] * 3)]
        Path("electrodes.tsv").write_text("".join("{}\t{}\t{}\t{}\n".format(*row) for row in rows))
        assert_allclose(pictures("--locations", "electrodes.tsv"), named, atol=10)
    np.savetxt("x.csv", x, "%.3f", ",")
    assert_allclose(pictures("--locations", "cap.locs"), named, atol=10)
    saved = re.findall("position (.*)", Path("m/model.txt").read_text())
    assert_allclose(np.loadtxt(saved), sphere(), atol=1e-6)
    Path("m/summary.json").unlink()  # so the eyes are looked for again, by the model alone
    clean = ["clean", "m", "x.csv", "--rate", 250, "--remove", "eye", "--out", "y.npy"]
    assert "The components labelled eye: 1." in run(*clean)["assumptions"]
    save(x, [f"e{c}" for c in range(19)])
    assert "none of the channels" in refusal(
        "ica", "x.csv", "--locations", "cap.locs", "--out", "n"
    )
    assert "no column x" in refusal("ica", "x.csv", "--locations", "x.csv", "--out", "n")


def test_the_file_beside_the_positions_gives_their_axes():
    x = planted(5)[0]
    save(x)
    named = pictures()
    save(x, [f"e{c}" for c in range(19)])
    rows = [f"e{c}\t{front}\t{-right}\t{up}\n" for c, (right, front, up) in enumerate(sphere())]
    Path("s1_electrodes.tsv").write_text("name\tx\ty\tz\n" + "".join(rows))
    Path("s1_coordsystem.json").write_text('{"EEGCoordinateSystem": "EEGLAB"}')
    assert_allclose(pictures("--locations", "s1_electrodes.tsv"), named, atol=10)
