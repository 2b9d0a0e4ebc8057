"""The count of skipped tests, from reports as Criterion, Meson and pytest write them."""

import json
import subprocess
import sys

from skipped import summary


def test_skips_of_all_three_kinds_are_counted_by_reason(tmp_path):
    assert summary(tmp_path) == "No test was skipped."
    (tmp_path / "results.tap").write_text(
        "ok - cp::passes  (0.01s)\n"
        "not ok - cp::fails  (0.01s)\n"
        "ok - cp::reads  # SKIP there is no file\n"
        "ok - cp::filtered  # SKIP test was skipped\n"
    )
    programs = [{"result": "OK", "stdout": "fine\n"}, {"result": "SKIP", "stdout": "one core\n"}]
    (tmp_path / "testlog.json").write_text("\n".join(map(json.dumps, programs)))
    (tmp_path / "test_one.py").write_text(
        "import pytest\n"
        "def test_passes(): pass\n"
        "def test_reads(): pytest.skip('there is no file')\n"
        "def test_known(): pytest.xfail('no skip')\n"
    )
    subprocess.run(
        [sys.executable, "-m", "pytest", "--junitxml=pytest.xml"], cwd=tmp_path, check=True
    )
    assert summary(tmp_path).splitlines() == [
        "Skipped tests: 4 (3 in C, 1 by pytest)",
        "    1  one core",
        "    1  outside the selection",
        "    2  there is no file",
    ]
