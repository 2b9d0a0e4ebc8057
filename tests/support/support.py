"""What the Python tests share: the built command, the real files, and made-up recordings."""

import json
import os
import subprocess
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("POLYAD_BUILD", ROOT / "build"))
COMMAND = BUILD / "cli" / "polyad"
SHARED = ROOT.parent / "shared" / "data"


def shared(name=""):
    if not (SHARED / name).exists():
        pytest.skip(f"there is no {SHARED / name}")
    return SHARED / name


def many_peaks():
    """Packed entries: the product of 9 variables, whose 256 peaks a little noise makes differ."""
    indices = list(combinations_with_replacement(range(9), 9))
    entries = np.random.default_rng(0).standard_normal(len(indices))
    entries[indices.index(tuple(range(9)))] = 1e4
    return entries


def attempt(*words, **options):
    return subprocess.run(
        [COMMAND, *map(str, words)], capture_output=True, text=True, errors="replace", **options
    )


def run(*words):
    """The JSON that a command prints."""
    result = attempt(*words, "--json")
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def refusal(*words, **options):
    """The one line with which a command fails, having written nothing."""
    before = sorted(Path().rglob("*"))
    result = attempt(*words, **options)
    assert result.returncode in (1, 2), result.stderr
    assert (result.stderr.count("\n"), result.stdout) == (1, "")
    assert sorted(Path().rglob("*")) == before
    return result.stderr


def read(path, *options):
    """A file's samples as the command reads them."""
    run("convert", path, *options, "--out", "read.npy", "--force")
    return np.load("read.npy")


def mixture(samples=2000, channels=4, seed=0):
    """Laplace sources under a Gaussian matrix, and that matrix."""
    random = np.random.default_rng(seed)
    mixing = random.standard_normal((channels, channels))
    return random.laplace(size=(samples, channels)) @ mixing.T, mixing


def wide_mixture():
    """Seven uniform sources of unit variance on five channels, and their mixing matrix."""
    random = np.random.default_rng(1)
    mixing = random.standard_normal((5, 7))
    return random.uniform(-1, 1, (200_000, 7)) * np.sqrt(3) @ mixing.T, mixing


def without(samples, folder, components):
    """Cleaning, by its definition."""
    unmixing, mixing, mean = (np.load(f"{folder}/{n}.npy") for n in ("unmixing", "mixing", "mean"))
    return samples - (samples - mean) @ unmixing[components].T @ mixing[:, components].T


def write_edf(path, signals, records, /, sample_bytes=2, tail=b"", **fields):
    """Each signal is a dict of header fields, and `values`: integers, or bytes for each record."""

    def field(value, width):
        return str(value).encode("latin-1").ljust(width)

    def run_of(signal, record):
        if isinstance(signal["values"][0], bytes):
            return signal["values"][record].ljust(signal["samples"] * sample_bytes, b"\0")
        values = np.asarray(signal["values"]).astype("<i4").reshape(records, -1)[record]
        return values.view("u1").reshape(-1, 4)[:, :sample_bytes].tobytes()

    top = 1 << 8 * sample_bytes - 1
    of_file = {
        "version": ("0" if sample_bytes == 2 else "\xffBIOSEMI", 8),
        "patient": ("X X X Subject", 80),
        "recording": ("Startdate 02-MAR-2002 X X X", 80),
        "date": ("02.03.02", 8),
        "time": ("14.30.00", 8),
        "header": (256 * (len(signals) + 1), 8),
        "variant": ("", 44),
        "count": (records, 8),
        "duration": (1, 8),
        "signals": (len(signals), 4),
    }
    of_signal = {
        "label": ("", 16),
        "transducer": ("AgCl", 80),
        "unit": ("uV", 8),
        "low": (-top // 16, 8),
        "high": (top // 16, 8),
        "digital_low": (-top, 8),
        "digital_high": (top - 1, 8),
        "prefilter": ("", 80),
        "samples": (0, 8),
        "reserved": ("", 32),
    }
    signals = [{"samples": len(s["values"]) // records} | s for s in signals]
    Path(path).write_bytes(
        b"".join(field(fields.get(k, v), width) for k, (v, width) in of_file.items())
        + b"".join(
            field(s.get(k, v), width) for k, (v, width) in of_signal.items() for s in signals
        )
        + b"".join(run_of(s, r) for r in range(records) for s in signals)
        + tail
    )
