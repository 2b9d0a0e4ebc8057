"""Tensor algebra, tensor decompositions and independent component analysis.

Arrays go in with no copy, whatever their strides. Integers and lists become float64; float32 and
complex arrays stay as they are. Samples are rows and channels are columns.

The iterative solvers share these parameters:

tol : float, optional
    Stop at this residual.
max_iter : int, optional
    Stop after so many iterations.
progress : bool or callable, optional
    True shows each iteration's number and residual on a line of standard error. A callable is given
    them instead, and stops the solver by returning False.
starts, seed : optional
    Try so many starts, of which all but the first are random, and keep the best. The seed is an
    integer or one of NumPy's generators.

A result's `notes` hold what the library has to say about it. Those that need action also warn.
"""

import sys
from typing import TYPE_CHECKING, Any

from polyad._notes import ConvergenceWarning, Note, NoteWarning
from polyad._polyad import (
    Accumulator,
    ComponentLabel,
    CPHalves,
    CPInfluence,
    CPResult,
    CPScan,
    CPStack,
    Diagonalization,
    Eigenpairs,
    EigenpairStack,
    EighResult,
    ICAMethod,
    ICAReport,
    LeastSquares,
    LogDeterminant,
    Parafac2Result,
    QRResult,
    ScalpMaps,
    SeparationQuality,
    SVDResult,
    SymmetricTensor,
    TensorTrainResult,
    Trust,
    TuckerResult,
    Whitening,
    align_mixing,
    amari_index,
    beamform,
    best_rank_one,
    blas,
    cholesky,
    complex_cumulant,
    covariance,
    cp,
    cp_match,
    cp_scan,
    cp_slice_influence,
    cp_split_half,
    cumulant,
    det,
    diagonalize,
    dot,
    eigenpairs,
    eigh,
    eigvalsh,
    einsum,
    einsum_path,
    electrode_positions,
    fold,
    hardness,
    hoevd,
    hosvd,
    ica_methods,
    interference_bound,
    inv,
    jade_rates,
    joint_diagonalize,
    kernels,
    khatri_rao,
    kronecker,
    lagged_covariances,
    lstsq,
    matmul,
    mean,
    minimum_distance_index,
    mixing_error,
    mixing_error_bound,
    mode_product,
    mode_products,
    moment,
    mttkrp,
    norm,
    outer,
    pairwise_bound,
    parafac2,
    permute,
    pinv,
    power_spectrum,
    qr,
    rejection_rates,
    run_offsets,
    samples_mode,
    scalp_maps,
    select_kernels,
    separation_measure,
    slogdet,
    solve,
    svd,
    svdvals,
    symmetric_cp,
    symmetric_cp_of_samples,
    symmetric_tucker,
    symmetrize,
    tensor_train,
    threads,
    tucker,
    unfold,
    whiten,
)
from polyad._polyad import version as _version
from polyad._threads import set_threads

if TYPE_CHECKING:
    from polyad._ica import ICA

__version__ = _version()
__all__ = [
    "ICA",
    "Accumulator",
    "CPHalves",
    "CPInfluence",
    "CPResult",
    "CPScan",
    "CPStack",
    "ComponentLabel",
    "ConvergenceWarning",
    "Diagonalization",
    "EigenpairStack",
    "Eigenpairs",
    "EighResult",
    "ICAMethod",
    "ICAReport",
    "LeastSquares",
    "LogDeterminant",
    "Note",
    "NoteWarning",
    "Parafac2Result",
    "QRResult",
    "SVDResult",
    "ScalpMaps",
    "SeparationQuality",
    "SymmetricTensor",
    "TensorTrainResult",
    "Trust",
    "TuckerResult",
    "Whitening",
    "align_mixing",
    "amari_index",
    "beamform",
    "best_rank_one",
    "blas",
    "cholesky",
    "complex_cumulant",
    "covariance",
    "cp",
    "cp_match",
    "cp_scan",
    "cp_slice_influence",
    "cp_split_half",
    "cumulant",
    "det",
    "diagonalize",
    "dot",
    "eigenpairs",
    "eigh",
    "eigvalsh",
    "einsum",
    "einsum_path",
    "electrode_positions",
    "fold",
    "hardness",
    "hoevd",
    "hosvd",
    "ica_methods",
    "interference_bound",
    "inv",
    "jade_rates",
    "joint_diagonalize",
    "kernels",
    "khatri_rao",
    "kronecker",
    "lagged_covariances",
    "lstsq",
    "matmul",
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
    "parafac2",
    "permute",
    "pinv",
    "power_spectrum",
    "qr",
    "rejection_rates",
    "run_offsets",
    "samples_mode",
    "scalp_maps",
    "select_kernels",
    "separation_measure",
    "set_threads",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "symmetric_cp",
    "symmetric_cp_of_samples",
    "symmetric_tucker",
    "symmetrize",
    "tensor_train",
    "threads",
    "tucker",
    "unfold",
    "whiten",
]

# Pickles written by 0.1.0 look for the public names in these modules.
_MOVED = "core decompositions measures products results runtime statistics symmetric"
sys.modules.update({f"polyad._{name}": sys.modules[__name__] for name in _MOVED.split()})


def __getattr__(name: str) -> Any:
    """The estimator is imported when it is first used, since scikit-learn takes a second."""
    if name != "ICA":
        raise AttributeError(f"module 'polyad' has no attribute {name!r}")
    from polyad import _ica

    globals()[name] = getattr(_ica, name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
