"""einsum beside NumPy's, on random specifications in each form that NumPy takes."""

import string

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose

LETTERS = string.ascii_uppercase + string.ascii_lowercase
TYPES = [np.float32, np.float64, np.complex64, np.complex128]


def pick(random, items):
    return items[random.integers(len(items))]


def draw_operand(random, shape):
    x = random.standard_normal(shape)
    dtype = pick(random, TYPES)
    if np.issubdtype(dtype, np.complexfloating):
        x = x + 1j * random.standard_normal(shape)
    if not shape and random.random() < 0.5:
        return np.asarray(x).item()
    x = np.asarray(x, dtype, order=pick(random, "CF"))
    return np.flip(x) if random.random() < 0.2 else x


def draw_problem(random):
    """The operands, and the sublists of each and perhaps of the output."""
    labels = random.choice(len(LETTERS), random.integers(1, 7), replace=False).tolist()
    extents = {label: pick(random, [0] + 10 * [1, 2, 3, 4]) for label in labels}
    elided = random.integers(1, 4, random.integers(4)).tolist()
    operands, sublists = [], []
    for _ in range(random.integers(1, 6)):
        own = {label: 1 if random.random() < 0.15 else n for label, n in extents.items()}
        sublist = [pick(random, labels) for _ in range(random.integers(5))]
        shape = [own[label] for label in sublist]
        if random.random() < 0.3:
            place = random.integers(len(sublist) + 1)
            sublist.insert(place, ...)
            last = elided[random.integers(len(elided) + 1) :]
            shape[place:place] = [pick(random, [1, n, n]) for n in last]
        if shape and random.random() < 0.03:  # most likely a mistake
            shape[random.integers(len(shape))] = 5
        operands.append(draw_operand(random, shape))
        sublists.append(sublist)
    if random.random() < 0.7:
        used = [label for label in labels if any(label in sublist for sublist in sublists)]
        kept = [label for label in [*used, ...] if random.random() < 0.5]
        sublists.append([kept[i] for i in random.permutation(len(kept))])
    return operands, sublists


def draw_arguments(random, operands, sublists):
    count = len(operands)
    if random.random() < 0.3:
        pairs = zip(operands, sublists, strict=False)
        return [item for pair in pairs for item in pair] + sublists[count:]
    terms = ["".join("..." if n is ... else LETTERS[n] for n in sublist) for sublist in sublists]
    spec = "->".join([",".join(terms[:count]), *terms[count:]])
    return ["".join(c + " " * (random.random() < 0.1) for c in spec), *operands]


def draw_optimize(random, count):
    if random.random() < 0.5:
        return pick(random, [True, False, "greedy", "optimal", ("greedy", 100)])
    path = ["einsum_path"]
    while count > 1 or len(path) == 1:
        taken = random.integers(1, count + 1)
        path.append(tuple(random.permutation(count)[:taken].tolist()))
        count -= taken - 1
    return path


def plain_einsum(operands, sublists):
    """NumPy's one loop, which sums over elided modes only if they are labelled."""
    operands = [np.asarray(x, complex) for x in operands]
    pairs = [item for pair in zip(operands, sublists, strict=False) for item in pair]
    if len(sublists) == len(operands) or ... in sublists[-1]:
        return np.einsum(*pairs, *sublists[len(operands) :])
    full = np.einsum(*pairs, [..., *sublists[-1]])
    return full.sum(tuple(range(full.ndim - len(sublists[-1]))))


@pytest.mark.parametrize("seed", range(4))
def test_random_specifications_give_what_numpy_gives(seed):
    random = np.random.default_rng(seed)
    refused = 0
    for _ in range(1000):
        operands, sublists = draw_problem(random)
        arguments = draw_arguments(random, operands, sublists)
        optimize = draw_optimize(random, len(operands))
        try:
            expected = plain_einsum(operands, sublists)
        except ValueError:
            with pytest.raises(ValueError, match="extents"):
                polyad.einsum(*arguments, optimize=optimize)
            refused += 1
            continue
        result = polyad.einsum(*arguments, optimize=optimize)
        assert result.dtype == np.result_type(*map(np.asarray, operands))
        assert result.shape == expected.shape
        bound = plain_einsum([abs(x) for x in operands], sublists).real
        assert np.all(abs(result - expected) <= 50 * np.finfo(result.dtype).eps * bound)
    assert 0 < refused < 200


@pytest.mark.parametrize("spec", ["ij->j", "ij,ij,ij->ij", "...j,jk,kl,l...->", "ij,jk,kl,lm"])
@pytest.mark.parametrize("optimize", [False, "greedy", "optimal", ("optimal", 1)])
def test_numpy_s_own_paths_are_followed(spec, optimize):
    operands = np.random.default_rng(0).standard_normal((spec.count(",") + 1, 3, 3))
    path = np.einsum_path(spec, *operands, optimize=optimize)[0]
    expected = np.einsum(spec, *operands, optimize=path)
    assert_allclose(polyad.einsum(spec, *operands, optimize=path), expected)
    assert_allclose(polyad.einsum(spec, *operands, path=path), expected)


def test_a_path_is_found_for_sublists():
    a = np.ones((9, 9))
    assert polyad.einsum_path(a, [0, 1], a, [1, 2], a[0], [2]) == [(1, 2), (0, 1)]


@pytest.mark.parametrize(
    ("arguments", "options", "error", "words"),
    [
        (([1.0], [52]), {}, ValueError, "0 to 51"),
        (([1.0], ["i"]), {}, TypeError, "integer"),
        (([1.0],), {}, TypeError, "lists of labels"),
        (("i", [1.0]), {"optimize": "best"}, ValueError, "'best' is none of"),
        (("i", [1.0]), {"optimize": 2}, TypeError, "optimize must be"),
        ((",", 1, 2), {"optimize": ["einsum_path"]}, ValueError, "leaves 2 operands"),
        ((",", 1, 2), {"optimize": [(0, 1)], "path": [(0, 1)]}, ValueError, "both"),
        (("i" * 999, [1.0]), {}, ValueError, "too many labels"),
    ],
)
def test_mistakes_are_named(arguments, options, error, words):
    with pytest.raises(error, match=words):
        polyad.einsum(*arguments, **options)
