"""PARAFAC2 against planted models, its optimality conditions and TensorLy."""

import pickle

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from tensorly.decomposition import parafac2
from tensorly.parafac2_tensor import parafac2_to_slices

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")


def planted(
    seed, count=10, rows=30, columns=12, rank=3, noise=0.01, *, grade=1, cosine=0, kind="positive"
):
    """Noisy slices, their A and C, and the planted model's relative error at its best P_k."""
    random = np.random.default_rng(seed)

    def gaussian(*shape):
        parts = random.standard_normal((2, *shape))
        return parts[0] + 1j * parts[1] if kind == "complex" else parts[0]

    def alike(length):
        shared = np.linalg.cholesky((1 - cosine) * np.eye(rank) + cosine).T
        return np.linalg.qr(gaussian(length, rank))[0] @ shared

    is_signed = kind in ("signed", "complex")
    a = gaussian(count, rank) if is_signed else random.uniform(0.2, 1.2, (count, rank))
    a = a * np.geomspace(1, 1 / grade, rank)
    b, c = (alike(n) if cosine else gaussian(n, rank) for n in (rank, columns))
    if kind == "peaks":
        c = random.uniform(size=c.shape) ** 3 * (random.uniform(size=c.shape) < 0.8)
    clean = []
    for weights in a:
        length = max(rank, int(rows * random.uniform(0.8, 1.2)))
        profiles = np.linalg.qr(gaussian(length, rank))[0] @ b
        if kind == "peaks":
            times = (np.arange(length) / rows - 0.4) * 30 + random.uniform(-2, 2)
            profiles = np.exp(-0.5 * (times[:, None] - 1.5 * (np.arange(rank) - rank / 2)) ** 2)
        clean.append(profiles * weights @ c.T)
    deviation = noise * np.vstack(clean).std()
    slices = [x + deviation * gaussian(*x.shape) for x in clean]
    roots = [np.linalg.svd(x, full_matrices=False)[0][:, :rank].conj().T @ x for x in clean]
    turned = [polar(x @ m.conj().T) @ m for x, m in zip(slices, roots, strict=True)]
    return slices, (a, c), error_of(slices, turned)


def polar(x):
    left, _, right = np.linalg.svd(x, full_matrices=False)
    return left @ right


def error_of(slices, models):
    return np.linalg.norm(np.vstack(slices) - np.vstack(models)) / np.linalg.norm(np.vstack(slices))


def least_cosine(found, true):
    return abs(found.conj().T @ true / np.linalg.norm(true, axis=0)).max(axis=0).min()


FAMILIES = {
    "exact": {"noise": 0},
    "signed": {"kind": "signed"},
    "complex": {"kind": "complex"},
    "peaks": {"kind": "peaks", "rows": 60},
    "collinear": {"cosine": 0.9},
    "graded": {"grade": 1000, "noise": 0, "kind": "signed"},
    "noisy": {"noise": 0.5},
    "few": {"count": 4},
    "square": {"count": 6, "rows": 3, "columns": 3},
}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_defaults_reach_the_planted_error(family):
    draws = [planted(seed, **FAMILIES[family]) for seed in range(20)]
    assert sum(polyad.parafac2(x, 3).relative_error > goal + 1e-9 for x, _, goal in draws) <= 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
def test_an_exact_model_is_recovered_in_its_canonical_form(dtype):
    kind = "complex" if np.dtype(dtype).kind == "c" else "signed"
    slices, (a, c), _ = planted(1, noise=0, kind=kind)
    model = polyad.parafac2([x.astype(dtype) for x in slices], 3)
    weights, factors, projections = model
    tolerance = 1e4 * np.finfo(dtype).eps
    assert {x.dtype for x in (weights, *factors, *projections)} == {np.dtype(dtype)}
    assert error_of(slices, model.reconstruct()) < tolerance
    assert least_cosine(factors[2], c) > 1 - tolerance
    assert least_cosine(abs(factors[0]), abs(a)) > 1 - tolerance
    assert model.core_consistency > 99.9
    assert (np.diff(weights.real) <= 0).all()
    assert (factors[2][abs(factors[2]).argmax(axis=0), range(3)].real > 0).all()
    for projection, profiles in zip(projections, model.profiles(), strict=True):
        assert_allclose(projection.conj().T @ projection, np.eye(3), atol=tolerance)
        assert_allclose(profiles, projection @ factors[1], atol=tolerance)


@pytest.mark.parametrize("nonnegative", [False, 0, 2, True])
def test_the_fit_is_stationary_within_its_constraints(nonnegative):
    slices, _, goal = planted(2, rows=60, noise=0.1, kind="peaks")
    model = polyad.parafac2(slices, 3, nonnegative=nonnegative, tol=1e-13)
    weights, (a, b, c), projections = model
    assert model.converged
    assert model.relative_error == pytest.approx(error_of(slices, model.reconstruct()))
    assert model.relative_error < goal
    projected = np.array([p.T @ x for p, x in zip(projections, slices, strict=True)])
    residual = (projected - np.einsum("r,kr,ir,jr->kij", weights, a, b, c)) / weights[0]
    slopes = {
        0: (a, np.einsum("kij,ir,jr->kr", residual, b, c)),
        1: (b, np.einsum("kij,kr,jr->ir", residual, a, c)),
        2: (c, np.einsum("kij,kr,ir->jr", residual, a, b)),
    }
    held = {"False": (), "0": (0,), "2": (2,), "True": (0, 2)}[str(nonnegative)]
    for mode, (factor, slope) in slopes.items():
        assert mode not in held or factor.min() >= 0
        assert_allclose(np.where(factor == 0, np.maximum(slope, 0), slope), 0, atol=1e-6)
    for x, row, projection in zip(slices, a, projections, strict=True):
        assert_allclose(projection, polar(x @ c * (weights * row) @ b.T), atol=1e-9)


