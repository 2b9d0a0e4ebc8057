"""Times Polyad beside its peers and checks each answer. Start it with ./dev bench [SUITE ...]."""

import importlib
import sys

import environment

SUITES = (
    "jade",
    "cumulant",
    "mode_product",
    "permute",
    "contract",
    "tccg",
    "linalg",
    "packed",
    "small",
    "arithmetic",
    "binding",
    "survey",
    "decompose",
    "cp_shapes",
    "nonnegative",
    "long_modes",
    "parafac2",
    "tucker_gaps",
    "tensor_train",
    "symmetric_cp",
    "diagonalize",
    "congruence",
    "eigenpairs",
    "methods",
    "modulated",
    "overcomplete",
    "large",
    "wide",
    "streaming",
    "files",
    "eeg_hour",
    "suitability",
    "adaptive",
    "amica",
    "mne_cleaning",
    "papers",
)


def main(names: list[str]) -> None:
    import polyad
    import threadpoolctl

    import timing

    if unknown := set(names) - set(SUITES):
        raise SystemExit(f"no suite {', '.join(unknown)}; the suites are {', '.join(SUITES)}")
    polyad.select_kernels("avx2" if environment.IS_AVX2 else None)
    suites = [importlib.import_module(f"suites.{name}") for name in names or SUITES]
    with threadpoolctl.threadpool_limits(timing.THREADS):
        print(f"{timing.THREADS} threads, {polyad.kernels()} kernels")
        print(f"DGEMM: {timing.dgemm_rate() / 1e9:.0f} GFLOP/s")
        print(f"copy: {timing.copy_bandwidth() / 1e9:.1f} GB/s, read plus written")
        print(f"read alone: {timing.read_bandwidth() / 1e9:.1f} GB/s")
        for suite in suites:
            suite.run()


if __name__ == "__main__":
    main(sys.argv[1:])
