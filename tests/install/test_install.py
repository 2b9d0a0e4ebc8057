"""Programs outside the checkout, built as the README says."""

import shutil
import sys
from pathlib import Path

import pytest

from outside import PYTHON_PROGRAM, shell
from support import BUILD, ROOT

PROJECT = """
project('user', 'c', 'cpp', default_options: ['optimization=0'])
polyad = dependency('polyad', fallback: 'polyad', default_options: ['cli=disabled'])
foreach name : ['main.c', 'main.cpp']
  executable(name + '.out', name, dependencies: polyad)
endforeach
"""
CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.19)
project(user C CXX)
find_package(polyad REQUIRED)
find_package(polyad ${polyad_VERSION} EXACT REQUIRED)
foreach(name main.c main.cpp)
  add_executable(${name}.out ${name})
  target_link_libraries(${name}.out polyad::polyad)
endforeach()
"""
CMAKE_REQUEST = """
cmake_minimum_required(VERSION 3.19)
project(user NONE)
find_package(polyad ${REQUEST} QUIET PATHS "${FOLDER}" NO_DEFAULT_PATH)
message(STATUS "found: ${polyad_FOUND}")
"""


def install(build=BUILD):
    """Into another place than the build was told, so what is installed must bear moving."""
    shell(f"meson install --no-rebuild --tags runtime,devel -C '{build}' --destdir \"$PWD/root\"")
    return Path("root/usr/local").resolve()


@pytest.fixture
def programs():
    """One source that is both C and C++."""
    for name in ("main.c", "main.cpp"):
        shutil.copy(Path(__file__).with_name("separate.c"), name)
    return {"main.c": "cc -std=c11", "main.cpp": "c++ -std=c++17"}


def test_pkg_config(programs):
    folder = next(install().rglob("polyad.pc")).parent
    found = {"PKG_CONFIG_PATH": str(folder), "PKG_CONFIG_SYSROOT_DIR": str(Path("root").resolve())}
    for name, compiler in programs.items():
        shell(
            f"{compiler} -Wall -Wpedantic -Werror {name} $(pkg-config --cflags --libs polyad)",
            **found,
        )
        assert float(shell("./a.out", LD_LIBRARY_PATH=str(folder.parent))) < 0.05


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_cmake(programs, kind):
    if kind == "static":
        options = "-Ddefault_library=static -Doptimization=0 -Dcli=disabled -Dtests=disabled"
        shell(f"meson setup static '{ROOT}' {options} && ninja -C static")
    prefix = install("static" if kind == "static" else BUILD)
    Path("CMakeLists.txt").write_text(CMAKE_PROJECT)
    shell(f"cmake -B build -G Ninja -DCMAKE_PREFIX_PATH='{prefix}' && cmake --build build")
    for name in programs:
        assert float(shell(f"build/{name}.out")) < 0.05
        assert ("libpolyad" in shell(f"ldd build/{name}.out")) == (kind == "shared")


def test_cmake_checks_the_version():
    folder = next(install().rglob("polyad-config.cmake")).parent
    version = shell(f"'{BUILD}/cli/polyad' --version").split()[1]
    major, minor, patch = map(int, version.split("."))
    served = [version, f"{major}.0", f"{version};EXACT", f"0.1...{version}", f"0.1...<{major + 1}"]
    refused = [f"{major}.{minor}.{patch + 1}", f"{major}.{minor + 1}", f"{major + 1}"]
    refused += ["0.1;EXACT", f"0.1...<{version}", f"{major + 1}...{major + 2}"]
    Path("CMakeLists.txt").write_text(CMAKE_REQUEST)
    for request in served + refused:
        said = shell(f"cmake -B build -G Ninja -DREQUEST='{request}' -DFOLDER='{folder}'")
        assert f"found: {int(request in served)}" in said, request


def test_a_meson_subproject(programs):
    Path("meson.build").write_text(PROJECT)
    Path("subprojects").mkdir()
    Path("subprojects/polyad").symlink_to(ROOT)
    shell("meson setup build --force-fallback-for polyad && ninja -C build")
    for name in programs:
        assert float(shell(f"build/{name}.out")) < 0.05


def test_pip_from_a_git_url_without_the_commands_libraries():
    # A repository of the checkout as it is now, with what is not yet committed.
    git = f"git --git-dir=polyad.git --work-tree='{ROOT}' -c user.name=test -c user.email=test"
    shell(f"git init -q --bare polyad.git && {git} add --all")
    shell(f"{git} commit -q --no-gpg-sign --message all")
    Path("found").mkdir()
    for name in shell("pkg-config --list-package-names").split():
        if "blas" in name or "lapack" in name:
            shutil.copy(shell(f"pkg-config --path {name}").strip(), f"found/{name}.pc")

    Path("main.py").write_text(PYTHON_PROGRAM)
    shell(f"'{sys.executable}' -m venv venv")
    shell(
        'venv/bin/pip install -q "git+file://$PWD/polyad.git"',
        PKG_CONFIG_LIBDIR=str(Path("found").resolve()),
    )
    assert not Path("venv/bin/polyad").exists()
    assert float(shell("venv/bin/python main.py")) < 0.05
    assert "def cp(" in next(Path("venv").rglob("polyad/_polyad.pyi")).read_text()
    shell("venv/bin/pip install -q threadpoolctl")
    limited = "import polyad, threadpoolctl as t; t.threadpool_limits(7); print(polyad.threads())"
    assert shell(f"venv/bin/python -c '{limited}'") == "7\n"
