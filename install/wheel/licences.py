"""The licences of all that the wheel holds, from the packages that it was taken from."""

import platform
import re
import shutil
from collections import defaultdict
from pathlib import Path

from libraries import ARCHIVES, OPENBLAS, archives, output

INTRODUCTION = """\
This wheel holds the libraries below, each under the licence in the file of its package's name. The
texts that those files look for in /usr/share/common-licenses are in common-licenses/.

A lib*.a is linked into polyad/bin/polyad. The others are files in polyad.libs/, unchanged but for
their names and search paths, and each may be replaced by a build of your own.

The source of scipy-openblas32 is at https://github.com/MacPython/openblas-libs. The other packages
are those of {system}, where `apt-get source SOURCE=VERSION` fetches theirs.
Old versions stay at snapshot.debian.org, or for Ubuntu at launchpad.net.

PACKAGE (SOURCE=VERSION): FILES
"""


def owner(name: str) -> str:
    """The system's package that has a library, of the machine's own architecture."""
    folder = output("cc", "-print-multiarch")
    return output("dpkg-query", "--search", f"*/{folder}/{name}").split(":")[0]


def source(package: str) -> str:
    architecture = output("dpkg", "--print-architecture")
    form = "--showformat=${source:Package}=${source:Version}"
    return output("dpkg-query", "--show", form, f"{package}:{architecture}")


def gather(bundled: Path, prepared: Path, folder: Path) -> None:
    """Write those of the archives and of the libraries in `bundled`, some from `prepared`."""
    of_openblas = []
    of_system = defaultdict(list)
    for path in sorted(bundled.iterdir()):
        name = re.sub(r"-[0-9a-f]{8}\.so", ".so", path.name, count=1)  # auditwheel adds a hash
        if (prepared / name).exists() or (prepared / path.name).exists():
            of_openblas.append(path.name)
        else:
            of_system[owner(name)].append(path.name)
    for package in ARCHIVES:
        for path in archives(package):
            of_system[owner(path.name)].append(path.name)

    (folder / "common-licenses").mkdir(parents=True)
    licence = next(file for file in OPENBLAS.files or [] if file.name.startswith("LICENSE"))
    shutil.copy(licence.locate(), folder / "scipy-openblas32.txt")
    lines = [f"scipy-openblas32 (openblas-libs={OPENBLAS.version}): {' '.join(of_openblas)}\n"]
    for package, names in sorted(of_system.items()):
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / f"{package}.txt").write_bytes(text)
        for cited in set(re.findall(rb"/usr/share/common-licenses/[\w.-]*\w", text)):
            shutil.copy(cited.decode(), folder / "common-licenses")
        lines.append(f"{package} ({source(package)}): {' '.join(names)}\n")
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    (folder / "README.txt").write_text(INTRODUCTION.format(system=system) + "".join(lines))
