import os

import pytest

os.environ["MNE_LOGGING_LEVEL"] = "error"
os.environ["MPLBACKEND"] = "agg"
os.environ["UBSAN_OPTIONS"] = "halt_on_error=1:abort_on_error=1:print_stacktrace=1"
os.environ["ASAN_OPTIONS"] = "abort_on_error=1"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
