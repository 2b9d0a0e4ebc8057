"""Builds the manylinux wheel into dist/. `./dev wheel` installs its tools and runs it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

import libraries
import licences

ROOT = Path(__file__).resolve().parents[2]
# As deep as the folder in which pip builds, so that ccache can serve either with the other's work.
BUILD = ROOT / f"build-wheel-{sys.implementation.cache_tag}{sys.abiflags}"
PREPARED = BUILD / "libraries"


def run(module: str, *words: str | Path, **variables: str | Path) -> None:
    """Run one of Python's tools, which speaks only if it fails."""
    result = subprocess.run(
        [sys.executable, "-m", module, *words],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode:
        raise SystemExit(result.stdout)


def only(folder: Path, pattern: str = "*") -> Path:
    (path,) = folder.glob(pattern)
    return path


def unpack(wheel: Path, folder: Path) -> Path:
    run("wheel", "unpack", wheel, "--dest", folder)
    return only(folder)


def pack(contents: Path, folder: Path) -> Path:
    folder.mkdir()
    run("wheel", "pack", contents, "--dest-dir", folder)
    return only(folder)


def move_command(contents: Path) -> None:
    """No fixed path leads from the scripts to the libraries, and auditwheel's way starts Python."""
    script = only(contents, "*.data/scripts/polyad")
    (contents / "polyad/bin").mkdir()
    script.rename(contents / "polyad/bin/polyad")
    python = Path(sysconfig.get_path("platlib", "posix_prefix")).parent.name
    launcher = Path(__file__).with_name("launcher.sh").read_text()
    script.write_text(launcher.replace("@PYTHON@", python))
    script.chmod(0o755)


def make(scratch: Path) -> Path:
    libraries.prepare(PREPARED)
    options = [f"-Cbuild-dir={BUILD}", f"-Csetup-args=--pkg-config-path={PREPARED}"]
    options += ["-Csetup-args=-Dcli=enabled", "-Csetup-args=-Dc_link_args=-s"]
    run("build", "--wheel", "--no-isolation", "--outdir", scratch / "built", *options, ROOT)

    contents = unpack(only(scratch / "built"), scratch / "plain")
    move_command(contents)
    plain = pack(contents, scratch / "moved")
    run("auditwheel", "repair", "-z0", "-w", scratch / "repaired", plain, LD_LIBRARY_PATH=PREPARED)

    contents = unpack(only(scratch / "repaired"), scratch / "whole")
    licences.gather(contents / "polyad.libs", PREPARED, only(contents, "*.dist-info") / "licenses")
    wheel = pack(contents, scratch / "licensed")
    (ROOT / "dist").mkdir(exist_ok=True)
    return Path(shutil.copy(wheel, ROOT / "dist"))


if __name__ == "__main__":
    # Meson, Cython and patchelf lie beside this interpreter.
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with TemporaryDirectory() as scratch:
        print(make(Path(scratch)))
