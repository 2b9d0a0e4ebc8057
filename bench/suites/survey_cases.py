"""Every function that has a peer, on inputs of a given kind and size."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polyad
import tensorly
import torch
from sklearn.decomposition import FastICA
from tensorly import decomposition, tenalg

from environment import Array
from suites.cumulant import numpy_cumulant
from suites.data import gaussian, random_source
from suites.decompose import conjugate, numpy_hosvd
from suites.large import FASTICA_ANGLE
from suites.mode_product import peers as mode_product_peers

Call = Callable[[], Any]
# A name, our call, and the peers' calls. The first peer's answer checks ours, if both are arrays.
Case = tuple[str, Call, dict[str, Call]]


@dataclass
class Inputs:
    """Draws arrays of odd extents, with about `entries` entries in the largest."""

    entries: float
    dtype: Any = np.float64
    is_strided: bool = False

    def __post_init__(self) -> None:
        self.random = random_source()
        self.is_real = not np.issubdtype(self.dtype, np.complexfloating)

    def extents(self, order: int) -> list[int]:
        factors = self.random.uniform(0.8, 1.25, order)
        return [int(n) | 1 for n in factors * (self.entries / factors.prod()) ** (1 / order)]

    def laid_out(self, x: Array) -> Array:
        """If strided: in Fortran order, with every other slice of a larger array."""
        if not self.is_strided:
            return np.ascontiguousarray(x, self.dtype)
        view = np.zeros((*x.shape[:-1], 2 * x.shape[-1]), self.dtype, "F")[..., ::2]
        view[...] = x
        return view

    def array(self, *shape: int) -> Array:
        return self.laid_out(gaussian(self.random, shape, self.dtype))


def movement(inputs: Inputs) -> Iterator[Case]:
    x = inputs.array(*inputs.extents(3))
    tall = inputs.array(int(inputs.entries / 3) | 1, 3)
    for name, y, axes in (
        ("permute", x, (2, 0, 1)),
        ("permute, N x 3", tall, (1, 0)),
        ("permute, 3 x N", inputs.laid_out(tall.T), (1, 0)),
    ):
        view = y.transpose(axes)
        copy = partial(torch.from_numpy(view).clone, memory_format=torch.contiguous_format)
        yield name, partial(polyad.permute, y, axes), {"NumPy": view.copy, "PyTorch": copy}
    flat = inputs.laid_out(tensorly.unfold(x, 1))
    yield (
        "unfold",
        partial(polyad.unfold, x, 1),
        {"TensorLy": lambda: np.ascontiguousarray(tensorly.unfold(x, 1))},
    )
    yield (
        "fold",
        partial(polyad.fold, flat, 1, x.shape),
        {"TensorLy": lambda: tensorly.fold(flat, 1, x.shape).copy()},
    )
    yield "norm", partial(polyad.norm, x), {"NumPy": partial(np.linalg.norm, x)}
    y = inputs.array(*x.shape)
    yield "dot", partial(polyad.dot, x, y), {"NumPy": partial(np.vdot, y, x)}


def contraction(name: str, ours: Call, spec: str, *operands: Array) -> Case:
    in_torch = [torch.from_numpy(x) for x in operands]
    return (
        name,
        ours,
        {
            "NumPy": partial(
                np.einsum, spec, *operands, optimize=len(operands) > 2 or operands[0].size > 5000
            ),
            "PyTorch": partial(torch.einsum, spec, *in_torch),
        },
    )


def products(inputs: Inputs) -> Iterator[Case]:
    x = inputs.array(*inputs.extents(3))
    rank = min(11, min(x.shape) // 2 + 1)
    factors = [inputs.array(n, rank) for n in x.shape]
    for mode, factor in enumerate(factors):
        u = np.ascontiguousarray(factor.T)
        peers = mode_product_peers(x, u, mode)
        if inputs.is_strided:  # the batched products would be timed without their copy
            peers = {name: peers[name] for name in ("TensorLy", "TBLIS")}
        yield (
            f"mode_product, mode {mode}",
            partial(polyad.mode_product, x, u, mode),
            {"TensorLy": peers["TensorLy"]} | peers,
        )
    vector = factors[1][:, 0].copy()
    yield contraction(
        "mode_product, vector", partial(polyad.mode_product, x, vector, 1), "ijk,j->ik", x, vector
    )
    yield contraction(
        "mode_products",
        partial(polyad.mode_products, x, factors, form="transposed"),
        "ijk,ia,jb,kc->abc",
        x,
        *factors,
    )
    yield contraction(
        "mttkrp", partial(polyad.mttkrp, x, factors, 1), "ijk,ir,kr->jr", x, factors[0], factors[2]
    )
    a, b = inputs.array(*x.shape[:2]), inputs.array(x.shape[2])
    c, d = inputs.array(x.shape[2], x.shape[1]), inputs.array(x.shape[2] // 3 + 1, 3)
    yield "outer", partial(polyad.outer, a, b), {"NumPy": partial(np.multiply.outer, a, b)}
    yield "kronecker", partial(polyad.kronecker, a, d), {"NumPy": partial(np.kron, a, d)}
    yield (
        "khatri_rao",
        partial(polyad.khatri_rao, [a, c]),
        {"TensorLy": partial(tenalg.khatri_rao, [a, c])},
    )
    narrow = inputs.array(int(inputs.entries / 5) | 1, 5)
    for spec, operands in (
        ("ijk,ljk->il", (x, inputs.array(*x.shape))),
        ("ti,tj->ij", (narrow, inputs.array(*narrow.shape))),
        ("ijk->j", (x,)),
        ("ijk,ijk->ik", (x, x)),
        ("ij,kj->ik", (a, c)),
    ):
        yield contraction(
            f"einsum {spec}", partial(polyad.einsum, spec, *operands), spec, *operands
        )


def symmetric(inputs: Inputs) -> Iterator[Case]:
    n = round(inputs.entries**0.25) | 1
    u, vector = inputs.array(n, n), inputs.array(n)
    t = polyad.SymmetricTensor.from_powers(u, 4)
    dense = inputs.laid_out(t.to_dense())
    distinct = np.array(list(itertools.combinations_with_replacement(range(n), 4))).T
    gather = np.ravel_multi_index(tuple(distinct), dense.shape)
    scatter = np.searchsorted(
        gather,
        np.ravel_multi_index(tuple(np.sort(np.indices(dense.shape, np.int16), 0)), dense.shape),
    )

    def averaged() -> Array:
        x = dense + dense.transpose(1, 0, 2, 3)
        x = x + x.transpose(2, 1, 0, 3) + x.transpose(0, 2, 1, 3)
        return (x + x.swapaxes(0, 3) + x.swapaxes(1, 3) + x.swapaxes(2, 3)) / 24

    def checked_and_packed() -> Array:
        swaps = (np.linalg.norm(dense - dense.transpose(p)) for p in ((1, 0, 2, 3), (1, 2, 3, 0)))
        return dense.take(gather) * (max(swaps) < np.inf)

    def powers() -> Array:
        pairs = (u[:, None] * u).reshape(-1, n)
        return (pairs @ pairs.T).reshape(dense.shape)

    yield (
        "from_dense",
        lambda: polyad.SymmetricTensor.from_dense(dense).entries,
        {"NumPy": checked_and_packed},
    )
    yield "symmetrize", partial(polyad.symmetrize, dense), {"NumPy": averaged}
    yield "to_dense", t.to_dense, {"NumPy": partial(t.entries.take, scatter)}
    yield "from_powers", partial(polyad.SymmetricTensor.from_powers, u, 4), {"NumPy": powers}
    yield "symmetric norm", t.norm, {"NumPy": partial(np.linalg.norm, dense)}
    yield (
        "contract",
        partial(t.contract, vector),
        {"NumPy": lambda: (dense.reshape(-1, n) @ vector).reshape(n, n, n)},
    )
    yield (
        "transform",
        partial(t.transform, u),
        {"TensorLy": partial(tenalg.multi_mode_dot, dense, [u] * 4)},
    )
    yield "hoevd", partial(polyad.hoevd, t, n // 2), {"NumPy": partial(numpy_hosvd, dense, n // 2)}


def statistics(inputs: Inputs) -> Iterator[Case]:
    channels = 3 if inputs.entries < 1e4 else 19
    shape = int(inputs.entries / channels) | 1, channels
    sources = inputs.array(*shape) * np.abs(inputs.random.standard_normal(shape))
    x = inputs.laid_out(sources @ inputs.array(channels, channels) + 1)

    def lagged(lags: list[int]) -> Array:
        z = x - x.mean(0)
        other = conjugate(z)
        return np.array([z[lag:].T @ other[: len(z) - lag] / (len(z) - lag) for lag in lags])

    yield (
        "mean",
        partial(polyad.mean, x),
        {"NumPy": partial(x.mean, 0), "BLAS": lambda: np.ones(len(x), x.dtype) @ x / len(x)},
    )
    yield "covariance", partial(polyad.covariance, x), {"NumPy": lambda: lagged([0])[0]}
    yield (
        "lagged_covariances",
        partial(polyad.lagged_covariances, x, [1, 2, 5]),
        {"NumPy": partial(lagged, [1, 2, 5])},
    )
    model = polyad.ICA(method="jade").fit(x)
    y = inputs.laid_out(model.transform(x))
    mean, unmixing, mixing = (
        a.astype(x.dtype) for a in (model.mean_, model.components_, model.mixing_)
    )
    yield "ICA.transform", partial(model.transform, x), {"NumPy": lambda: (x - mean) @ unmixing.T}
    yield (
        "ICA.inverse_transform",
        partial(model.inverse_transform, y),
        {"NumPy": lambda: y @ mixing.T + mean},
    )
    yield (
        "ICA.remove",
        partial(model.remove, x, [0, 1]),
        {"NumPy": lambda: x - (x - mean) @ unmixing[:2].T @ mixing[:, :2].T},
    )
    if inputs.is_real:
        peer = FastICA(whiten_solver="eigh", random_state=0)
        yield "cumulant", lambda: polyad.cumulant(x).order, {"NumPy": partial(numpy_cumulant, x)}
        yield (
            "ICA.fit, FastICA",
            partial(polyad.ICA(method="fastica", tol=FASTICA_ANGLE).fit, x),
            {"scikit-learn": partial(peer.fit, x)},
        )


def decompositions(inputs: Inputs) -> Iterator[Case]:
    shape = inputs.extents(3)
    rank = min(7, min(shape) // 3 + 1)
    x = tensorly.cp_to_tensor((None, [inputs.array(n, rank) for n in shape]))
    x = inputs.laid_out(x + 0.1 * inputs.array(*shape))
    tucker, cp = polyad.tucker(x, rank), polyad.cp(x, rank)
    yield (
        "hosvd",
        partial(polyad.hosvd, x, rank, sequential=True),
        {"NumPy": partial(numpy_hosvd, x, rank)},
    )
    yield (
        "tucker",
        partial(polyad.tucker, x, rank),
        {"TensorLy": partial(decomposition.tucker, x, [rank] * 3, init="random", random_state=0)},
    )
    yield (
        "cp",
        partial(polyad.cp, x, rank),
        {"TensorLy": partial(decomposition.parafac, x, rank, 10, init="random", random_state=0)},
    )
    yield (
        "Tucker reconstruct",
        tucker.reconstruct,
        {"TensorLy": partial(tensorly.tucker_to_tensor, tucker.to_tensorly())},
    )
    yield (
        "CP reconstruct",
        cp.reconstruct,
        {"TensorLy": partial(tensorly.cp_to_tensor, cp.to_tensorly())},
    )


GROUPS = (movement, products, symmetric, statistics, decompositions)
