"""The libraries that the wheel is linked to, described for pkg-config in place of the system's."""

import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path

OPENBLAS = metadata.distribution("scipy-openblas32")
# A name that no other wheel's has, or the loader would let both share one thread count.
OPENBLAS_FILE = "libscipy_openblas_polyad.so"

# Linked statically, HDF5 leaves out its driver for S3, and with it curl and some thirty libraries.
# libsndfile and its codecs stay shared, so that those under the LGPL can be replaced.
ARCHIVES = {
    "jansson": ["libjansson.a"],
    "matio": ["libmatio.a"],
    "hdf5": ["libhdf5_serial.a", "libsz.a", "libaec.a"],
    "zlib": ["libz.a"],
}
# The linker drops these, unless a release of HDF5 cannot leave that driver out.
IF_NEEDED = {"hdf5": "-lcurl -lcrypto"}


def output(*words: str) -> str:
    return subprocess.check_output(words, text=True).strip()


def archives(package: str) -> list[Path]:
    paths = [Path(output("cc", f"-print-file-name={name}")) for name in ARCHIVES[package]]
    for path in paths:
        if not path.is_absolute():
            raise SystemExit(f"The wheel needs Debian's or Ubuntu's {path}, which is missing.")
    return [path.resolve() for path in paths]


def update(path: Path, text: str) -> None:
    """Leave an equal file alone, so that nothing is compiled again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def describe(folder: Path, package: str, version: str, flags: str, libraries: str) -> None:
    update(
        folder / f"{package}.pc",
        f"Name: {package}\nDescription: for Polyad's wheel\nVersion: {version}\n"
        f"Cflags: {flags}\nLibs: {libraries}\n",
    )


def quoted(path: Path) -> str:
    return str(path).replace(" ", "\\ ")


def prepare_openblas(folder: Path) -> None:
    source = Path(str(OPENBLAS.locate_file("scipy_openblas32")))
    library = folder / OPENBLAS_FILE
    # Some releases have GCC's run-time libraries beside it.
    for path in source.glob("lib/*.so*"):
        shutil.copy(path, library if "openblas" in path.name else folder)
    output("patchelf", "--set-soname", OPENBLAS_FILE, str(library))

    # All its names have a prefix, which these headers add. The one that it does not export gets
    # the prefix too, lest a weak reference find another OpenBLAS's.
    for header, hidden in {"cblas.h": {"blas_thread_shutdown_"}, "lapacke.h": set()}.items():
        original = source / "include" / header
        names = set(re.findall(r"\bscipy_(\w+)\s*\(", original.read_text())) | hidden
        macros = "".join(f"#define {name} scipy_{name}\n" for name in sorted(names))
        update(folder / "include" / header, f'#include "{original}"\n{macros}')
    for package in ("openblas", "lapacke"):
        flags = f"-I{quoted(folder / 'include')}"
        libraries = f"-L{quoted(folder)} -l{library.stem.removeprefix('lib')}"
        describe(folder, package, OPENBLAS.version, flags, libraries)


def prepare(folder: Path) -> None:
    """Fill a folder that is to lead the paths of pkg-config and of the loader."""
    folder.mkdir(parents=True, exist_ok=True)
    prepare_openblas(folder)
    for package in ARCHIVES:
        version = output("pkg-config", "--modversion", package)
        flags = output("pkg-config", "--cflags", package)
        libraries = " ".join([*map(quoted, archives(package)), IF_NEEDED.get(package, "")])
        describe(folder, package, version, flags, libraries)