def test_tensorly_reads_the_model_and_does_no_better():
    slices, _, _ = planted(3, noise=0.1)
    model = pickle.loads(pickle.dumps(polyad.parafac2(slices, 3)))
    assert error_of(model.reconstruct(), parafac2_to_slices(model.to_tensorly())) < 1e-14
    peer = parafac2(slices, 3, init="svd", n_iter_max=100)
    assert model.relative_error <= error_of(slices, parafac2_to_slices(peer)) + 1e-9


def test_a_high_rank_is_fitted_by_sweeps():
    slices, _, goal = planted(0, columns=25, rank=17, cosine=0.2)
    assert polyad.parafac2(slices, 17, starts=1, tol=1e-5).relative_error < goal


def test_padding_strides_and_scale_change_nothing():
    slices, _, _ = planted(4)
    model = polyad.parafac2(slices, 3)
    padded = np.full((len(slices), 40, 12), np.nan, order="F")
    for k, x in enumerate(slices):
        padded[k, : len(x)] = x
    for same in (padded, np.ma.masked_invalid(padded), iter(slices)):
        assert_array_equal(
            np.vstack(polyad.parafac2(same, 3).projections), np.vstack(model.projections)
        )
    for scale in (1e-200, 1e200):
        assert_allclose(polyad.parafac2(padded * scale, 3).weights / scale, model.weights, 1e-4)


def test_zeros_and_spare_terms_leave_no_error():
    slices, _, _ = planted(5, noise=0, rank=2)
    assert polyad.parafac2([*slices, 0 * slices[0]], 2).relative_error < 1e-12
    assert polyad.parafac2(np.ones((5, 6, 7)), 3).relative_error < 1e-12
    assert not np.any(polyad.parafac2(np.zeros((5, 6, 7)), 3).reconstruct())


def test_it_says_how_the_search_went():
    slices, _, _ = planted(6, noise=0.2)
    assert polyad.parafac2(slices, 3, starts=5).starts == 5
    assert polyad.parafac2(slices, 3, progress=lambda *_: False).stop == "cancelled"
    assert "not_converged" in [n.code for n in polyad.parafac2(slices, 3, max_iter=1).notes]
    assert "not_unique" in [note.code for note in polyad.parafac2(slices[:3], 3).notes]


def with_entry(value):
    x = np.ones((4, 5, 3))
    x[2, 4, 1] = value
    return x


@pytest.mark.parametrize(
    ("slices", "options", "message"),
    [
        ([], {}, "at least one slice"),
        (np.ones((4, 3)), {}, "must be a matrix"),
        ([np.ones((4, 3)), np.ones((1, 3))], {}, "slice 1 has 1 rows, fewer than the rank 2"),
        ([np.ones((4, 3)), np.full((4, 3), np.nan)], {}, "0 rows before its padding"),
        ([np.ones((4, 3)), np.ones((4, 5))], {}, "slice 1 has 5 columns"),
        (np.ones((4, 3, 1)), {}, "1 columns, fewer than the rank"),
        (with_entry(np.nan), {}, "row 4, column 1 of slice 2 is NaN"),
        (with_entry(np.inf), {}, "row 4, column 1 of slice 2 is infinite"),
        (with_entry(0), {"nonnegative": 1}, "only modes 0 and 2"),
        (with_entry(0) * 1j, {"nonnegative": True}, "complex"),
    ],
)
def test_bad_input_is_named(slices, options, message):
    with pytest.raises(ValueError, match=message):
        polyad.parafac2(slices, 2, **options)


@pytest.mark.parametrize(("gap", "noise"), [(25, 0.01), (25, 0), (14, 0.001)])
@pytest.mark.parametrize("nonnegative", [False, [2]])
def test_shifting_peaks_have_positive_amounts(gap, noise, nonnegative):
    for seed in range(3):
        random = np.random.default_rng(seed)
        spectra, amounts = random.random((12, 3)), random.uniform(0.5, 3, (8, 3))
        runs = []
        for k, amount in enumerate(amounts):
            time = np.arange(30 + 2 * gap + k)[:, None]
            peaks = np.exp(
                -(((time - 15 - gap * np.arange(3) - random.uniform(-2, 2, 3)) / 4) ** 2)
            )
            runs.append(
                peaks * amount @ spectra.T + noise * random.standard_normal((len(time), 12))
            )
        model = polyad.parafac2(runs, 3, nonnegative=nonnegative)
        cosines = model.factors[0].T @ amounts / np.linalg.norm(amounts, axis=0)
        assert cosines.max(0).min() > 0.999
        assert all((peaks.max(0) > -5 * peaks.min(0)).all() for peaks in model.profiles())


@pytest.mark.parametrize(("rows", "rank"), [(4, 2), (9, 3), (30, 5), (9, 8)])
def test_many_small_slices_reach_the_planted_error(rows, rank):
    slices, _, planted_error = planted(0, count=60, rows=rows, columns=rank + 1, rank=rank)
    model = polyad.parafac2(slices, rank)
    assert model.relative_error <= planted_error
    assert error_of(slices, model.reconstruct()) == pytest.approx(model.relative_error)
    for projection in model.projections:
        assert_allclose(projection.T @ projection, np.eye(rank), atol=1e-12)
