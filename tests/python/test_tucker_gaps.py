"""Tucker models of tensors with missing entries, and with modes that are left whole."""

import pickle

import numpy as np
import polyad
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from tensorly import tucker_to_tensor, unfold
from tensorly.decomposition import partial_tucker

all_types = pytest.mark.parametrize("dtype", ["float64", "float32", "complex128", "complex64"])


def planted(random, shape, ranks, kind="plain", dtype="float64"):
    def draw(*size):
        parts = random.standard_normal((2, *size))
        return parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]

    core, factors = draw(*ranks), [draw(n, r) for n, r in zip(shape, ranks, strict=True)]
    if kind == "positive":
        core, factors = abs(core), [abs(factor) for factor in factors]
    if kind == "graded":
        factors = [factor * np.logspace(0, -2, factor.shape[1]) for factor in factors]
    return tucker_to_tensor((core, factors)).astype(dtype)


def with_gaps(random, x, share):
    return np.where(random.random(x.shape) < share, np.nan, x)


@pytest.mark.parametrize("kind", ["plain", "positive", "graded"])
@pytest.mark.parametrize(("share", "dtype"), [(0.2, "complex128"), (0.8, "float64")])
def test_planted_models_are_completed(kind, share, dtype):
    random = np.random.default_rng(0)
    for shape, ranks in [
        ((25, 20, 22), (3, 4, 3)),
        ((200, 10, 12), (2, 3, 3)),
        ((10, 9, 11, 10), (2, 3, 2, 2)),
        ((80, 70), (2, 2)),
    ]:
        x = planted(random, shape, ranks, kind, dtype)
        model = polyad.tucker(with_gaps(random, x, share), ranks)
        assert (model.core.shape, model.notes) == (ranks, ())
        assert norm(model.reconstruct() - x) < 1e-9 * norm(x)


@all_types
def test_a_noisy_fit_is_stationary_and_canonical(dtype):
    random = np.random.default_rng(1)
    x = planted(random, (14, 12, 13), (3, 2, 3), dtype=dtype)
    x = with_gaps(random, x + random.standard_normal(x.shape), 0.5).astype(dtype)
    model = polyad.tucker(x[::-1].T, (3, 2, 3))
    rest = np.where(np.isnan(x[::-1].T), 0, x[::-1].T - model.reconstruct())
    assert model.core.dtype == dtype
    assert_allclose(model.relative_error, norm(rest) / norm(np.nan_to_num(x)), 1e-5)
    for n, factor in enumerate(model.factors):
        assert_allclose(factor.conj().T @ factor, np.eye(factor.shape[1]), 0, 1e-5)
        values = np.linalg.svd(unfold(model.core, n), compute_uv=False)
        assert_allclose(model.singular_values[n], values, 1e-5)
        others = [np.eye(len(u)) if m == n else u.conj().T for m, u in enumerate(model.factors)]
        slope = unfold(tucker_to_tensor((rest, others)), n) @ unfold(model.core, n).conj().T
        assert norm(slope) < 1e-3 * norm(rest) * norm(model.core)


@pytest.mark.parametrize("whole", [None, 0, 2])
def test_a_large_tensor_is_completed_slab_by_slab(whole):
    random = np.random.default_rng(2)
    x = 1e20 * planted(random, (900, 24, 26), (2, 2, 2), dtype="float32").astype(float)
    model = polyad.tucker(with_gaps(random, x, 0.3).astype("float32"), 2, whole=whole)
    assert norm(model.reconstruct() - x) < 1e-5 * norm(x)


@pytest.mark.parametrize("whole", [None, 1])
def test_empty_and_scarce_slices_are_named(whole):
    random = np.random.default_rng(3)
    x = planted(random, (12, 10, 11), (2, 2, 2))
    x[:, [2, 7]] = np.nan
    with pytest.warns(polyad.NoteWarning, match="Slices 2 and 7 of mode 1 have no observed entry"):
        model = polyad.tucker(x, 2, whole=whole)
    assert [note.code for note in model.notes] == ["undetermined"]
    assert_allclose(model.reconstruct(), x, 0, 1e-9)
    x[0, 7, 0] = 1
    with pytest.warns(polyad.NoteWarning) as caught:
        polyad.tucker(x, 2, whole=whole)
    assert any("Slice 7 of mode 1 has fewer" in str(warning.message) for warning in caught)


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
def test_what_the_entries_cannot_determine_is_noted():
    def said(x, ranks, **options):
        return " ".join(note.text for note in polyad.tucker(x, ranks, **options).notes)

    random = np.random.default_rng(4)
    x = planted(random, (8, 8, 8), (2, 2, 2))
    assert "unknowns for" in said(with_gaps(random, x, 0.7), 6, max_iter=5)
    fibre = x.copy()
    fibre[3, 4] = np.nan
    assert "At 1 of the 64 combinations" in said(fibre, 2, whole=[0, 1])
    x[:4, 4:] = x[4:, :4] = np.nan
    assert "2 groups" in said(x, 2, max_iter=5)


