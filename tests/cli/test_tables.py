import csv
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture, read, refusal, run, shared, without

X = np.round(mixture(200, 3)[0], 4)


def cells(path, delimiter=","):
    return list(csv.reader(Path(path).read_text().splitlines(), delimiter=delimiter))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ecg/foetal_ecg.dat", {}),
        ("ecg/foetal_ecg_jade_unmixing.csv", {"delimiter": ","}),
        ("audio/cocktail_mixing.csv", {"delimiter": ","}),
        (
            "tensors/kofidis_regalia_eigenpairs.csv",
            {"delimiter": ",", "skiprows": 1, "usecols": range(4)},
        ),
    ],
)
def test_real_tables_read_as_in_numpy(name, options):
    assert_array_equal(read(shared(name)), np.loadtxt(shared(name), **options))


def test_real_arrays_read_as_in_numpy():
    for path in shared().glob("*/*.npy"):
        x = np.load(path)
        if x.ndim == 2:
            assert_array_equal(read(path), x)
        else:
            about = run("info", path)
            assert (about["shape"], about["missing"]) == (list(x.shape), np.isnan(x).sum())
            assert about["deviation"] == pytest.approx(np.nanstd(x), rel=1e-12)


@pytest.mark.parametrize("spelling", ["%.18e", "%.17g", "%.16g", "%.9g", "%.25g"])
def test_numbers_are_read_and_written_exactly(spelling):
    random = np.random.default_rng(1)
    x = random.standard_normal((20000, 5)) * 10.0 ** random.integers(-45, 45, (20000, 5))
    x[:3] = [
        [5e-324, 1e300, -0.0, 2.0**53 + 2, 1e23],
        [0.1, 1e15, 1e16, 1e-4, 1e-5],
        [9.5, 1, 0, 1e22, 8.41e21],
    ]
    np.savetxt("x.txt", x, spelling)
    assert_array_equal(read("x.txt"), np.loadtxt("x.txt"))
    run("convert", "x.txt", "--out", "y.csv")
    assert_array_equal(np.loadtxt("y.csv", delimiter=","), np.loadtxt("x.txt"))


def test_a_spreadsheet_gets_its_table_back():
    top = ["Subject 7", "stamp;time (ms);a;state;b;c;unused", ";ms;uV;;uV;uV;V"]
    rows = [f"10:00:{t};{4 * t};{a};rest;{b};{c};{t % 3 / 10}" for t, (a, b, c) in enumerate(X)]
    Path("x.csv").write_text("\r\n".join(top + rows).replace(".", ","))
    assert run("ica", "x.csv", "--exclude", "unused", "--out", "model")["rate"] == 250
    run("clean", "model", "x.csv", "--remove", 3, "--out", "y.csv")
    before, after = cells("x.csv", ";"), cells("y.csv", ";")
    assert after[:3] == before[:3]
    assert [[row[c] for c in (0, 1, 3)] for row in after[3:]] == [
        [row[c] for c in (0, 1, 3)] for row in before[3:]
    ]
    values = np.array(
        [[float(row[c].replace(",", ".")) for c in (2, 4, 5, 6)] for row in after[3:]]
    )
    assert_allclose(values[:, :3], without(X, "model", [2]), 0, 1e-13)
    assert_array_equal(values[:, 3], np.arange(200) % 3 / 10)
    run("apply", "model", "x.csv", "--out", "sources.tsv")
    sources = cells("sources.tsv", "\t")
    assert sources[0] == ["stamp", "time [ms]", "IC1", "IC2", "IC3"]
    assert sources[8][:2] == ["10:00:7", "28"]


def test_channels_in_rows_stay_in_rows():
    Path("x.csv").write_text(
        "".join(",".join([n, *map(str, v)]) + "\n" for n, v in zip("abc", X.T, strict=True))
    )
    np.save("x.npy", X.T)
    assert run("ica", "x.csv", "--out", "model")["channels"] == list("abc")
    for name in ("x.csv", "x.npy"):
        run("clean", "model", name, "--remove", 1, "--out", "y" + name)
    assert [row[0] for row in cells("yx.csv")] == list("abc")
    assert_allclose(np.load("yx.npy").T, without(X, "model", [0]), 0, 1e-13)
    assert_array_equal([list(map(float, row[1:])) for row in cells("yx.csv")], np.load("yx.npy"))


def test_labels_stay_text():
    labels = ["=SUM(A1)", '<script>alert("x")</script>', "-a, b; @c"]
    with open("x.csv", "w") as file:
        csv.writer(file).writerows([labels, *X.tolist()])
    assert run("ica", "x.csv", "--out", "model")["channels"] == labels
    page = Path("model/report.html").read_text()
    assert "<script" not in page
    assert "&#60;script&#62;" in page
    run("clean", "model", "x.csv", "--remove", 1, "--out", "y.csv")
    run("convert", "x.csv", "--from", 1, "--rate", 1, "--out", "z.csv")
    for name in ("y.csv", "z.csv"):
        assert cells(name)[0][-3:] == ["'" + labels[0], labels[1], "'" + labels[2]]
        assert [channel["name"] for channel in run("info", name)["channels"]][-3:] == labels


