"""Tensor algebra, tensor decompositions and independent component analysis.

Arrays go in with no copy, whatever their strides. Integers and lists become float64; float32 and
complex arrays stay as they are. Samples are rows and channels are columns.
"""

from typing import TYPE_CHECKING, Any

from polyad._decompositions import (
    best_rank_one,
    cp,
    cp_match,
    diagonalize,
    eigenpairs,
    hoevd,
    hosvd,
    joint_diagonalize,
    symmetric_cp,
    symmetric_tucker,
    tucker,
)
from polyad._measures import (
    SeparationQuality,
    align_mixing,
    amari_index,
    beamform,
    hardness,
    interference_bound,
    jade_rates,
    minimum_distance_index,
    mixing_error,
    mixing_error_bound,
    pairwise_bound,
    rejection_rates,
    separation_measure,
)
from polyad._products import (
    dot,
    einsum,
    einsum_path,
    fold,
    khatri_rao,
    kronecker,
    mode_product,
    mode_products,
    mttkrp,
    norm,
    outer,
    permute,
    unfold,
)
from polyad._results import (
    ConvergenceWarning,
    CPResult,
    Diagonalization,
    Eigenpairs,
    ICAReport,
    TuckerResult,
)
from polyad._runtime import blas, kernels, select_kernels, set_threads, threads
from polyad._runtime import version as _version
from polyad._statistics import (
    Accumulator,
    complex_cumulant,
    covariance,
    cumulant,
    lagged_covariances,
    mean,
    moment,
)
from polyad._symmetric import SymmetricTensor, symmetrize

if TYPE_CHECKING:
    from polyad._ica import ICA, Trust

__version__ = _version
__all__ = [
    "ICA",
    "Accumulator",
    "CPResult",
    "ConvergenceWarning",
    "Diagonalization",
    "Eigenpairs",
    "ICAReport",
    "SeparationQuality",
    "SymmetricTensor",
    "Trust",
    "TuckerResult",
    "align_mixing",
    "amari_index",
    "beamform",
    "best_rank_one",
    "blas",
    "complex_cumulant",
    "covariance",
    "cp",
    "cp_match",
    "cumulant",
    "diagonalize",
    "dot",
    "eigenpairs",
    "einsum",
    "einsum_path",
    "fold",
    "hardness",
    "hoevd",
    "hosvd",
    "interference_bound",
    "jade_rates",
    "joint_diagonalize",
    "kernels",
    "khatri_rao",
    "kronecker",
    "lagged_covariances",
    "mean",
    "minimum_distance_index",
    "mixing_error",
    "mixing_error_bound",
    "mode_product",
    "mode_products",
    "moment",
    "mttkrp",
    "norm",
    "outer",
    "pairwise_bound",
    "permute",
    "rejection_rates",
    "select_kernels",
    "separation_measure",
    "set_threads",
    "symmetric_cp",
    "symmetric_tucker",
    "symmetrize",
    "threads",
    "tucker",
    "unfold",
]


def __getattr__(name: str) -> Any:
    """The estimator is imported when it is first used, since scikit-learn takes a second."""
    if name not in ("ICA", "Trust"):
        raise AttributeError(f"module 'polyad' has no attribute {name!r}")
    from polyad import _ica

    globals()[name] = getattr(_ica, name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
