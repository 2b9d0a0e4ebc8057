"""The wheel that POLYAD_WHEEL names, which `./dev test install` builds for the system's Python."""

import os
import platform
import pty
import re
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import soundfile

from outside import PYTHON_PROGRAM, environment, shell
from support import mixture

SUDO = "" if os.geteuid() == 0 else "sudo"
# Each OpenBLAS's thread counts, as seen while Polyad factors, and afterwards.
WATCHER = """
import os, threading, numpy, scipy.linalg, polyad, threadpoolctl
threadpoolctl.threadpool_limits(3, "blas")
blas = threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers
seen = {os.path.basename(os.path.dirname(each.filepath)): (each, set()) for each in blas}
work = threading.Thread(target=polyad.svd, args=[numpy.random.default_rng(0).random((900, 900))])
work.start()
while work.is_alive():
    for each, counts in seen.values():
        counts.add(each.num_threads)
for name, (each, counts) in sorted(seen.items()):
    print(name, min(counts), each.num_threads)
"""


@pytest.fixture(scope="module")
def wheel():
    return Path(os.environ["POLYAD_WHEEL"])


@pytest.fixture(scope="module")
def venv(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a user") / "venv"
    shell(f"/usr/bin/python3 -m venv '{folder}'")
    shell(f"'{folder}/bin/python' -m pip install -q --no-compile '{wheel}' scipy threadpoolctl")
    return folder


@pytest.fixture
def minimal_system(wheel, venv):
    """Runs a command on a system that has only Python, and the wheel in a virtual environment."""
    Path("work").mkdir()
    shell(f"'{venv}/bin/python' -m pip download -q --dest work/wheels '{wheel}'")
    shell("apt-config dump Acquire >apt.conf")  # such as a proxy
    system = platform.freedesktop_os_release()
    components = "main,universe" if system["ID"] == "ubuntu" else "main"

    def inside(command):
        Path("work/command.sh").write_text(
            f"cd /mnt; export PATH=/opt/venv/bin:/usr/bin:/bin\n{command}"
        )
        return shell(
            f"{SUDO} unshare --mount sh -ec 'mount --bind work root/mnt; mount -t proc proc "
            "root/proc; chroot root env -i sh -e /mnt/command.sh'"
        )

    try:
        shell(
            f"{SUDO} mmdebstrap --quiet --variant=essential --components={components} "
            "--include=python3-venv,libstdc++6 "  # the latter for NumPy
            "--aptopt=apt.conf --dpkgopt=force-unsafe-io "
            f"{system['VERSION_CODENAME']} root"
        )
        inside("python3 -m venv /opt/venv; pip install -q --no-index --find-links wheels polyad")
        yield inside
    finally:
        shell(f"{SUDO} rm -rf --one-file-system root work")


def worst_correlation(found, sources):
    """That of the source which is recovered least well."""
    count = sources.shape[1]
    return abs(np.corrcoef(sources.T, found.T)[:count, count:]).max(axis=1).min()


def test_a_minimal_system_separates_a_recording(minimal_system):
    packages = minimal_system("dpkg-query --show").splitlines()
    unwanted = r"gcc\s|cpp|clang|binutils|lib(\w*blas|lapack|gfortran|hdf5|matio|sndfile|curl)"
    assert len(packages) > 50 and not [name for name in packages if re.match(unwanted, name)]

    Path("work/main.py").write_text(PYTHON_PROGRAM)
    assert float(minimal_system("python main.py")) < 0.05

    samples, mixing = mixture(20000)
    sources = np.linalg.solve(mixing, samples.T).T
    assert worst_correlation(samples, sources) < 0.9
    soundfile.write("work/x.flac", samples / abs(samples).max() / 2, 8000, "PCM_24")
    scipy.io.savemat("work/x.mat", {"x": samples}, do_compression=True)
    for name in ("flac", "mat"):
        minimal_system(f"polyad ica x.{name} --out {name}")
        assert worst_correlation(np.load(f"work/{name}/sources.npy"), sources) > 0.995


def test_each_bundled_library_has_its_licence(wheel):
    files = zipfile.Path(wheel)
    licences = next(path for path in files.iterdir() if path.name.endswith("-info")) / "licenses"
    listed = re.findall(r"^(\S+) \(\S+=\S+\): (lib.*)", (licences / "README.txt").read_text(), re.M)
    package_of = {name: package for package, names in listed for name in names.split()}
    bundled = [path.name for path in (files / "polyad.libs").iterdir()]
    assert any("openblas" in name for name in bundled)
    for name in [*bundled, "libhdf5_serial.a", "libmatio.a", "libjansson.a", "libz.a"]:
        assert b"copyright" in (licences / f"{package_of[name]}.txt").read_bytes().lower()
    assert "LESSER GENERAL PUBLIC" in (licences / "common-licenses/LGPL-2.1").read_text()


def test_it_limits_its_own_openblas_and_no_other(venv):
    Path("main.py").write_text(WATCHER)
    counts = shell(f"'{venv}/bin/python' main.py").splitlines()
    assert counts == ["numpy.libs 3 3", "polyad.libs 1 3", "scipy.libs 3 3"]


def test_the_command_starts_without_python(wheel, venv):
    pip = f"'{venv}/bin/python' -m pip install -q --no-deps --ignore-installed '{wheel}'"
    shell(f"{pip} --target target && {pip} --prefix prefix --no-warn-script-location")
    Path("link").symlink_to(venv / "bin/polyad")
    for command in (venv / "bin/polyad", "./link", "target/bin/polyad", "prefix/bin/polyad"):
        assert shell(f"strace -f -e execve -o calls '{command}' --version").startswith("polyad ")
        started = re.findall(r'execve\("[^"]*?(\w+)"', Path("calls").read_text())
        assert set(started) <= {"polyad", "link", "readlink"} and started[-1] == "polyad"


def test_the_command_asks_python_in_an_unknown_layout(venv):
    Path("far/away").mkdir(parents=True)
    shutil.copy(venv / "bin/polyad", "far/away")
    Path("polyad.py").write_text("")
    assert shell("far/away/polyad --version", PATH=f"{venv}/bin").startswith("polyad ")
    lost = shell("far/away/polyad --version 2>&1; echo $?", PATH="/nowhere")
    assert "neither beside" in lost and lost.endswith("\n127\n")


def test_the_command_keeps_its_exit_codes_and_ctrl_c(venv):
    command = venv / "bin/polyad"
    np.save("a recording.npy", np.random.default_rng(0).standard_normal((20000, 16)))
    for code, words in enumerate([["info", "a recording.npy"], ["info", "absent.npy"], ["absent"]]):
        assert subprocess.run([command, *words], capture_output=True).returncode == code

    endless = ["--method", "fastica", "--max-iterations", "999999999", "--tolerance", "1e-300"]
    words = [command, "ica", "a recording.npy", *endless, "--out", "model"]
    terminal, line = pty.openpty()
    variables = environment(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="2")
    with subprocess.Popen(words, stderr=line, env=variables) as process:
        os.close(line)
        try:
            shown = b""
            while b"fitting, iteration" not in shown:
                shown += os.read(terminal, 100)
            # The fit's thread and the progress line's, and none of OpenBLAS's.
            assert len(os.listdir(f"/proc/{process.pid}/task")) == 2
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
    assert os.listdir() == ["a recording.npy"]
