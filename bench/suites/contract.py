"""Contractions, einsum and MTTKRP. Every contender allocates its output."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polyad
import pytblis
import tensorly
import torch

from environment import Array
from suites.data import gaussian, random_shape, random_source
from timing import best_peer, check_close, duration, geometric_mean, race, row, table

# Each with the base-2 logarithm of its largest operand's size. r, s and t are ranks.
PLAIN = [("ab,bc->ac", 21), ("ba,bc->ac", 16)]
GENERAL = [
    ("abc,bd->adc", 22),
    ("abc,dcb->ad", 22),
    ("abc,adc->bd", 21),
    ("aebf,dfce->abcd", 19),
    ("abcd,dbe->eca", 21),
    ("abcde,ecf->fadb", 20),
    ("abcd,ced->bea", 13),
    ("zab,zbc->zac", 20),
    ("abz,bcz->acz", 19),
    ("zab,zb->za", 22),
    ("aab,bc->ac", 22),
    ("abc,abc->b", 22),
    ("abc,ar,bs,ct->rst", 22),
    ("abcd,ar,bs->rscd", 20),
    ("ar,br,cr->abc", 22),
    ("abr,rcs,sda->bcd", 13),
]
MTTKRP = [(3, 12), (3, 18), (3, 23), (4, 22)]
OTHER_TYPES = [("abc,adc->bd", 21, np.float32), ("aebf,dfce->abcd", 18, np.complex128)]


def draw_operands(random: np.random.Generator, spec: str, bits: int, dtype: Any) -> list[Array]:
    terms = spec.split("->")[0].split(",")
    longest = max(len(term) for term in spec.replace("->", ",").split(","))
    labels = sorted(set("".join(terms)))
    extent = dict(
        zip(
            labels,
            random_shape(random, len(labels), 2 ** (bits * len(labels) / longest)),
            strict=True,
        )
    )
    extent |= {rank: int(random.integers(4, 33)) for rank in "rst"}
    return [gaussian(random, [extent[label] for label in term], dtype) for term in terms]


def compare(spec: str, operands: list[Array], mode: int | None = None) -> tuple[float, float]:
    """Prints a row; returns the speed-ups over NumPy and over the best peer."""
    in_torch = [torch.from_numpy(x) for x in operands]
    contenders: dict[str, Callable[[], object]] = {
        "NumPy": lambda: np.einsum(spec, *operands, optimize=("optimal", 1 << 30)),
        "PyTorch": lambda: torch.einsum(spec, *in_torch),
        "TBLIS": lambda: pytblis.einsum(spec, *operands),
    }
    ours = partial(polyad.einsum, spec, *operands)
    if mode is not None:
        x, *factors = operands
        factors.insert(mode, np.ones((x.shape[mode], factors[0].shape[1])))
        ours = partial(polyad.mttkrp, x, factors, mode)
        contenders["TensorLy"] = lambda: tensorly.tenalg.unfolding_dot_khatri_rao(
            x, (None, factors), mode
        )
    times = race({"ours": ours} | contenders)
    check_close(ours(), np.einsum(spec, *operands, optimize=True), spec)
    peer, speedup = best_peer(times)
    over_numpy = times["NumPy"] / times["ours"]
    extents = {
        label: n
        for term, x in zip(spec.split("->")[0].split(","), operands, strict=True)
        for label, n in zip(term, x.shape, strict=True)
    }
    shape = " ".join(f"{label}={n}" for label, n in sorted(extents.items()))
    kind = "" if operands[0].dtype == np.float64 else f", {operands[0].dtype}"
    row(
        f"`{spec}`",
        shape + kind,
        duration(times["ours"]),
        f"{over_numpy:.1f}",
        peer,
        f"{speedup:.1f}",
    )
    return over_numpy, speedup


def run() -> None:
    random = random_source()
    table(
        "Contraction", "expression", "extents", "Polyad", "times NumPy", "best peer", "times faster"
    )
    plain = [compare(spec, draw_operands(random, spec, bits, np.float64)) for spec, bits in PLAIN]
    cases = [(spec, bits, np.float64) for spec, bits in GENERAL] + OTHER_TYPES
    general = [
        compare(spec, draw_operands(random, spec, bits, dtype)) for spec, bits, dtype in cases
    ]
    for order, bits in MTTKRP:
        labels = "abcd"[:order]
        for mode, kept in enumerate(labels):
            spec = ",".join([labels] + [f"{n}r" for n in labels if n != kept]) + f"->{kept}r"
            general.append(compare(spec, draw_operands(random, spec, bits, np.float64), mode))
    over_numpy = geometric_mean(x for x, _ in general)
    print(f"\nNot one plain GEMM: {over_numpy:.2f} times NumPy in geometric mean.")
    print(f"Lowest against the best peer: {min(x for _, x in plain + general):.2f}.")