def test_units_and_rate_survive_a_table():
    run("convert", shared("edf/mne_test.bdf"), "--out", "x.csv")
    before, after = run("info", shared("edf/mne_test.bdf")), run("info", "x.csv")
    assert after["rate"] == 2048
    for key in ("name", "unit", "role", "minimum"):
        assert [c[key] for c in after["channels"][1:]] == [c[key] for c in before["channels"]]


@pytest.mark.parametrize("first_cells", [None, ("", "s{}"), ("", "{}"), ("sample", "s{}")])
def test_wavelengths_are_headings_and_gaps_are_missing_entries(first_cells):
    spectra = np.outer(np.arange(1, 41), np.sin(np.arange(12)))
    rows = [[*range(400, 424, 2)], *spectra.tolist()]
    rows[5][3], rows[9][-1] = "NaN", ""
    for r, row in enumerate(rows * bool(first_cells)):
        row.insert(0, first_cells[r > 0].format(r - 1))
    with open("x.csv", "w") as file:
        csv.writer(file).writerows(rows)
    summary = run("decompose", "cp", "x.csv", "--rank", 1, "--time-column", "no", "--out", "out")
    assert summary["shape"] == [40, 12]
    assert summary["relative_error"] < 1e-6


@pytest.mark.parametrize(
    ("heading", "start", "rate"),
    [
        ("Time (milliseconds)", 0, 250),
        ("TimeMs", 0, 250),
        ("time_millis", 0, 250),
        ("Time [\u03bcs]", 0, 250000),
        ("Time (minutes)", 0, 1 / 240),
        ("timestamp", 1700000000000, 250),
        ("timestamps", 1700000000000, 250),
        ("Time (hour)", 0, 1 / 14400),
        ("times", 0, 0.25),
    ],
)
def test_a_heading_gives_the_unit_of_time(heading, start, rate):
    np.savetxt(
        "x.csv",
        np.c_[start + 4 * np.arange(200), X],
        "%.15g",
        ",",
        header=f"{heading},a,b,c",
        comments="",
    )
    assert run("info", "x.csv")["rate"] == pytest.approx(rate)


@pytest.mark.parametrize(
    ("top", "names"), [("Date,Subject,Run\nI,II,V", "I II V"), ("a,b,c\nnA,pA,K", "a b c")]
)
def test_names_are_told_from_units(top, names):
    np.savetxt("x.csv", X, "%g", ",", header=top, comments="")
    assert [channel["name"] for channel in run("info", "x.csv")["channels"]] == names.split()


@pytest.mark.parametrize("row", ["{a},{b},{c},{late}", "{a},{late},{b},{c}"])
def test_only_markers_may_be_sparse(row):
    for name in ("Marker", "d"):
        lines = [row.format(a="a", b="b", c="c", late=name)]
        lines += [
            row.format(a=a, b=b, c=c, late=7 if t > 1500 else "")
            for t, (a, b, c) in enumerate(np.tile(X, (10, 1)))
        ]
        Path(f"{name}.csv").write_text("\n".join(lines))
    assert "has a number on line 1503" in refusal("info", "d.csv")
    run("convert", "Marker.csv", "--rate", 1, "--from", 1500, "--to", 1502, "--out", "y.csv")
    assert cells("y.csv") == [cells("Marker.csv")[line] for line in (0, 1501, 1502)]


def test_a_model_follows_the_units_of_its_input():
    for name, unit, scale in (
        ("micro", " [\u03bcV]", 1),
        ("volts", " [V]", 1e-6),
        ("bare", "", 1e-6),
        ("tesla", " [T]", 1),
    ):
        header = ",".join(channel + unit for channel in "abc")
        np.savetxt(f"{name}.csv", (X + 50) * scale, "%.17g", ",", header=header, comments="")
    run("ica", "micro.csv", "--out", "model")
    clean = ["clean", "model", "--remove", 1, "--out", "y.npy", "--force"]
    assert "--scale" in refusal(*clean, "bare.csv")
    assert "is in T" in refusal(*clean, "tesla.csv")
    for words in (["volts.csv"], ["bare.csv", "--scale", 1e6]):
        run(*clean, *words)
        assert_allclose(np.load("y.npy") * 1e6, without(X + 50, "model", [0]), 1e-12)
    for unit in ("T", "mV^2"):
        header = f"a [{unit}],b [mV],c [mV]"
        np.savetxt("mixed.csv", (X + 50) / [4, 1e3, 1e3], "%.17g", ",", header=header, comments="")
        run(*clean, "mixed.csv", "--scale", 4)
        assert_allclose(np.load("y.npy") * [4, 1e3, 1e3], without(X + 50, "model", [0]), 1e-12)
    for name, factor in (("mean", 1e-6), ("mixing", 1e-6), ("unmixing", 1e6)):
        np.save(f"model/{name}.npy", np.load(f"model/{name}.npy") * factor)
    assert "--scale" in refusal(*clean, "micro.csv")  # the summary's units are stale
    run("convert", "micro.csv", "--rate", 100, "--out", "y.edf")
    assert run("info", "y.edf")["channels"][0]["unit"] == "uV"
