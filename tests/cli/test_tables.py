import csv
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import mixture, read, run, shared, without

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
    assert sources[0] == ["stamp", "time (ms) [ms]", "IC1", "IC2", "IC3"]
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
