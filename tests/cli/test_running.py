"""Help, progress, signals, and what is left when writing fails."""

import ctypes.util
import itertools
import json
import os
import pty
import re
import resource
import shutil
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from support import BUILD, COMMAND, attempt, mixture, refusal, run

ENDLESS = ["--method", "fastica", "--max-iterations", "999999999", "--tolerance", "1e-300"]


def contents():
    return {path: path.read_bytes() for path in Path().glob("[!.]*/[!.]*")}


def mode(path):
    return os.stat(path).st_mode & 0o7777


def traced(options, *words):
    """The command's result, and its system calls under these options of strace."""
    if not shutil.which("strace") or subprocess.run(["strace", "-o", "calls", "true"]).returncode:
        pytest.skip("strace cannot run here")
    result = subprocess.run(
        ["strace", "-y", "-o", "calls", *options, COMMAND, *map(str, words)],
        capture_output=True,
        text=True,
        env=os.environ | {"ASAN_OPTIONS": "detect_leaks=0"},  # which fails under a tracer
    )
    return result, Path("calls").read_text().splitlines()


@pytest.mark.parametrize(
    "command", ["ica", "apply", "clean", "decompose", "decompose cp", "cumulant", "convert", "info"]
)
def test_each_command_has_help_with_an_example(command):
    assert f"Example: polyad {command}" in attempt(*command.split(), "--help").stdout


def test_the_version_names_what_sets_the_speed():
    text = attempt("--version", env=os.environ | {"OMP_NUM_THREADS": "3"}).stdout
    assert all(words in text for words in ("OpenBLAS", "kernels: ", "threads: 3"))


def threads_of(*program, cores=None, **variables):
    plain = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    text = subprocess.check_output(
        program,
        env=plain | variables,
        text=True,
        preexec_fn=cores and (lambda: os.sched_setaffinity(0, cores)),
    )
    return int(re.search(r"threads: (\d+)", text)[1])


def test_the_threads_follow_the_affinity_mask_unless_counted():
    one = {min(os.sched_getaffinity(0))}
    assert threads_of(COMMAND, "--version", cores=one) == 1
    assert threads_of(COMMAND, "--version", cores=one, OMP_NUM_THREADS="3") == 3


@pytest.mark.parametrize("order", [1, -1])
def test_an_openmp_runtime_that_binds_its_threads_takes_no_cores_away(order):
    library = BUILD / "libpolyad.so"
    if not ctypes.util.find_library("gomp") or b"libasan" in library.read_bytes():
        pytest.skip("Python cannot load both libraries")
    script = (
        "import ctypes, sys; loaded = {name: ctypes.CDLL(name) for name in sys.argv[1:]};"
        f"print('threads:', loaded['{library}'].polyad_threads())"
    )
    program = [sys.executable, "-c", script, *["libgomp.so.1", library][::order]]
    assert threads_of(*program, OMP_PROC_BIND="true") == threads_of(COMMAND, "--version")


def test_no_input_is_replaced_and_no_output_unless_forced():
    np.save("x.npy", mixture()[0])
    run("ica", "x.npy", "--out", "model")
    os.link("x.npy", "same.npy")
    clean = ["clean", "model", "x.npy", "--remove", 1]
    for path in ("x.npy", "same.npy", "model/mean.npy"):
        assert "would replace the input" in refusal(*clean, "--out", path, "--force")
    assert "--force" in refusal(*clean, "--out", "model/sources.npy")
    Path("mine").mkdir()
    Path("mine/report.html").write_text("mine")
    assert "--force" in refusal("ica", "x.npy", "--out", "mine")
    assert "none numbered 9" in refusal(*clean, "--remove", 9, "--out", "y.npy")


@pytest.mark.parametrize("kind", ["npy", "csv", "edf", "mat", "set", "wav", "flac"])
def test_a_full_disk_leaves_the_old_output(kind):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    np.save("x.npy", mixture(5000)[0])
    commands = [
        ["ica", "x.npy", "--rate", 100, "--format", kind, "--out", "model", "--force"],
        ["apply", "model", "x.npy", "--rate", 100, "--out", f"model/y.{kind}", "--force"],
    ]
    for words in commands:
        run(*words)
    before = contents()
    np.save("x.npy", mixture(5000, seed=1)[0])
    for words in commands:
        assert "too large" in refusal(*words, preexec_fn=fill_disk)
    assert contents() == before


