"""What the command leaves out of a fit."""

import numpy as np

from support import attempt, mixture, read, run, shared, write_edf


def test_bad_annotations_are_left_out_of_the_fit_and_still_cleaned():
    x = mixture(4000)[0]
    x[1000:1200, 0] += 30 * np.random.default_rng(1).standard_normal(200)
    marks = {1: b"+10\x151.5\x14BAD_move\x14\0+11\x151\x14bad\x14\0", 2: b"+20\x151\x14badge\x14\0"}
    records = [b"+%d\x14\x14\0" % (10 * r) + marks.get(r, b"") for r in range(4)]
    signals = [{"label": f"E{c}", "values": 100 * x[:, c]} for c in range(4)]
    signals.append({"label": "EDF Annotations", "values": records, "samples": 40})
    write_edf("x.edf", signals, 4, duration=10, variant="EDF+C")
    summary = run("ica", "x.edf", "--from", 5, "--method", "jade", "--out", "marked")
    assert summary["left_out"] == [{"first": 1001, "last": 1200, "by": "annotation"}]
    assert (summary["samples"], len(np.load("marked/sources.npy"))) == (3300, 3500)
    np.save("rest.npy", np.delete(read("x.edf"), np.r_[:500, 1000:1200], 0))
    run("ica", "rest.npy", "--method", "jade", "--out", "rest")
    assert np.allclose(np.load("marked/unmixing.npy"), np.load("rest/unmixing.npy"), atol=1e-6)
    assert "200 marked BAD_" in attempt("ica", "x.edf", "--out", "again").stdout


def test_a_recording_loses_only_its_padding():
    summary = run("ica", shared("eeg/S001R03.edf"), "--components", 8, "--out", "motor")
    assert summary["left_out"] == [{"first": 19921, "last": 20000, "by": "fit"}]
    assert run("ica", shared("ecg/foetal_ecg.dat"), "--out", "heart")["left_out"] == []
