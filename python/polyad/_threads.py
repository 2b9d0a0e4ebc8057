"""The number of threads, as the user and threadpoolctl set it."""

from __future__ import annotations

from polyad import _polyad

_setting: int | None = None


def set_threads(count: int | None) -> None:
    """Limit the threads of each call, in the whole process; None follows the default again."""
    global _setting
    _polyad.threads_set(count)
    _setting = count


class _Count(int):
    """threadpoolctl restores a count by setting it, so this remembers if it was the default."""

    setting: int | None


try:
    # There is no hook for a later import of it, and this one takes a few milliseconds.
    from threadpoolctl import LibController, register
except ImportError:
    pass
else:

    class _Controller(LibController):  # type: ignore[misc]
        user_api = "openmp"  # under which programs limit a library's own loops, as against BLAS
        internal_api = "polyad"
        filename_prefixes = ("_polyad.",)

        def get_num_threads(self) -> int:
            count = _Count(_polyad.threads())
            count.setting = _setting
            return count

        def set_num_threads(self, num_threads: int) -> None:
            if isinstance(num_threads, _Count):
                set_threads(num_threads.setting)
            else:
                set_threads(max(num_threads, 1))

        def get_version(self) -> str:
            return _polyad.version()

    register(_Controller)