def test_a_terminal_shows_progress_until_ctrl_c():
    np.save("x.npy", np.random.default_rng(0).standard_normal((20000, 16)))
    terminal, line = pty.openpty()
    process = subprocess.Popen([COMMAND, "ica", "x.npy", *ENDLESS, "--out", "model"], stderr=line)
    shown = b""
    while b"fitting, iteration" not in shown:
        shown += os.read(terminal, 100)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    assert b"nothing was written" in os.read(terminal, 1000)
    assert os.listdir() == ["x.npy"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_while_writing_leaves_the_old_output(stop):
    np.save("x.npy", mixture()[0])
    run("ica", "x.npy", "--format", "csv", "--out", "model")
    before = contents()
    np.save("x.npy", mixture(2000000)[0])
    process = subprocess.Popen(
        [COMMAND, "ica", "x.npy", "--format", "csv", "--out", "model", "--force"]
    )
    while not list(Path("model").glob(".polyad-*/sources.csv")):
        assert process.poll() is None
        time.sleep(0.002)
    assert [mode(stage) for stage in Path("model").glob(".polyad-*")] == [0o700]
    process.send_signal(stop)
    assert process.wait() == -stop
    assert contents() == before
    assert stop == signal.SIGKILL or not list(Path("model").glob(".*"))


def test_the_report_does_not_grow_with_the_recording():
    np.save("x.npy", mixture(1000000)[0])
    run("ica", "x.npy", "--out", "model")
    page = Path("model/report.html").read_text()
    assert len(page) < 80000
    assert page.count("<svg") == 4 * 5
    assert not any(words in page for words in ("http", "src=", "nan", "inf "))


@pytest.mark.skipif(not shutil.which("strace"), reason="there is no strace")
@pytest.mark.parametrize("call", ["rename", "renameat2", "link", "unlink"])
def test_a_kill_at_any_step_of_replacing_leaves_one_whole_output(call):
    outputs = []
    for name, seed in (("new", 1), ("old", 0)):
        np.save(f"{name}.npy", mixture(seed=seed)[0])
        run("ica", f"{name}.npy", "--out", "model", "--force")
        Path("model/mine.txt").write_text("kept")
        outputs.append(contents())
    for step in itertools.count(1):
        run("ica", "old.npy", "--out", "model", "--force")
        kill = ["strace", "-o", os.devnull, "-e", f"inject={call}:signal=KILL:when={step}"]
        result = subprocess.run(
            [*kill, COMMAND, "ica", "new.npy", "--out", "model", "--force"], capture_output=True
        )
        assert contents() in outputs
        if result.returncode != -signal.SIGKILL:
            break
    if step == 1:
        pytest.skip(f"{call} cannot be traced here")


def test_force_removes_nothing_that_a_foreign_summary_lists():
    np.save("x.npy", mixture()[0])
    Path("out").mkdir()
    theirs = ["notes.txt", "weights.npy", "sources.csv"]
    for name in theirs:
        Path("out", name).write_text("theirs")
    Path("out/summary.json").write_text(json.dumps({"method": "survey", "files": theirs}))
    assert "not one of Polyad's" in refusal("ica", "x.npy", "--out", "out")
    run("ica", "x.npy", "--out", "out", "--force")
    assert [Path("out", name).read_text() for name in theirs] == ["theirs"] * 3


def test_force_removes_the_results_of_any_earlier_run_and_nothing_else():
    np.save("x.npy", mixture()[0])
    np.save("t.npy", np.einsum("ri,rj,rk->ijk", *[np.random.default_rng(0).random((2, 3))] * 3))
    run("convert", "x.npy", "--rate", 8000, "--out", "x.wav")
    methods = ["hosvd", "hoevd", "cp --rank 2", "symcp --rank 2", "diagonalize", "eigenpairs"]
    commands = [
        "ica x.wav --format csv",
        *(f"decompose {method} t.npy --format mat" for method in methods),
        "ica x.npy",
    ]
    Path("out").mkdir()
    theirs = ["notes.txt", "sources.old.npy", "factor_loadings.csv"]
    for name in theirs:
        Path("out", name).touch()
    for command in commands:
        summary = run(*command.split(), "--out", "out", "--force")
        assert set(os.listdir("out")) == {"summary.json", *summary["files"], *theirs}
        summary["files"] += [*theirs, 7, "../x.npy"]
        Path("out/summary.json").write_text(json.dumps(summary))


@pytest.mark.parametrize("has_subfolder", [False, True])  # which rules out an exchange
@pytest.mark.parametrize("kind", ["npy", "csv", "edf", "mat", "set", "wav"])
def test_replaced_files_keep_their_permissions(kind, has_subfolder):
    np.save("x.npy", mixture()[0])
    commands = [
        ["ica", "x.npy", "--rate", 100, "--format", kind, "--out", "model", "--force"],
        ["apply", "model", "x.npy", "--rate", 100, "--out", f"y.{kind}", "--force"],
    ]
    for words in commands:
        assert attempt(*words, umask=0o022).returncode == 0
    assert (mode("model"), mode("model/mean.npy"), mode(f"y.{kind}")) == (0o755, 0o644, 0o644)
    paths = [f"y.{kind}", *Path("model").iterdir()]
    modes = dict(zip(paths, itertools.cycle([0o600, 0o664, 0o440]))) | {"model": 0o2750}
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path, bits in modes.items():
        os.chown(path, *owner)
        os.chmod(path, bits)
    if has_subfolder:
        Path("model/mine").mkdir()
    for words in commands:
        run(*words)
    assert {path: mode(path) for path in modes} == modes
    assert {(os.stat(path).st_uid, os.stat(path).st_gid) for path in modes} == {owner}


def test_a_replaced_file_keeps_its_access_list():
    np.save("x.npy", mixture()[0])
    run("convert", "x.npy", "--out", "y.csv")
    # user::rw-, user:1234:r--, group::---, mask::r--, other::---
    entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr("y.csv", "system.posix_acl_access", listed)
    except OSError:
        pytest.skip("this file system has no access lists")
    run("convert", "x.npy", "--out", "y.csv", "--force")
    assert os.getxattr("y.csv", "system.posix_acl_access") == listed


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to any group")
def test_a_group_that_cannot_be_kept_passes_on_no_rights():
    np.save("x.npy", mixture()[0])
    Path("y.csv").touch()
    os.chown("y.csv", -1, 5678)
    os.chmod("y.csv", 0o664)
    traced(["-e", "inject=fchown:error=EPERM"], "convert", "x.npy", "--out", "y.csv", "--force")
    assert (os.stat("y.csv").st_gid, mode("y.csv")) == (os.getegid(), 0o644)


@pytest.mark.parametrize("way", ["new", "exchange", "one by one"])
def test_each_result_reaches_the_disk_once_before_it_is_published(way):
    np.save("x.npy", mixture()[0])
    if way != "new":
        run("ica", "x.npy", "--out", "model")
    if way == "one by one":
        Path("model/mine").mkdir()
    result, calls = traced(["-e", "fsync,/^rename"], "ica", "x.npy", "--out", "model", "--force")
    published = [i for i, call in enumerate(calls) if re.search(r'model(/\w+\.\w+)?"[,)]', call)]

    def synced(calls):
        return [Path(re.search("<(.*)>", call)[1]).name for call in calls if "fsync(" in call]

    names = [path.name for path in Path("model").glob("*.*")]
    before = [re.sub(r"\.polyad-.*", "stage", name) for name in synced(calls[: published[0]])]
    assert result.returncode == 0
    assert sorted(before) == sorted(names + ["stage"] * (way != "one by one"))
    assert synced(calls[published[-1] :]) == ["model" if way == "one by one" else Path.cwd().name]


def test_a_failed_sync_keeps_the_old_output_and_an_unsupported_one_is_no_failure():
    np.save("x.npy", mixture()[0])
    Path("y.npy").write_text("old")
    words = ["convert", "x.npy", "--out", "y.npy", "--force"]
    assert "Input/output error" in traced(["-e", "inject=fsync:error=EIO"], *words)[0].stderr
    assert Path("y.npy").read_text() == "old"
    assert traced(["-e", "inject=fsync:error=EINVAL"], *words)[0].returncode == 0
    assert np.array_equal(np.load("y.npy"), np.load("x.npy"))
