"""Summaries, the line of progress, and what the plots hold."""

import re
import sys

import mne
import numpy as np
import polyad
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")

RANDOM = np.random.default_rng(0)
X = np.einsum("ir,jr,kr", *(RANDOM.standard_normal((n, 2)) for n in (8, 6, 5)))
X += 0.01 * RANDOM.standard_normal(X.shape)
SYMMETRIC = polyad.symmetrize(RANDOM.standard_normal((3, 3, 3)))
ELECTRODES = ["Fpz", "F7", "F8", "Cz", "P7", "P8", "Oz"]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def stack():
    return polyad.SymmetricTensor(3, 3, np.random.default_rng(1).standard_normal((4, 10)))


@pytest.mark.parametrize(
    ("make", "start"),
    [
        (lambda: polyad.cp(X, 2), "<CPResult: rank 2 of 8 x 6 x 5, relative error 0.0"),
        (lambda: polyad.hosvd(X, (2, 3, 4)), "<TuckerResult: core 2 x 3 x 4 of 8 x 6 x 5, rel"),
        (lambda: polyad.tensor_train(X, 2), "<TensorTrainResult: ranks (1, 2, 2, 1) of 8 x 6 x 5"),
        (lambda: polyad.parafac2(list(X), 2), "<Parafac2Result: rank 2 of 8 slices with 5 columns"),
        (lambda: polyad.cp_scan(X), "<CPScan: ranks 1 to "),
        (lambda: polyad.cp_split_half(X, 2), "<CPHalves: rank 2, mode 0, agreement "),
        (lambda: polyad.cp_slice_influence(polyad.cp(X, 2), X), "<CPInfluence: the slices of 8 x"),
        (lambda: polyad.diagonalize(SYMMETRIC), "<Diagonalization: 1 tensor of 3 x 3 x 3, rel"),
        (
            lambda: polyad.eigenpairs(polyad.symmetrize(np.eye(3) * [1, 2, 3])),
            "<Eigenpairs: 3 pairs of dimension 3, largest value 3,",
        ),
        (lambda: polyad.best_rank_one(stack()), "<CPStack: 4 tensors of dimension 3, rank 1"),
        (lambda: polyad.eigenpairs(stack()), "<EigenpairStack: "),
    ],
)
def test_a_result_prints_as_one_line(make, start):
    text = repr(make())
    assert text.startswith(start)
    assert re.fullmatch(r"<.{20,150}>", text)


def test_an_estimator_prints_its_parameters_and_then_its_model():
    x = mixture()[0]
    ica = polyad.ICA(3, "jade", rate=250, max_iter=1)
    assert repr(ica) == "ICA(max_iter=1, method='jade', n_components=3, rate=250)"
    assert repr(ica.fit(x)).startswith(
        "<ICA: jade, 3 components of 4 channels, 2,000 samples, 250 Hz, "
        "stopped at the limit of 1 iteration; notes: not_converged"
    )
    ica.save("model")
    assert repr(polyad.ICA.load("model")) == "<ICA: 3 components of 4 channels, 250 Hz>"
    assert repr(polyad.ICA().fit(x).assess(x)).startswith("<Trust: 4 components, 6 of 6 pairs tr")


@pytest.mark.parametrize(
    "fit",
    [lambda p: polyad.ICA(progress=p).fit(mixture()[0]), lambda p: polyad.cp(X, 3, progress=p)],
)
def test_progress_rewrites_one_line_and_ends_on_the_last_iteration(fit, capsys):
    seen = []
    fit(lambda *state: seen.append(state))
    fit(False)
    assert capsys.readouterr() == ("", "")
    fit(True)
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), err[0], err[-1]) == ("", 1, "\r", "\n")
    assert err.split("\r")[-1].startswith("iteration {}, residual {:.1e}, ".format(*seen[-1]))


def peak_of(axis):
    image = axis.images[0]
    row, column = np.unravel_index(image.get_array().argmax(), image.get_array().shape)
    assert image.origin == "lower"
    return np.linspace(*image.get_extent()[:2], len(image.get_array()))[[column, row]]


def test_maps_have_the_nose_up_and_the_right_on_the_right():
    samples = np.random.default_rng(0).laplace(size=(7, 5000)) * np.c_[[6, 1, 7, 1, 1, 1, 1]]
    raw = mne.io.RawArray(1e-6 * samples, mne.create_info(ELECTRODES, 100, "eeg"))
    ica = polyad.ICA().fit(raw)
    right, front = ica.plot_components([0, 1], labels=ica.label(raw)).axes
    assert peak_of(right)[0] > 0.5
    assert peak_of(front)[1] > 0.5
    assert re.fullmatch(rf"0.* \({ica.report_.variance_share[0]:.1%}\)", right.get_title())

    mirrored = 0.09 * polyad.electrode_positions(ELECTRODES) * [-1, 1, 1]
    places = dict(zip(ELECTRODES, mirrored, strict=True))
    raw.set_montage(mne.channels.make_dig_montage(places, coord_frame="head"))
    for figure in (
        ica.plot_components(0, positions=mirrored),
        ica.plot_components(0, positions=raw.info),
        polyad.ICA().fit(raw).plot_components(0),
    ):
        assert peak_of(figure.axes[0])[0] < -0.5


def test_without_positions_there_are_bars():
    ica = polyad.ICA().fit(mixture()[0])
    heights = [[bar.get_height() for bar in axis.patches] for axis in ica.plot_components().axes]
    assert_array_equal(heights, ica.mixing_.T)
    with pytest.raises(ValueError, match="components from 0 to 3"):
        ica.plot_components([4])


def test_sources_are_drawn_against_time():
    x = mixture()[0]
    ica = polyad.ICA(rate=100).fit(x)
    lines = ica.plot_sources(x, [3, 1], start=2).axes[0].lines
    for line, source in zip(lines, ica.transform(x)[200:1200, [3, 1]].T, strict=True):
        assert_allclose(line.get_xdata(), np.arange(200, 1200) / 100)
        assert np.corrcoef(line.get_ydata(), source)[0, 1] == pytest.approx(1)
    with pytest.raises(ValueError, match="from 30 to 40 in 20 seconds"):
        ica.plot_sources(x, start=30)


def test_loadings_are_drawn_against_their_axes():
    model, along = polyad.cp(X, 2), np.linspace(250, 300, 6)
    axes = model.plot([None, along, None], ["sample", "nm", "day"]).axes
    for axis, factor in zip(axes, model.factors, strict=True):
        assert_array_equal([line.get_ydata() for line in axis.lines], factor.T)
    assert_array_equal(axes[1].lines[0].get_xdata(), along)
    assert axes[1].get_xlabel() == "nm"
    assert len(polyad.best_rank_one(SYMMETRIC).plot().axes) == 1
    assert len(polyad.cp(X + 1j * X[::-1], 2).plot().axes[0].lines) == 4
    with pytest.raises(ValueError, match="mode 0 has 8 entries, and its axis 6"):
        model.plot([along, None, None])


def test_plots_say_that_they_need_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        polyad.cp(X, 2).plot()


@pytest.mark.parametrize("names", [["Fpz", "Fz", "Cz", "Oz"], ["$a_$", "<b>", "a&b", "é"]])
def test_electrodes_in_one_line_and_odd_names_get_bars(names):
    raw = mne.io.RawArray(1e-6 * mixture()[0].T, mne.create_info(names, 100, "eeg"))
    figure = polyad.ICA().fit(raw).plot_components(0)
    figure.canvas.draw()
    assert [tick.get_text() for tick in figure.axes[0].get_xticklabels()] == names
