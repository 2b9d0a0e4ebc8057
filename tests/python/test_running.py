"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import platform
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polyad
import pytest
import threadpoolctl
from numpy.testing import assert_allclose, assert_array_equal

from support import mixture

NOISE = np.random.default_rng(0).standard_normal((30, 30, 30))
REPEATED = np.broadcast_to(NOISE.ravel()[:560], (10**5, 560))
# Each would run for hours. The repeated rows take no memory.
ENDLESS = {
    "iterations": lambda: polyad.cp(NOISE, 20, starts=10**9),
    "a fit": lambda: polyad.ICA(method="fastica", starts=10**9).fit(NOISE.reshape(-1, 10)),
    "one pass": lambda: polyad.cumulant(np.broadcast_to(NOISE[0, 0], (10**11, 30)), 4),
    "a conversion": lambda: polyad.cumulant(NOISE[0, :, :12], 16),
    "a spectrum": lambda: polyad.power_spectrum(np.broadcast_to(NOISE[0, 0], (10**11, 30)), 64),
    "random starts": lambda: polyad.eigenpairs(polyad.symmetrize(NOISE), starts=10**6),
    "paths": lambda: polyad.eigenpairs(polyad.SymmetricTensor(3, 14, REPEATED)),
    "a stack": lambda: polyad.best_rank_one(polyad.SymmetricTensor(3, 14, REPEATED), starts=10**6),
    "polishing": lambda: polyad.symmetric_cp(polyad.symmetrize(NOISE), 40, starts=10**9),
}


def separate(seed):
    return polyad.ICA().fit(mixture(20000, 12, seed)[0]).components_


def test_threads_and_forked_processes_get_what_one_caller_gets():
    expected = [separate(seed) for seed in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert_array_equal(list(pool.map(separate, range(6))), expected)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert_array_equal(pool.map_async(separate, range(6)).get(100), expected)


@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_stops_long_work(work):
    """The timer's thread can run only if the GIL is free."""
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[work]()
    assert polyad.cp(np.ones((2, 2, 2)), 1).converged


def test_threads_and_kernels_can_be_chosen():
    expected, threads, kernels = separate(0), polyad.threads(), polyad.kernels()
    polyad.set_threads(3)
    polyad.select_kernels("baseline")
    try:
        plainest = "neon" if platform.machine() in ("aarch64", "arm64") else "baseline"
        assert (polyad.threads(), polyad.kernels()) == (3, plainest)
        assert_allclose(separate(0), expected, 0, 1e-5)
    finally:
        polyad.set_threads(None)
        polyad.select_kernels(None)
    assert (polyad.threads(), polyad.kernels()) == (threads, kernels)
    assert "OpenBLAS" in polyad.blas()


@pytest.mark.parametrize("user_api", [None, "openmp"])
@pytest.mark.parametrize("modules", ["polyad, threadpoolctl", "threadpoolctl, polyad"])
def test_threadpoolctl_limits_and_restores(modules, user_api):
    script = f"""
import {modules}
for setting in (None, 5):
    polyad.set_threads(setting)
    with threadpoolctl.threadpool_limits(1, user_api={user_api!r}):
        with threadpoolctl.threadpool_limits(2, user_api={user_api!r}):
            print(polyad.threads())
        print(polyad.threads())
    print(polyad.threads())
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "3"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == ["2", "1", "3", "2", "1", "5"]


def test_threadpoolctl_restores_the_default_and_not_its_value(monkeypatch):
    settings, threads = [], polyad.threads()
    monkeypatch.setattr(polyad._polyad, "threads_set", settings.append)
    for user_api, expected in (("openmp", [1, None]), ("blas", [None])):
        settings.clear()
        with threadpoolctl.threadpool_limits(1, user_api):
            pass
        assert settings == expected
    (info,) = (i for i in threadpoolctl.threadpool_info() if i["internal_api"] == "polyad")
    assert (info["num_threads"], info["version"]) == (threads, polyad.__version__)
