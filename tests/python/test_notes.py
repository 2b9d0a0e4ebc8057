"""Each kind of note arrives on its result, and warns if it needs action."""

import pickle
import warnings

import numpy as np
import pandas
import polyad
import pytest
from scipy.signal import lfilter
from sklearn import exceptions

from support import mixture

X = mixture(5000)[0]
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.standard_normal((6, 6, 6))
PACKED = polyad.symmetrize(NOISE)


def noted(code, call):
    """The note with this code, and the categories of its warnings. All warnings must be notes."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call()
    notes = getattr(result, "report_", result).notes
    assert [str(w.message) for w in caught] == [n.text for n in notes if n.needs_action]
    assert all(w.filename == __file__ for w in caught)
    (note,) = (n for n in notes if n.code == code)
    assert isinstance(note, polyad.Note)
    return note, [w.category for w in caught if str(w.message) == note.text]


def named(x, *names):
    return pandas.DataFrame(x, columns=["Fz", "Cz", "Pz", "Oz", *names])


@pytest.mark.filterwarnings("error")
def test_a_sound_result_has_no_notes():
    ica = polyad.ICA().fit(X)
    assert ica.report_.notes == ica.assess(X).notes == polyad.hosvd(NOISE).notes == ()
    assert polyad.cp(NOISE, 3, progress=lambda *_: False).notes == ()


@pytest.mark.parametrize(
    "call",
    [
        lambda: polyad.cp(NOISE, 3, max_iter=1),
        lambda: polyad.symmetric_cp(PACKED, 3, max_iter=1),
        lambda: polyad.tucker(NOISE, 3, max_iter=1),
        lambda: polyad.symmetric_tucker(PACKED, 3, max_iter=1),
        lambda: polyad.diagonalize(PACKED, max_iter=1),
        lambda: polyad.joint_diagonalize(PACKED.to_dense(), max_iter=1),
        lambda: polyad.eigenpairs(PACKED, max_iter=1),
        lambda: polyad.best_rank_one(PACKED, max_iter=1),
    ],
)
def test_not_converged(call):
    assert noted("not_converged", call)[1] == [polyad.ConvergenceWarning]
    assert issubclass(polyad.ConvergenceWarning, polyad.NoteWarning)
    assert issubclass(polyad.NoteWarning, UserWarning)


@pytest.mark.parametrize("fit", ["fit", "fit_transform"])
def test_not_converged_is_scikit_learn_s_warning_too(fit):
    ica = polyad.ICA(method="picard", max_iter=1)
    (category,) = noted("not_converged", lambda: (getattr(ica, fit)(X), ica)[1])[1]
    assert issubclass(category, polyad.ConvergenceWarning)
    assert issubclass(category, exceptions.ConvergenceWarning)


def test_degenerate():
    """The tensor has rank 3, and is a limit of tensors of rank 2."""
    x = np.zeros((2, 2, 2))
    x[0, 0, 1] = x[0, 1, 0] = x[1, 0, 0] = 1
    assert noted("degenerate", lambda: polyad.cp(x, 2, starts=3))[1] == [polyad.NoteWarning]


def test_constant_channel():
    x = np.column_stack([X, np.ones(len(X))])
    assert "4" in noted("constant_channel", lambda: polyad.ICA().fit(x))[0].text
    assert (
        "ground" in noted("constant_channel", lambda: polyad.ICA().fit(named(x, "ground")))[0].text
    )


def test_spike():
    x = X.copy()
    x[1234, 2] = 1e6
    note, categories = noted("spike", lambda: polyad.ICA().fit(named(x)))
    assert "1234" in note.text
    assert "Pz" in note.text
    assert categories == [polyad.NoteWarning]


def test_lower_rank():
    x = np.column_stack([X, X.sum(1)])
    assert "4" in noted("lower_rank", lambda: polyad.ICA().fit(x))[0].text


def test_standardized():
    note, categories = noted("standardized", lambda: polyad.ICA(3).fit(X * [1, 1, 1, 1e6]))
    assert (note.needs_action, categories) == (False, [])


def test_inseparable():
    x = np.random.default_rng(0).standard_normal((3000, 2))
    ica = polyad.ICA().fit(x)
    assert noted("inseparable", lambda: ica.assess(x))[1] == [polyad.NoteWarning]


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
def test_unassessed():
    ica = polyad.ICA(method="sobi").fit(X)
    note, _ = noted("unassessed", lambda: ica.assess(X))
    trust = pickle.loads(pickle.dumps(ica.assess(X)))
    interference, verdicts = trust
    assert (trust.notes[0], verdicts[0, 1]) == (note, "unassessed")
    assert interference is trust.interference


@pytest.mark.parametrize("name", ["left\nfoot", "left\r\nfoot", "left\0foot", "left foot\udce9"])
def test_any_column_name_is_taken(name):
    frame = pandas.DataFrame(np.column_stack([X, np.ones(len(X))]))
    frame.columns = pandas.Index([0, 1, 2, 3, name], dtype=object)
    ica = polyad.ICA()
    assert "left foot" in noted("constant_channel", lambda: ica.fit(frame))[0].text
    assert ica.feature_names_in_[4] == name


def test_sobi_says_when_spectra_are_alike():
    for seed in range(5):
        white = np.random.default_rng(seed).laplace(size=(3000, 3))
        with pytest.warns(polyad.NoteWarning, match="too alike"):
            polyad.ICA(method="sobi").fit(white)
        coloured = white + np.roll(white, 1, 0) * [0.8, 0, -0.8]
        assert polyad.ICA(method="sobi").fit(coloured).report_.notes == ()


def test_tucker_models_say_when_the_ranks_miss_the_error():
    x = np.random.default_rng(0).random((5, 5, 5))
    for fit in (
        lambda rank: polyad.tucker(x, rank, relative_error=1e-3),
        lambda rank: polyad.hosvd(x, rank, tol=1e-3),
        lambda rank: polyad.hoevd(polyad.symmetrize(x), rank, tol=1e-3),
    ):
        with pytest.warns(polyad.NoteWarning, match="do not allow 0.001"):
            fit(2)
        assert fit(5).notes == ()


@pytest.mark.parametrize("method", ["auto", "jade", "picard", "fastica"])
@pytest.mark.filterwarnings("ignore")
def test_a_fit_names_two_gaussian_sources_but_not_one(method):
    noted = {1: 0, 2: 0}
    for seed in range(20):
        random = np.random.default_rng(seed)
        mixing = random.standard_normal((4, 4))
        for count in noted:
            sources = np.c_[
                lfilter([1], [1, -0.8 * (seed % 2)], random.standard_normal((count, 3000))).T,
                random.laplace(size=3000),
                random.uniform(size=(3000, 3 - count)),
            ]
            ica = polyad.ICA(method=method).fit(sources @ mixing.T)
            notes = {note.code: note.text for note in ica.report_.notes}
            noted[count] += "inseparable" in notes or "not_converged" in notes
            if "inseparable" in notes:
                gains = abs(ica.components_ @ mixing * sources.std(0))
                assert (
                    "Components {} and {} ".format(*np.flatnonzero(gains.argmax(1) < 2))
                    in notes["inseparable"]
                )
    assert noted[1] == 0 and noted[2] >= 19


def test_sources_without_kurtosis_are_not_taken_for_noise():
    random = np.random.default_rng(0)
    sources = (random.random((5000, 2)) < 0.211) + 0.1 * random.standard_normal((5000, 2))
    assert not polyad.ICA().fit(sources @ [[1, 2], [3, -1]]).report_.notes
