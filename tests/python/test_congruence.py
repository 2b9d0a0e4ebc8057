"""Joint diagonalization without orthogonality, on planted models."""

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose

pytestmark = pytest.mark.filterwarnings("ignore::polyad.NoteWarning")
both_criteria = pytest.mark.parametrize("definite", [True, False])


def fit(stack, **options):
    return polyad.joint_diagonalize(stack, orthogonal=False, **options)


def codes(result):
    return [note.code for note in result.notes]


def gaussian(random, shape, is_complex):
    x = random.standard_normal(shape)
    return x + 1j * random.standard_normal(shape) if is_complex else x


def adjoint(x):
    return np.swapaxes(x, -1, -2).conj()


def crosstalk(v, mixing):
    gains = np.abs(v @ mixing)
    assert sorted(gains.argmax(axis=1)) == list(range(mixing.shape[1]))
    gains = np.sort(gains, axis=1)
    return (gains[:, -2] / gains[:, -1]).max()


def draw(seed, definite, kind="plain", noise=0.0, shape=None):
    """A stack and its mixing. Odd seeds give complex ones."""
    random = np.random.default_rng(seed)
    count, n = shape or (random.choice([4, 10, 30]), random.choice([2, 3, 7, 16]))
    mixing = gaussian(random, (n + 3 * (kind == "deficient"), n), seed % 2)
    profiles = random.uniform(0.1, 2, (count, n)) if definite else gaussian(random, (count, n), 0)
    if kind in ("ill", "single"):
        left, _, right = np.linalg.svd(mixing)
        mixing = left * np.logspace(0, -5 if kind == "ill" else -1.5, n) @ right
    elif kind == "graded":
        mixing *= np.logspace(0, -3, n)
    elif kind == "units":
        mixing *= 10 ** random.uniform(-30, 30, (n, 1))
    elif kind == "two":
        profiles = profiles[:2]
    elif kind == "singular":
        profiles[0, 0] = profiles[1] = 0
    elif kind == "sizes":
        profiles *= 10 ** random.uniform(-3, 3, (count, 1))
    elif kind in ("alike", "equal"):
        profiles[:, 1] = profiles[:, 0] * (2 + (kind == "alike") * 1e-3 * random.random(count))
    errors = noise * gaussian(random, (len(profiles), n, n), seed % 2)
    stack = mixing @ (profiles[:, None] * np.eye(n) + errors + adjoint(errors)) @ adjoint(mixing)
    if kind == "single":
        stack = stack.astype(np.complex64 if seed % 2 else np.float32)
    return stack, mixing


@both_criteria
@pytest.mark.parametrize(
    "kind",
    ["plain", "ill", "graded", "units", "two", "singular", "sizes", "alike", "deficient", "single"],
)
def test_exact_stacks_are_solved(kind, definite):
    for seed in range(30):
        stack, mixing = draw(seed, definite, kind)
        result = fit(stack)
        assert crosstalk(result.rotation, mixing) < 1e-4
        assert codes(result) == ["lower_rank"] * (kind == "deficient")
        assert result.rotation.dtype == result.mixing.dtype == stack.dtype
        assert not definite or result.is_definite == (kind != "singular")


@both_criteria
@pytest.mark.parametrize(("shape", "noise"), [((2, 200), 0), ((300, 24), 1e-3), ((9, 140), 1e-4)])
def test_large_stacks(shape, noise, definite):
    stack, mixing = draw(0, definite, noise=noise, shape=shape)
    result = fit(stack)
    assert result.converged
    assert crosstalk(result.rotation, mixing) < 1e-5 + 50 * noise


@both_criteria
@pytest.mark.parametrize("noise", [0, 2e-3])
def test_proportional_profiles_are_noted(definite, noise):
    for seed in range(10):
        assert codes(fit(draw(seed, definite, noise=noise, shape=(40, 6))[0])) == []
        stack, mixing = draw(seed, definite, "equal", noise, (40, 6))
        result = fit(stack)
        first, second = np.flatnonzero(np.abs(result.rotation @ mixing).argmax(axis=1) < 2)
        assert codes(result) == ["not_unique"]
        assert f"rows {first} and {second}:" in result.notes[0].text


