# cython: language_level=3, auto_pickle=False, freethreading_compatible=True
# cython: annotation_typing=False, infer_types=True
# cython: c_string_type=unicode, c_string_encoding=utf8
"""The library's functions, with their signatures, docstrings and results."""

# This is one module, since each of several would hold its own copy of a static library. Annotations
# are for readers and for the stub that make_stub.py writes; Cython ignores them.

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import MISSING, dataclass, field, fields
from threading import Lock
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from polyad._arrays import Array, Progress, Seed, as_array
from polyad._notes import Note, warn_of
from polyad._progress import ProgressLine
from polyad._summary import counted, extents, summary

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from libpolyad.decomp cimport *
from libpolyad.ica cimport *
from libpolyad.tensor cimport *

cnp.import_array()

# Each file uses only those above it.
include "call/call.pxi"
include "call/values.pxi"
include "call/running.pxi"
include "call/inputs.pxi"
include "call/outputs.pxi"
include "call/sources.pxi"

include "tensor/runtime.pxi"
include "tensor/movement.pxi"
include "tensor/products.pxi"
include "tensor/einsum.pxi"
include "tensor/linalg.pxi"
include "tensor/symmetric.pxi"
include "tensor/packing.pxi"
include "tensor/statistics.pxi"
include "tensor/accumulator.pxi"

include "decomp/iteration.pxi"
include "decomp/tucker.pxi"
include "decomp/tensor_train.pxi"
include "decomp/cp_stack.pxi"
include "decomp/cp.pxi"
include "decomp/cp_checks.pxi"
include "decomp/parafac2.pxi"
include "decomp/diagonalize.pxi"
include "decomp/eigenpair_stack.pxi"
include "decomp/eigenpairs.pxi"

include "ica/methods.pxi"
include "ica/model.pxi"
include "ica/fit.pxi"
include "ica/runs.pxi"
include "ica/whitening.pxi"
include "ica/trust.pxi"
include "ica/measures.pxi"
include "ica/labels.pxi"
