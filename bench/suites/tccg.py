"""The index patterns of Springer and Bientinesi's contraction benchmark (TCCG), with odd extents.

Their tensors are column-major, so each pattern runs as they meant it and also on row-major ones,
which makes it another problem. Every contender is given its output.
"""

import os
import re
from typing import Any

import numpy as np
import polyad
import pytblis

from environment import Array
from suites.data import gaussian, random_source
from timing import check_close, geometric_mean, limit, race, row, table

PATTERNS = [
    "efbad,cf->abcde",
    "efcad,bf->abcde",
    "ecbfa,fd->abcde",
    "dbea,ec->abcd",
    "deca,be->abcd",
    "ebad,ce->abcd",
    "bda,dc->abc",
    "dca,bd->abc",
    "dega,gfbc->abcdef",
    "dfgb,geac->abcdef",
    "degb,gfac->abcdef",
    "degc,gfab->abcdef",
    "ea,ebcd->abcd",
    "eb,aecd->abcd",
    "ec,abed->abcd",
    "adec,ebd->abc",
    "cad,dcb->ab",
    "acd,dbc->ab",
    "acd,db->abc",
    "adc,bd->abc",
    "ac,cb->ab",
    "aebf,fdec->abcd",
    "eafd,fbec->abcd",
    "aebf,dfce->abcd",
]
TYPES = [np.float64, np.float32, np.complex128, np.complex64]
ENTRIES = 3e6


def draw_operands(random: np.random.Generator, spec: str, dtype: Any) -> list[Array]:
    """Both inputs and the output, of which the largest has about ENTRIES."""
    terms = re.split(",|->", spec)
    typical = ENTRIES ** (1 / max(map(len, terms)))
    extent = {
        label: int(typical * random.uniform(0.85, 1.15)) | 1
        for label in sorted(set("".join(terms)))
    }
    return [gaussian(random, [extent[label] for label in term], dtype) for term in terms]


def operations(spec: str, *operands: Array) -> float:
    labels = spec.split("->")[0].replace(",", "")
    extents = dict(zip(labels, operands[0].shape + operands[1].shape, strict=True))
    return 2 * float(np.prod(list(extents.values())))


def compare(spec: str, a: Array, b: Array, c: Array) -> tuple[float, float]:
    """The share of the limit, and the speed-up over the faster peer."""
    polyad.einsum(spec, a, b, out=c)
    check_close(c, np.einsum(spec, a, b, optimize=True), spec)
    times = race(
        {
            "ours": lambda: polyad.einsum(spec, a, b, out=c),
            "NumPy": lambda: np.einsum(spec, a, b, out=c, optimize=True),
            "TBLIS": lambda: pytblis.einsum(spec, a, b, out=c),
        },
        rounds=1,
    )
    ours = times.pop("ours")
    return limit(operations(spec, a, b), a, b, c) / ours, min(times.values()) / ours


def mirrored(spec: str) -> str:
    """The same contraction of column-major tensors, in row-major labels."""
    return "{},{}->{}".format(*(term[::-1] for term in re.split(",|->", spec)))


def run() -> None:
    random = random_source()
    table(
        "TCCG: share of the limit (times the faster of TBLIS and NumPy)",
        "pattern",
        "layout",
        *(np.dtype(dtype).name for dtype in TYPES),
    )
    results = []
    for pattern in filter(re.compile(os.environ.get("POLYAD_ONLY", "")).search, PATTERNS):
        for layout, spec in (("column-major", mirrored(pattern)), ("row-major", pattern)):
            results.append([compare(spec, *draw_operands(random, spec, t)) for t in TYPES])
            row(f"`{pattern}`", layout, *(f"{s:.0%} ({times:.1f})" for s, times in results[-1]))
    by_type = np.transpose(results, (1, 2, 0))
    for name, summary in (("geometric mean", geometric_mean), ("lowest", min)):
        row(name, "", *(f"{summary(s):.0%} ({summary(times):.1f})" for s, times in by_type))