@both_criteria
@pytest.mark.parametrize("seed", [0, 1])
def test_figures_meet_their_definitions(seed, definite):
    stack = draw(seed, definite, noise=5e-3, shape=(12, 5))[0]
    weights = np.arange(12) / 66
    result = fit(stack, weights=weights, tol=1e-10)
    turned = result.rotation @ stack @ adjoint(result.rotation)
    diagonals = np.einsum("kii->ki", turned).real

    def squares(x):
        return weights @ np.sum(np.abs(x) ** 2, axis=(1, 2))

    assert_allclose(result.diagonals, diagonals, atol=1e-10)
    assert_allclose(weights @ np.abs(diagonals), 1)
    assert_allclose(result.rotation @ result.mixing, np.eye(5), atol=1e-10)
    assert np.all(np.diff(np.linalg.norm(result.mixing, axis=0)) < 0)
    assert_allclose(result.off_diagonal, squares(turned * (1 - np.eye(5))) / squares(turned))
    assert_allclose(
        result.relative_error**2, squares(stack - result.reconstruct()) / squares(stack)
    )
    if definite:
        losses = np.log(diagonals).sum(axis=1) - np.linalg.slogdet(turned)[1]
        assert_allclose(result.criterion, weights @ losses)
        gradient = np.einsum("k,kij->ij", weights, turned / diagonals[:, :, None])
        assert_allclose(gradient, np.eye(5), atol=1e-8)


@both_criteria
def test_options_and_invariances(definite):
    stack, mixing = draw(0, definite, noise=5e-3, shape=(12, 5))
    result = fit(stack)
    inverse = result.mixing
    assert crosstalk(result.rotation, mixing) < 0.05
    assert fit(stack, starts=4, seed=3).starts_at_best == 4
    assert fit(stack, start=result.rotation, tol=1e-6).iterations == 0
    assert crosstalk(fit(stack, start=np.eye(5)).rotation, inverse) < 1e-5
    assert codes(fit(stack, max_iter=1))[0] == "not_converged"
    assert fit(stack, progress=lambda *_: False).stop == "cancelled"
    spoiled = np.concatenate([np.diag([1.0, -1, 1, -1, 0])[None], stack])
    assert crosstalk(fit(spoiled, weights=[0] + [3] * 12).rotation, inverse) < 1e-5
    for factor in (-1, 1e-250, 1e250):
        assert crosstalk(fit(np.asfortranarray(factor * stack)).rotation, inverse) < 1e-5
    units = np.logspace(-8, 8, 5)
    assert crosstalk(fit(units[:, None] * stack * units).rotation * units, inverse) < 1e-5


@pytest.mark.parametrize("entries", [(0.2, -0.5, 0.7), (0.2, -3, 2)])
def test_a_start_at_a_saddle_point_is_left(entries):
    assert fit([[[1, x], [x, 1]] for x in entries], start=np.eye(2)).relative_error < 1e-7


def test_a_pencil_with_complex_eigenvalues_stays_invertible():
    result = fit([[[1.0, 0], [0, -1]], [[0, 1], [1, 0]]])
    assert np.linalg.cond(result.rotation) < 10
    assert codes(result) == ["not_unique"]


STACK = draw(0, True, shape=(3, 4))[0]


@pytest.mark.parametrize(
    ("stack", "options", "words"),
    [
        (np.triu(STACK), {}, r"matrices\[0\] is not symmetric"),
        (STACK * 1j, {}, "not Hermitian"),
        (STACK * 0, {}, "is zero"),
        (STACK * np.nan, {}, "(?i)nan"),
        (STACK, {"route": "jacobi"}, "Jacobi"),
        (STACK, {"weights": [0, 0, 0]}, "all weights are 0"),
        (STACK, {"start": np.ones((4, 4))}, "singular"),
        (STACK, {"start": np.eye(3)}, "size 4 and joint rank 4"),
        (STACK, {"start": 1j * np.eye(4)}, "complex"),
    ],
)
def test_bad_input_is_refused(stack, options, words):
    with pytest.raises(ValueError, match=words):
        fit(stack, **options)
