"""Help, progress, signals, and what is left when writing fails."""

import itertools
import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from support import COMMAND, attempt, mixture, refusal, run

ENDLESS = ["--method", "fastica", "--max-iterations", "999999999", "--tolerance", "1e-300"]


def contents():
    return {path: path.read_bytes() for path in Path().glob("[!.]*/[!.]*")}


@pytest.mark.parametrize(
    "command", ["ica", "apply", "clean", "decompose", "decompose cp", "cumulant", "convert", "info"]
)
def test_each_command_has_help_with_an_example(command):
    assert f"Example: polyad {command}" in attempt(*command.split(), "--help").stdout


def test_the_version_names_what_sets_the_speed():
    text = attempt("--version", env=os.environ | {"OMP_NUM_THREADS": "3"}).stdout
    assert all(words in text for words in ("OpenBLAS", "kernels: ", "threads: 3"))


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
