"""Programs outside the checkout, built as the README says."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUILD, ROOT

PROJECT = """
project('user', 'c', 'cpp', default_options: ['optimization=0'])
polyad = dependency('polyad', fallback: 'polyad', default_options: ['cli=disabled'])
foreach name : ['main.c', 'main.cpp']
  executable(name + '.out', name, dependencies: polyad)
endforeach
"""
PYTHON_PROGRAM = """
import numpy, polyad
random = numpy.random.default_rng(0)
mixing = random.standard_normal((3, 3))
ica = polyad.ICA().fit(random.laplace(size=(9000, 3)) @ mixing.T)
print(polyad.amari_index(ica.components_, mixing))
"""


def shell(command, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
    return subprocess.check_output(command, shell=True, env=environment, text=True)


@pytest.fixture
def programs():
    """One source that is both C and C++."""
    for name in ("main.c", "main.cpp"):
        shutil.copy(Path(__file__).with_name("separate.c"), name)
    return {"main.c": "cc -std=c11", "main.cpp": "c++ -std=c++17"}


def test_pkg_config(programs):
    shell(f"meson install --no-rebuild --tags runtime,devel -C '{BUILD}' --destdir \"$PWD/root\"")
    folder = next(Path("root").resolve().rglob("polyad.pc")).parent
    found = {"PKG_CONFIG_PATH": str(folder), "PKG_CONFIG_SYSROOT_DIR": str(Path("root").resolve())}
    for name, compiler in programs.items():
        shell(
            f"{compiler} -Wall -Wpedantic -Werror {name} $(pkg-config --cflags --libs polyad)",
            **found,
        )
        assert float(shell("./a.out", LD_LIBRARY_PATH=str(folder.parent))) < 0.05


def test_a_meson_subproject(programs):
    Path("meson.build").write_text(PROJECT)
    Path("subprojects").mkdir()
    Path("subprojects/polyad").symlink_to(ROOT)
    shell("meson setup build --force-fallback-for polyad && ninja -C build")
    for name in programs:
        assert float(shell(f"build/{name}.out")) < 0.05


def test_pip():
    Path("main.py").write_text(PYTHON_PROGRAM)
    shell(f"'{sys.executable}' -m venv venv && venv/bin/pip install -q '{ROOT}'")
    assert float(shell("venv/bin/python main.py")) < 0.05
    assert "def cp(" in next(Path("venv").rglob("polyad/_polyad.pyi")).read_text()
    shell("venv/bin/pip install -q threadpoolctl")
    limited = "import polyad, threadpoolctl as t; t.threadpool_limits(7); print(polyad.threads())"
    assert shell(f"venv/bin/python -c '{limited}'") == "7\n"
