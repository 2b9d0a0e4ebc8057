"""EDF and BDF as recorders write them, and as strict readers want them."""

from datetime import datetime, timedelta
from pathlib import Path

import mne
import numpy as np
import pyedflib
import pytest
import scipy.io
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture, read, refusal, run, write_edf

WHOLE = {"low": -32768, "high": 32767}


def eeg(samples=1000, **changes):
    x = np.round(mixture(samples, 3)[0] * 500)
    return [{"label": n, "values": x[:, c]} | changes for c, n in enumerate(["F4", "Cz", "P3"])]


def lists(records, *marks, start=0):
    values = [b"+%s\x14\x14\0" % str(start + r).encode() for r in range(records)]
    values[0] += b"".join(b"+%g\x15%g\x14%s\x14\0" % mark for mark in marks)
    return {"label": "EDF Annotations", "samples": len(values[0]) + 8, "values": values}


def convert(*words):
    return " ".join(run("convert", *words, "--force")["assumptions"])


def strict(path):
    """What pyedflib reads, of a file that MNE opens too."""
    mne.io.read_raw(path)
    with pyedflib.EdfReader(path) as file:
        start = file.getStartdatetime().replace(microsecond=0)
        return {
            "values": [file.readSignal(c) for c in range(file.signals_in_file)],
            "headers": file.getSignalHeaders(),
            "marks": list(zip(*file.readAnnotations(), strict=True)),
            "start": start + timedelta(seconds=file.starttime_subsecond / 1e7),
            "records": file.datarecords_in_file,
        }


def record_bytes(path):
    content = Path(path).read_bytes()
    return (len(content) - int(content[184:192])) / int(content[236:244])


def write_table(columns, rate=100):
    x = np.transpose([np.arange(len(next(iter(columns.values())))) / rate, *columns.values()])
    header = ",".join(["time", *columns])
    np.savetxt("x.csv", x, "%.12g", ",", header=header, comments="", encoding="utf-8")


@pytest.mark.parametrize(
    ("low", "high"), [(-262144, 262143), (-187500, 187500), (-8388608, 8388607)]
)
@pytest.mark.parametrize("target", ["edf", "bdf"])
def test_a_status_keeps_its_codes_under_any_range(low, high, target):
    codes = np.zeros(1000)
    codes[[31, 101, 171, 900]] = 1, 8, 255, 6
    status = {"label": "Status", "values": codes - 0x700000, "low": low, "high": high}
    write_edf("x.bdf", [*eeg(), status], 10, 3)
    convert("x.bdf", "--highpass", 1, "--out", f"y.{target}")
    assert_array_equal(mne.io.read_raw(f"y.{target}").get_data("Status")[0], codes)
    assert target == "bdf" or np.array_equal(strict("y.edf")["values"][3], codes)
    assert_array_equal(read("x.bdf")[:, 3] % 65536, codes)


def test_free_text_moves_into_subfields_when_padding_makes_edf_plus():
    texts = {"patient": "volunteer 7", "recording": "rest, eyes open"}
    write_edf("x.edf", eeg(1024), 4, **texts)
    assert "subfields" in convert("x.edf", "--to", 769 / 256, "--out", "y.edf")
    assert_allclose(np.transpose(strict("y.edf")["values"])[:769], read("x.edf")[:769], 0, 1e-9)
    header = Path("y.edf").read_bytes()[:256]
    assert b"volunteer_7" in header
    assert b"rest, eyes open" in header


def test_the_header_is_ascii_and_each_change_is_named():
    names = ["F4 [µV]", "Cz [μV]", "Schläfe [°C]", "Затылок [uV]", "EDF Annotations [uV]"]
    write_table(dict(zip(names, mixture(500, 5)[0].T, strict=True)))
    said = convert("x.csv", "--out", "y.edf")
    headers = strict("y.edf")["headers"]
    assert [h["dimension"] for h in headers] == ["uV", "uV", "degC", "uV", "uV"]
    assert headers[2]["label"] == "Schlafe"
    assert all(word in said for word in ("µV", "Schläfe", "Затылок", "EDF Annotations"))