@pytest.mark.filterwarnings("ignore::polyad.NoteWarning", "ignore::polyad.ConvergenceWarning")
def test_ranks_that_reach_into_noise_do_not_spoil_the_gaps():
    random = np.random.default_rng(9)
    for _ in range(8):
        x = planted(random, (30, 30, 8), (2, 2, 2))
        noise = 0.05 * x.std() * random.standard_normal(x.shape)
        model = polyad.tucker(with_gaps(random, x + noise, 0.8), 3)
        assert norm(model.reconstruct() - x) < norm(noise)


def test_zeros_and_spare_ranks_do_no_harm():
    random = np.random.default_rng(5)
    zero = polyad.tucker(with_gaps(random, np.zeros((9, 8, 7)), 0.2), 2)
    assert (zero.relative_error, zero.reconstruct().any()) == (0, False)
    x = planted(random, (15, 14, 13), (2, 2, 2))
    model = polyad.tucker(with_gaps(random, x, 0.3), (9, 2, 2))
    assert (model.core.shape, model.notes[0].code) == ((4, 2, 2), "lower_rank")
    assert norm(model.reconstruct() - x) < 1e-8 * norm(x)


def test_requests_that_gaps_rule_out_are_refused():
    x = np.ones((4, 5, 6))
    x[1, 2, 3] = np.nan
    for options in ({}, {"ranks": 6}, {"ranks": 2, "relative_error": 0.1}):
        with pytest.raises(ValueError, match="missing entries"):
            polyad.tucker(x, **options)
    with pytest.raises(ValueError, match="every entry"):
        polyad.tucker(x * np.nan, 2)
    with pytest.raises(ValueError, match="no mode 3"):
        polyad.tucker(x, 2, whole=3)


@pytest.mark.parametrize("whole", [(0,), (1,), (0, 2)])
def test_whole_modes_equal_tensorlys_partial_tucker(whole):
    random = np.random.default_rng(6)
    x = planted(random, (9, 8, 7), (3, 3, 3)) + 0.3 * random.standard_normal((9, 8, 7))
    modes = [n for n in range(3) if n not in whole]
    (core, _), _ = partial_tucker(x, [3] * len(modes), modes, tol=1e-15)
    model = pickle.loads(pickle.dumps(polyad.tucker(x, 3, whole=whole, tol=1e-14)))
    assert (model.whole, model.core.shape) == (whole, core.shape)
    assert_allclose(norm(model.core), norm(core), 1e-10)
    assert_allclose(tucker_to_tensor(model.to_tensorly()), model.reconstruct(), 0, 1e-12)
    assert_allclose(model.relative_error, norm(model.reconstruct() - x) / norm(x))
    for n in whole:
        assert_array_equal(model.factors[n], np.eye(x.shape[n]))
        assert model.singular_values[n].size == 0


@all_types
@pytest.mark.parametrize("sequential", [False, True])
def test_a_long_whole_mode_keeps_the_guarantee(sequential, dtype):
    x = planted(np.random.default_rng(7), (50_000, 5, 6), (4, 4, 4), "graded", dtype)
    for error in (0.1, 1e-4):
        model = polyad.hosvd(x, tol=error, whole=0, sequential=sequential)
        assert (len(model.core), model.factors[0].flags.writeable) == (len(x), False)
        assert norm(model.reconstruct() - x) <= error * norm(x)
    assert_array_equal(polyad.tucker(x[:9], 2, whole=(0, 1, 2)).core, x[:9])


@pytest.mark.parametrize("mode", range(3))
@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_a_large_tensors_rough_start_ends_where_each_factor_is_best(mode, dtype):
    random = np.random.default_rng(8)
    x = planted(random, (2700, 20, 21), (8, 8, 8), dtype=dtype)
    x = np.moveaxis(x + random.standard_normal(x.shape), 0, mode).astype(dtype, order="C")
    model, start = polyad.tucker(x, 8), polyad.hosvd(x, 8, sequential=True)
    assert model.relative_error <= start.relative_error * (1 + 1e-5)
    assert_allclose(start.relative_error, norm(start.reconstruct() - x) / norm(x), 1e-4)
    for n in range(3):
        others = [m for m in range(3) if m != n]
        rest = polyad.mode_products(x, [model.factors[m].conj().T for m in others], others)
        values = np.linalg.svd(unfold(rest, n), compute_uv=False)
        assert_allclose(model.singular_values[n], values[:8], 1e-5)
