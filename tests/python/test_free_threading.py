"""Threads that share inputs and models, as they really can where Python has no GIL."""

import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polyad
import pytest
from numpy.testing import assert_allclose


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="Python has a GIL")
def test_importing_leaves_the_gil_off():
    script = "import sys, polyad; print(sys._is_gil_enabled())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_threads_share_a_model_an_accumulator_and_small_arrays():
    random = np.random.default_rng(0)
    x, t = random.laplace(size=(200, 3)), random.standard_normal((4, 5, 6))
    ica, accumulator = polyad.ICA(method="jade").fit(x), polyad.Accumulator(3)
    sources = (x - ica.mean_) @ ica.components_.T

    def work(seed):
        u = np.random.default_rng(seed).standard_normal((2, 5))
        for _ in range(50):
            assert_allclose(polyad.mode_product(t, u, 1), u @ t, atol=1e-12)
            assert_allclose(ica.transform(x), sources, atol=1e-12)
            assert_allclose(polyad.ICA(method="jade").fit_transform(x), sources, atol=1e-9)
            accumulator.add(x)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert accumulator.samples == 8 * 50 * len(x)
    assert_allclose(accumulator.cumulant().entries, polyad.cumulant(x).entries, atol=1e-10)