def test_text_in_another_encoding_is_named_and_written_as_utf8():
    write_edf("x.edf", [*eeg(), lists(10, (1, 0, "глаза".encode("cp1251")), (2, 0, b"a\nb"))], 10)
    said = convert("x.edf", "--out", "y.edf")
    assert "--encoding" in said
    assert "control characters" in said
    convert("x.edf", "--encoding", "windows-1251", "--out", "y.edf")
    assert [mark[2] for mark in strict("y.edf")["marks"]] == ["глаза", "a b"]
    assert "no --encoding" in refusal("info", "x.edf", "--encoding", "nonsense")


@pytest.mark.parametrize(("rate", "channels"), [(96000, 1), (96000, 64), (44100, 8)])
@pytest.mark.parametrize("target", ["y.edf", "y.bdf"])
def test_records_stay_small_at_fast_rates(rate, channels, target):
    x = np.random.default_rng(0).uniform(-1, 1, (rate // 4, channels))
    soundfile.write("x.wav", x, rate, "FLOAT")
    convert("x.wav", "--out", target)
    found = strict(target)
    assert record_bytes(target) <= 61440
    assert found["headers"][0]["sample_frequency"] == pytest.approx(rate, rel=1e-12)
    assert_allclose(np.transpose(found["values"]), x, 0, 2e-5)


@pytest.mark.parametrize("first", [0, 0.75])
def test_a_range_starts_at_its_fraction_of_a_second(first):
    marks = lists(10, (3 + first, 0, b"tone"), start=first)
    write_edf("x.edf", [*eeg(), marks], 10, variant="EDF+C", time="23.59.59")
    convert("x.edf", "--from", 1.5, "--out", "y.edf")
    found = strict("y.edf")
    assert found["start"] == datetime(2002, 3, 3) + timedelta(seconds=0.5 + first)
    assert [(mark[0], mark[2]) for mark in found["marks"]] == [(1.5, "tone")]
    assert list(mne.io.read_raw("y.edf").annotations.onset) == [1.5]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("HP:0.1Hz LP:40Hz", "HP:2Hz LP:40Hz"),
        ("HP: DC; LP: 417 Hz", "HP:2Hz; LP: 417 Hz"),
        ("LP:40Hz HP:10s N:50Hz", "LP:40Hz HP:2Hz N:50Hz"),
        ("HP:5 Hz", "HP:5 Hz"),
        ("LP:40Hz", "HP:2Hz LP:40Hz"),
    ],
)
def test_the_prefilter_field_states_our_filter(before, after):
    status = {"label": "Status", "values": np.arange(1000) // 300}
    write_edf("x.edf", [*eeg(prefilter=before), status], 10)
    convert("x.edf", "--highpass", 2, "--out", "y.edf")
    assert [h["prefilter"] for h in strict("y.edf")["headers"]] == [after] * 3 + [""]


def test_a_spike_that_costs_resolution_is_named():
    x = 20 * mixture(500, 3)[0]
    x[77, 1] = 1e7
    write_table(dict(zip(["F4", "Cz", "P3"], x.T, strict=True)))
    said = convert("x.csv", "--out", "y.edf")
    assert "Cz (steps of 153)" in said
    assert "F4" not in said
    assert np.ptp(strict("y.edf")["values"][1]) == pytest.approx(1e7, rel=1e-3)


@pytest.mark.parametrize("target", ["y.edf", "y.bdf"])
def test_other_channels_keep_their_exact_values_or_are_named(target):
    steps = np.arange(600) // 100
    columns = dict(zip(["F4", "Cz", "P3"], mixture(600, 3)[0].T, strict=True))
    columns |= {"Battery": 4.2 - 0.07 * steps, "Marker": 100000 * steps, "Status": steps / 4 - 0.5}
    write_table(columns | {"Quality": np.sqrt(steps)})
    said = convert("x.csv", "--out", target)
    assert "exact values: Quality (" in said
    assert_allclose(strict(target)["values"][3:6], list(columns.values())[3:], 1e-12, 1e-8)
    assert_allclose(read(target)[:, 3:6].T, list(columns.values())[3:], 1e-12, 1e-8)


@pytest.mark.parametrize(
    ("count", "change", "samples", "words"),
    [
        (3, 0, 1000, "counts 3 records (3 s), but the file holds 10"),
        (3, -30, 300, "left out, and is as long as 6 records (6 s)"),
        (10, -30, 900, "cut short"),
        (10, -2400, 600, "cut short"),
    ],
)
def test_a_file_of_another_length_than_stated_says_so(count, change, samples, words):
    write_edf("x.edf", eeg(**WHOLE), 10, count=count)
    Path("x.edf").write_bytes(Path("x.edf").read_bytes()[: change or None])
    assert words in convert("x.edf", "--out", "y.edf")
    assert_array_equal(strict("y.edf")["values"], [s["values"][:samples] for s in eeg()])


@pytest.mark.parametrize(
    "mark",
    [
        (4, 0, b"BAD boundary"),
        (4, 0, b"EDGE boundary"),
        (4.001, 0, b"Boundary"),
        (4, 0, b"New Segment/"),
        (3, 1, b"BAD_ACQ_SKIP"),
    ],
)
def test_the_filter_stops_where_runs_were_joined(mark):
    signals = eeg(**WHOLE)
    signals[0]["values"] = np.repeat([0, 1000], [400, 600])
    write_edf("x.edf", [*signals, lists(10, mark)], 10, variant="EDF+C")
    convert("x.edf", "--highpass", 1, "--out", "y.edf")
    found = strict("y.edf")
    assert not found["values"][0].any()
    assert len(found["marks"]) == 1


@pytest.mark.parametrize("text", [b"BAD_movement", b"Bad-Interval", b"BadSegment"])
@pytest.mark.parametrize("options", [[], ["--highpass", 1]])
def test_a_bad_stretch_reaches_neither_fit_nor_filter(text, options):
    x, mixing = mixture(3000, 3)
    for name, artifact in (("calm", 0), ("x", 20000)):
        values = np.round(20 * x)
        values[300:400, 0] += artifact
        signals = [{"label": f"E{c}", "values": values[:, c]} | WHOLE for c in range(3)]
        write_edf(f"{name}.edf", [*signals, lists(30, (3, 1, text))], 30, variant="EDF+C")
        run("ica", f"{name}.edf", *options, "--out", name)
    assert_allclose(np.load("x/unmixing.npy"), np.load("calm/unmixing.npy"), 1e-6)
    shares = (np.load("x/unmixing.npy") @ mixing) ** 2
    assert (shares.max(1) / shares.sum(1)).min() > 0.95
    run("clean", "x", "x.edf", "--remove", 1, "--out", "y.edf")
    assert len(strict("y.edf")["values"][0]) == 3000


def test_of_mixed_rates_the_most_samples_are_fitted_and_the_rest_survive_a_range():
    slow = [{"label": f"slow{c}", "values": np.arange(60) * c} | WHOLE for c in range(4)]
    fast = {"label": "snore", "values": np.arange(12000)} | WHOLE
    write_edf("x.edf", [*slow, *eeg(6000), fast], 2, duration=30)
    assert run("ica", "x.edf", "--out", "model")["channels"] == ["F4", "Cz", "P3"]
    run("clean", "model", "x.edf", "--remove", 1, "--from", 25, "--to", 41, "--out", "y.edf")
    values = strict("y.edf")["values"]
    assert_array_equal(values[:4], [s["values"][25:41] for s in slow])
    assert_array_equal(values[7], fast["values"][5000:8200])
    assert "the one before: slow0" in convert("x.edf", "--from", 2.5, "--out", "y.edf")
    assert "Not written" in convert("x.edf", "--channels", "Cz", "--out", "y.edf")
    assert "other rates" in convert("x.edf", "--out", "y.mat")


def random_text(random, longest):
    letters = list("abcXYZ 019  _-=+.@µäß°Ж漢😀")
    return "".join(random.choice(letters, random.integers(1, longest))).strip() or "a"


@pytest.mark.parametrize("seed", range(30))
def test_any_recording_opens_in_strict_readers(seed):
    random = np.random.default_rng(seed)
    rate = random.choice([0.1, 1 / 3, 7, 100, 256, 1000 / 3, 600.614990234375, 2048, 44100, 192000])
    rate = random.choice([rate, 10 ** random.uniform(-1, 5)], p=[0.8, 0.2])
    length, width = int(10 ** random.uniform(1.2, 4)), random.integers(2, 12)
    x = random.standard_normal((length, width)) + random.choice([0, 100], width)
    x *= 10.0 ** random.integers(-14, 12, width) * (random.random(width) > 0.1)
    onsets = np.sort(random.integers(0, length, random.choice([1, 5, 300])))
    texts = [random_text(random, random.choice([5, 100])) for _ in onsets]
    marks = [
        (t / rate, random.choice([0, 0.5 / rate]), s) for t, s in zip(onsets, texts, strict=True)
    ]
    content = {
        name: np.array([random_text(random, 25) for _ in range(width)], object)
        for name in ("labels", "units")
    }
    content["annotations"] = np.array(marks, [(f, object) for f in ("onset", "duration", "text")])
    scipy.io.savemat("x.mat", content | {"data": x, "rate": rate})
    target = f"y.{random.choice(['edf', 'bdf'])}"
    said = convert("x.mat", "--variable", "data", "--out", target)
    found = strict(target)
    new_rate = found["headers"][0]["sample_frequency"]
    assert new_rate == pytest.approx(rate, rel=1e-5 if "Hz becomes" in said else 1e-9)
    errors = np.abs(np.transpose(found["values"])[:length] - x).max(0)
    assert (errors <= 2e-5 * np.abs(x).max(0) + 1e-12 * ~x.any(0)).all()
    kept = [mark for mark in found["marks"] if mark[2] != "BAD_ACQ_SKIP"]
    assert [mark[2] for mark in kept] == texts
    assert_allclose([mark[0] * new_rate for mark in kept], onsets, 0, 0.05)
    assert record_bytes(target) <= 61440 or rate > 2048


@pytest.mark.parametrize("seed", range(40))
def test_any_edf_that_we_read_is_written_for_strict_readers(seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    records, duration, start = pick(1, 7, 20), pick(1, 0.1, 2.5, 30), pick(0, 0, 0.25, 3)
    quirks = [
        {},
        {"low": 100, "high": -100},
        {"digital_low": 2000, "digital_high": -2000},
        {"low": "-3,5", "high": " 3,5", "unit": "\xb5V"},
        {"digital_low": "-99999.0", "digital_high": 99999},
        {"low": 0, "high": 0, "transducer": "\xe9lectrode\t1"},
    ]
    counts = [200, 200, pick(1, 50, 64), pick(10, 200)]
    signals = [
        {"label": f"E{c}", "values": random.integers(-999, 999, n * records)}
        | pick(*quirks[: 5 + (c > 1)])
        for c, n in enumerate(counts)
    ]
    gap, spelling = pick(0, 0, 100), pick(b"+%.7f", b"+%.17g", b"+%.4f")
    mark = pick(b"", b"+0.05\x14a\x14b\x14", b"+0.05\x15\x14\xfcber\x14", b"\0\0junk", b"+1\x14cut")
    times = [start + r * duration + gap * (r > 3) for r in range(records)]
    values = [spelling % time + b"\x14\x14\0" + mark for time in times]
    is_plus = pick(True, True, False)
    marks = [{"label": "EDF Annotations", "samples": 30, "values": values}] * is_plus
    fields = {
        "patient": pick(
            "",
            "X X X X",
            "J\xfcrgen M",
            "7 F 02-AUG-1951 Ann a=b" + "=c" * is_plus,
            "7 f 2-8-51 A",
            "y" * 80,
        ),
        "recording": pick("", "Startdate X", "Startdate 05-MAY-1999 X X X", "a  b " * 16),
        "date": pick("02.03.02", "2/3/2002", "", "31.02.99"),
        "time": pick("14.30.00", "9:5", "25.00.00"),
        "variant": pick("EDF+D" if gap else "EDF+C", "EDF+D") if is_plus else "",
    }
    write_edf("x.edf", signals + marks, records, pick(2, 3), duration=duration, **fields)
    first, end = pick((0, 200 * records), sorted(random.choice(200 * records, 2, replace=False)))
    span = ["--from", first * duration / 200, "--to", end * duration / 200]
    target = pick("y.edf", "y.bdf")
    convert("x.edf", *span, "--out", target)
    found = strict(target)["values"]
    for signal, n, after in zip(signals, counts, found, strict=True):
        column = sum(m == n for m in counts[: int(signal["label"][1])])
        before = read("x.edf", "--rate", n / duration)[:, column][first * n // 200 : end * n // 200]
        assert_allclose(after[: len(before)], before, 0, 1e-4 * np.abs(before).max(initial=0))
