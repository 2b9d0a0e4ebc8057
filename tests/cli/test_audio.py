from pathlib import Path

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import wavfile

from support import mixture, read, refusal, run, shared, without

X = mixture(4000, 3)[0] / 30


def test_real_files_read_as_in_scipy():
    paths = [shared(f"audio/source{n}.wav") for n in (5, 7, 9)]
    expected = np.transpose([wavfile.read(path)[1] / 128 - 1 for path in paths])
    assert_array_equal(read(*paths), expected)


@pytest.mark.parametrize(
    ("name", "kind"), [("x.wav", "PCM_16"), ("x.flac", "PCM_24"), ("x.aiff", "FLOAT")]
)
def test_sources_can_be_played_and_a_recording_cleaned(name, kind):
    soundfile.write(name, X, 8000, kind)
    x = soundfile.read(name)[0]
    run("ica", name, "--memory", 0.01, "--out", "model")
    for j, source in enumerate(np.load("model/sources.npy").T):
        sound, rate = soundfile.read(f"model/component{j + 1}.wav")
        assert rate == 8000
        assert_allclose(sound, 0.9 * source / np.abs(source).max(), 0, 1e-7)
    run("clean", "model", name, "--keep", "1,3", "--out", "y" + name)
    assert_allclose(soundfile.read("y" + name)[0], without(x, "model", [1]), 0, 2e-7)
    run("ica", name, "--components", 2, "--out", "model", "--force")
    assert not Path("model/component3.wav").exists()


def test_loud_samples_do_not_wrap():
    np.save("x.npy", X * 100)
    run("convert", "x.npy", "--rate", 8000, "--out", "y.wav")
    assert_allclose(soundfile.read("y.wav")[0], X * 100, 1e-7)
    assert b"PEAK" not in Path("y.wav").read_bytes()[:200]
    summary = run("convert", "x.npy", "--rate", 8000, "--out", "y.flac")
    assert "do not clip" in summary["assumptions"][-1]
    assert_allclose(soundfile.read("y.flac")[0], 0.9 * X / np.abs(X).max(), 0, 2e-7)


@pytest.mark.parametrize("name", ["x.wav", "x.aiff", "x.flac"])
def test_a_file_that_is_cut_short_is_refused(name):
    soundfile.write(name, X, 8000)
    Path(name).write_bytes(Path(name).read_bytes()[:-3000])
    assert "cut short" in refusal("info", name)


def test_files_that_do_not_belong_together_are_refused():
    soundfile.write("a.wav", X[:, 0], 8000)
    soundfile.write("b.wav", X[1:, 1], 8000)
    np.save("c.npy", X)
    assert "3999" in refusal("ica", "a.wav", "b.wav", "--out", "model")
    assert "only audio" in refusal("ica", "a.wav", "c.npy", "--out", "model")
