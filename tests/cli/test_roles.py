"""Only signals are mixed, and every other column comes back as it was."""

import csv
from pathlib import Path

import numpy as np
import pyedflib
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from support import mixture, read, refusal, run, without, write_edf

N = 600
X = np.round(20 * mixture(N)[0], 2)
COUNT = np.arange(N)
RANDOM = np.random.default_rng(0)
EEG = dict(zip(("F4", "Cz", "C4", "P3"), X.T, strict=True))
PLAIN = dict(zip("abcd", X.T, strict=True))


def held(values):
    return np.repeat(values, N // len(values))


def save(columns, top="", names=True, path="x.csv"):
    rows = zip(*(np.asarray(c).tolist() for c in columns.values()), strict=True)
    lines = [",".join(columns)] * names + [",".join(map(str, row)) for row in rows]
    Path(path).write_text(top + "\n".join(lines) + "\n")


def cells(path):
    return list(csv.reader(Path(path).read_text().splitlines()))


def roles(path, *options):
    return [channel["role"] for channel in run("info", path, *options)["channels"]]


BY_CONTENT = {
    "wrapping counter": (COUNT % 256, "counter"),
    "counter with drops": (np.delete(np.arange(N + 3), [50, 200, 201]) % 128, "counter"),
    "milliseconds": (COUNT * 1000 // 128 % 1000, "counter"),
    "index": (COUNT + 1, "time"),
    "packet times": (np.round(1.7e9 + COUNT // 12 * 0.048, 3), "time"),
    "nanoseconds": (1_700_000_000_000_000_001 + COUNT * 4_000_003, "time"),
    "pulses": (7 * (COUNT % 97 == 5), "status"),
    "one late event": (1 * (COUNT == N - 2), "status"),
    "classes in order": (held([0, 1, 2]), "status"),
    "shuffled classes": (RANDOM.integers(0, 3, N), "status"),
    "zeros between readings": (np.round(RANDOM.random(N), 3) * (COUNT % 10 == 3), "reading"),
    "voltage": (held([3.91, 3.9, 3.88, 3.87]), "reading"),
    "slow sensor": (held(np.round(RANDOM.standard_normal(60), 3)), "reading"),
}


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize("kind", BY_CONTENT)
def test_content_sets_a_column_aside(kind, names):
    values, role = BY_CONTENT[kind]
    save({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "other": values, "d": X[:, 3]}, names=names)
    found = run("info", "x.csv")["channels"]
    assert [channel["role"] for channel in found] == ["signal"] * 3 + [role, "signal"]
    assert [bool(channel["reason"]) for channel in found] == [False] * 3 + [True, False]
    run("ica", "x.csv", "--out", "model")
    run("clean", "model", "x.csv", "--remove", 1, "--out", "y.csv")
    assert [row[3] for row in cells("y.csv")] == [row[3] for row in cells("x.csv")]
    cleaned = np.loadtxt("y.csv", delimiter=",", skiprows=int(names), usecols=(0, 1, 2, 4))
    assert_allclose(cleaned, without(X, "model", [0]), atol=1e-10)


def test_the_rules_hold_in_every_format():
    x = np.c_[np.round(X), COUNT % 128, held([0, 4, 2])]
    np.save("x.npy", x.astype("f4"))
    savemat("x.mat", {"data": x.T})
    write_edf("x.edf", [{"label": f"s{c}", "values": 16 * v} for c, v in enumerate(x.T)], 6)
    for path in ("x.npy", "x.mat", "x.edf"):
        assert roles(path) == ["signal"] * 4 + ["counter", "status"]
    assert roles("x.npy", "--memory", 0.001) == ["signal"] * 4 + ["counter", "status"]


def test_a_board_keeps_its_counter_and_accelerometer():
    motion = {f"Accel Channel {c}": np.round(RANDOM.normal(c, 0.02, N), 3) for c in range(3)}
    exg = {f"EXG Channel {c}": X[:, c] for c in range(4)}
    stamps = np.round(1.6e9 + COUNT // 8 * 0.0323 + RANDOM.uniform(0, 0.01, N // 8).repeat(8), 3)
    top = "%Raw EEG, from a board\n%Sample Rate = 250 Hz\n"
    save({"Sample Index": COUNT % 256} | exg | motion | {"Timestamp": stamps}, top)
    summary = run("ica", "x.csv", "--out", "model")
    assert (summary["channels"], summary["rate"]) == (list(exg), 250)
    run("clean", "model", "x.csv", "--remove", 1, "--out", "y.csv")
    run("convert", "x.csv", "--highpass", 2, "--out", "z.csv")
    for path in ("y.csv", "z.csv"):
        assert Path(path).read_text().startswith(top)
        for before, after in zip(cells("x.csv")[2:], cells(path)[2:], strict=True):
            assert (after[0], after[5:]) == (before[0], before[5:])
    run("convert", "x.csv", "--channels", "2-3", "--from", 1, "--out", "some.csv")
    assert Path("some.csv").read_text().startswith(top)
    assert "comments" in str(run("convert", "x.csv", "--out", "y.npy"))


def test_names_decide_what_content_leaves_open():
    noise = np.round(RANDOM.standard_normal(N), 3)
    others = {"CQ_F4": held([4]), "BATTERY": held([90]), "Marker0": held([0]), "GYROX": noise}
    save(EEG | others | {"Digital 1": held([0]), "O1": held([0]), "ECG": noise[::-1]})
    aside = ["reading", "reading", "status", "motion", "reading"]
    assert roles("x.csv") == ["signal"] * 4 + aside + ["signal"] * 2
    chosen = run("ica", "x.csv", "--channels", "F4-P3,GYROX", "--out", "model")["channels"]
    assert chosen == [*EEG, "GYROX"]


@pytest.mark.parametrize(
    "names", [("acc_x", "acc_y", "acc_z", "gyro_x"), ("time_on_task", "t", "Event rate", "count")]
)
def test_names_alone_set_no_signal_aside(names):
    save(dict(zip(names, X.T, strict=True)))
    assert roles("x.csv") == ["signal"] * 4


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("period", [1, 20])
def test_mixtures_of_discrete_sources_are_signals(seed, period):
    random = np.random.default_rng(seed)
    count = 2 + seed
    sources = random.integers(0, 2, (N // period, count)).repeat(period, 0)
    for mixing in (
        random.standard_normal((count, count)),
        np.triu(random.integers(1, 4, (count,) * 2)),
    ):
        np.save("x.npy", sources @ mixing)
        assert roles("x.npy") == ["signal"] * count


def test_faint_slow_and_bursting_channels_are_signals():
    faint = np.round(RANDOM.normal(0, 1, N))
    burst = np.where(COUNT > 560, X[:, 0] + X[:, 1], 0)
    save(PLAIN | {"e": faint, "f": burst, "g": np.sin(np.linspace(-1.5, 1.5, N))})
    assert roles("x.csv") == ["signal"] * 7


def dropping(rate, *samples):
    return np.delete(np.arange(N + len(samples)), samples) / rate


@pytest.mark.parametrize("names", [True, False])
@pytest.mark.parametrize(
    ("times", "rate", "stretches"),
    [
        (np.round(dropping(200, 104), 3), 200, 1),
        (np.round(dropping(100, 300), 2), 100, 1),
        (np.round(dropping(256, 30, 31, 400), 3), 256, 1),
        (dropping(500, *range(7, N, 12)), 500, 1),
        (np.round(COUNT / 80, 2), 80, 1),
        (np.round(COUNT / 100 + 5 * (COUNT >= 250), 2), 100, 2),
        (COUNT / 128 + 0.3 * (COUNT // 150), 128, 4),
        (COUNT / 250 + RANDOM.uniform(0, 0.0008, N), 250, 1),
        (COUNT / 250 + RANDOM.uniform(0, 0.0039, N) + 9 * (COUNT >= 400), 250, 2),
    ],
)
def test_clocks_give_their_rate_and_their_gaps(times, rate, stretches, names):
    save({"time": times} | EEG, names=names)
    about = run("info", "x.csv")
    assert (about["rate"], about["stretches"]) == (rate, stretches)
    assert [channel["role"] for channel in about["channels"]] == ["time"] + ["signal"] * 4
    assert roles("x.csv", "--time-column", "no") == ["signal"] * 5


def test_time_that_starts_again_is_a_break():
    save({"time": np.round(COUNT % 200 / 100 - 0.5, 2)} | EEG)
    about = run("info", "x.csv")
    assert (about["rate"], about["stretches"]) == (100, 3)


@pytest.mark.parametrize("memory", [100, 0.001])
def test_a_filter_keeps_the_times_and_stops_at_their_gaps(memory):
    times = 12 + COUNT / 100 + 5 * (COUNT >= 250)
    np.save("x.npy", np.c_[times, X + 1000 * (COUNT >= 250)[:, None]])
    filtered = read("x.npy", "--highpass", 2, "--memory", memory)
    assert_array_equal(filtered[:, 0], times)
    assert abs(filtered[:, 1:]).max() < 1.2 * abs(X).max()


def test_sparse_markers_and_rows_of_events_come_back():
    lines = ["stamp,a,b,Marker,c,d,Elements"]
    for t, (a, b, c, d) in enumerate(X):
        lines += [f"10:00:{t},{a},{b},{'' if t % 20 else 3},{c},{d},"]
        lines += [f"10:00:{t},,,,,,/blink"] * (t % 50 == 7)
    Path("x.csv").write_text("\n".join(lines))
    assert roles("x.csv") == ["signal", "signal", "status", "signal", "signal"]
    assert_array_equal(read("x.csv"), np.insert(X, 2, 3 * (COUNT % 20 == 0), axis=1))
    run("ica", "x.csv", "--out", "model")
    run("clean", "model", "x.csv", "--remove", 1, "--out", "y.csv")
    assert [row[::3] for row in cells("y.csv")] == [row[::3] for row in cells("x.csv")]


def test_measures_of_an_electrode_are_no_electrodes():
    raw = {f"RAW_{name}": values for name, values in EEG.items()}
    save(raw | {"Delta_F4": held(X[:24, 0]), "EEG.Interpolated": held([0]), "EQ.F4": held([4])})
    assert roles("x.csv") == ["signal"] * 4 + ["reading"] * 3


def test_a_drifting_electrode_is_no_clock():
    save(EEG | {"O1": np.round(COUNT + X[:, 0] / 2000, 4)})
    assert roles("x.csv") == ["signal"] * 5


def test_sparse_spikes_are_a_signal():
    save(PLAIN | {"e": X[:, 0] * (np.random.default_rng(1).random(N) < 0.1)})
    assert roles("x.csv") == ["signal"] * 5


def test_the_numbers_of_trials_give_no_rate():
    save(PLAIN | {"trial": COUNT // 20})
    assert roles("x.csv").count("signal") == 4
    assert run("info", "x.csv")["rate"] is None


@pytest.mark.parametrize("rate", [16, 25, 32])
@pytest.mark.parametrize("start", [0, 11])
def test_a_clock_of_whole_seconds_gives_the_rate(rate, start):
    save({"time": 1_700_000_000 + (start + COUNT) // rate} | EEG)
    assert run("info", "x.csv")["rate"] == rate


def test_slower_measures_beside_eeg_come_back():
    power = np.where(COUNT % 16, "", "0.25")
    save({"POW.F4.Theta": power} | EEG | {"PM.Focus": power})
    assert run("ica", "x.csv", "--out", "model")["channels"] == list(EEG)
    run("clean", "model", "x.csv", "--remove", 1, "--out", "y.csv")
    assert [row[::5] for row in cells("y.csv")] == [row[::5] for row in cells("x.csv")]


def test_an_empty_cell_of_a_sensor_that_is_mixed_is_no_zero():
    save({"acc_x": X[:, 0], "acc_y": np.where(COUNT == 99, "", X[:, 1]), "acc_z": X[:, 2]})
    assert "line 101, column 2 is empty" in refusal("info", "x.csv")


def test_breaks_that_are_not_lost_need_no_note():
    save({"time": COUNT / 100 + 5 * (COUNT >= 250)} | EEG)
    np.save("x.npy", X.reshape(6, 100, 4))
    assert "not marked" not in str(run("convert", "x.csv", "--out", "y.csv"))
    assert "not marked" not in str(run("ica", "x.npy", "--out", "model"))
    assert "not marked" in str(run("convert", "x.npy", "--out", "z.csv"))


def test_a_counter_is_known_under_a_gain_that_blurs_it():
    x = np.c_[X + 4200, COUNT % 128]
    with pyedflib.EdfWriter("x.edf", 5) as file:
        limits = {"physical_min": 0, "physical_max": 16000, "digital_min": 0, "digital_max": 31200}
        file.setSignalHeaders([{"label": c, "sample_frequency": 100} | limits for c in "abcde"])
        file.writeSamples(x.T.copy())
    assert roles("x.edf") == ["signal"] * 4 + ["counter"]
