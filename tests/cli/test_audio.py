import struct
from pathlib import Path

import mne
import numpy as np
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import wavfile

from support import attempt, mixture, read, refusal, run, shared, without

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


def said(*words):
    return " ".join(run("convert", *words, "--force")["assumptions"])


@pytest.mark.parametrize("kind", ["wav", "aiff", "flac", "rf64", "au", "w64", "caf", "ogg", "mp3"])
@pytest.mark.parametrize("lost", [2, 30, 1000])
def test_a_file_that_is_cut_short_is_refused(kind, lost):
    name = f"x.{kind}"
    soundfile.write(name, np.tile(X[:, :2], (10, 1)), 8000)
    assert "header" not in said(name, "--out", "y.npy")
    Path(name).write_bytes(Path(name).read_bytes()[:-lost])
    result = attempt("info", name)  # the MP3 decoder may print a line of its own
    assert result.returncode == 1
    assert "cut short" in result.stderr or "malformed" in result.stderr


@pytest.mark.parametrize("kind", ["wav", "aiff", "rf64", "au", "w64", "caf"])
def test_sound_beyond_the_stated_length_is_named(kind):
    name = f"x.{kind}"
    soundfile.write(name, X, 8000)
    content = Path(name).read_bytes()
    Path(name).write_bytes(content + content[-6000:])
    assert "6000 bytes longer" in said(name, "--out", "y.npy")


@pytest.mark.parametrize(("kind", "words"), [("ogg", "several streams"), ("mp3", "longer")])
def test_joined_files_are_not_taken_for_their_first(kind, words):
    for name in "ab":
        soundfile.write(f"{name}.{kind}", X[:, :2], 8000)
    Path(f"x.{kind}").write_bytes(Path(f"a.{kind}").read_bytes() + Path(f"b.{kind}").read_bytes())
    result = attempt("convert", f"x.{kind}", "--out", "y.npy")
    assert words in result.stdout


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
@pytest.mark.parametrize("loud", [slice(0, 8000), slice(8000, None)])
@pytest.mark.parametrize("tag", [b"", b"ID3\3\0\0\0\0\1\0" + bytes(128)])
def test_an_mp3_without_a_stated_length_is_read_to_its_end(rate, loud, tag):
    x = 0.01 * np.sin(np.arange(48000)[:, None] * [0.05, 0.08])
    x[loud] += np.random.default_rng(0).uniform(-0.5, 0.5, x[loud].shape)
    soundfile.write("whole.mp3", x, rate, bitrate_mode="VARIABLE", compression_level=0.2)
    content = Path("whole.mp3").read_bytes()
    second_frame = content.index(content[:2], content.index(b"LAME") + 36)
    Path("x.mp3").write_bytes(tag + content[second_frame:] + (b"TAG" + bytes(125) if tag else b""))
    found = read("x.mp3")
    assert 48000 <= len(found) <= 50400
    delay = 1105  # of the encoder and the decoder
    assert_allclose(found[delay : delay + 48000], soundfile.read("whole.mp3")[0], 0, 1e-5)


@pytest.mark.parametrize(
    ("name", "rate"), [("y.ogg", 44100), ("y.ogg", 32000), ("y.ogg", 96000), ("y.opus", 48000)]
)
@pytest.mark.parametrize("channels", [5, 6, 7, 8, 9])
def test_a_channel_that_is_coded_as_bass_is_named(name, rate, channels):
    x = 0.3 * np.sin(np.arange(9600)[:, None] * (0.3 + 0.02 * np.arange(channels)))
    soundfile.write("x.wav", x, rate)
    words = said("x.wav", "--out", name)
    lost = np.flatnonzero(soundfile.read(name)[0].std(0) < 0.8 * x.std(0))
    assert list(lost) == [channels - 1] * (f"Channel {channels} " in words)


def test_tags_are_carried_over_and_cues_are_annotations():
    with soundfile.SoundFile("x.wav", "w", 8000, 3) as file:
        file.title = "Flüstern"
        file.write(X)
    content = Path("x.wav").read_bytes()
    content += b"cue " + struct.pack("<4I4s3I", 28, 1, 7, 2000, b"data", 0, 0, 2000)
    Path("x.wav").write_bytes(b"RIFF" + struct.pack("<I", len(content) - 8) + content[8:])
    assert "annotations are not written" in said("x.wav", "--out", "y.flac")
    with soundfile.SoundFile("y.flac") as file:
        assert file.title == "Flüstern"
    assert "tags are not written" in said("x.wav", "--out", "y.edf")
    assert list(mne.io.read_raw("y.edf").annotations.onset) == [0.25]


def test_files_that_do_not_belong_together_are_refused():
    soundfile.write("a.wav", X[:, 0], 8000)
    soundfile.write("b.wav", X[1:, 1], 8000)
    np.save("c.npy", X)
    assert "3999" in refusal("ica", "a.wav", "b.wav", "--out", "model")
    assert "only audio" in refusal("ica", "a.wav", "c.npy", "--out", "model")
