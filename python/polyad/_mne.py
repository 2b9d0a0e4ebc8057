"""The samples of MNE-Python's Raw, Epochs and Evoked, chosen as MNE's own ICA chooses them.

MNE is imported only once one of its objects has been given.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from polyad._arrays import Array
from polyad._rows import Rows

# By FIFF's codes. MNE holds all samples in these, without a prefix.
UNITS = {107: "V", 112: "T", 201: "T/m", 6: "M", 117: "V/m^2"}
BOUNDARIES = ("boundary", "bad boundary", "edge")
JOINT = "EDGE boundary"  # as concatenate_raws marks it
BLOCK = 4096  # samples


def runs_of(x: Any) -> list[Any]:
    runs = list(x) if isinstance(x, list | tuple) else [x]
    for number, run in enumerate(runs):
        if not hasattr(run, "get_data") or has_epochs(run) != has_epochs(runs[0]):
            raise TypeError(
                f"the runs must be all Raw or all Epochs; run {number} is {type(run).__name__}"
            )
        if run.info["sfreq"] != runs[0].info["sfreq"]:
            raise ValueError(
                f"run {number} has a rate of {run.info['sfreq']:g} Hz, "
                f"and run 0 one of {runs[0].info['sfreq']:g} Hz"
            )
        if has_epochs(run) and len(run.times) != len(runs[0].times):
            raise ValueError(
                f"run {number} has epochs of {len(run.times)} samples, "
                f"and run 0 of {len(runs[0].times)}"
            )
    return runs


def has_epochs(run: Any) -> bool:
    return hasattr(run, "drop_log")


def picked(info: Any, picks: Any = None, exclude: Any = "bads") -> list[str]:
    """By default the data channels, without MEG's references."""
    import mne

    blank = mne.EvokedArray(np.zeros((info["nchan"], 1)), info, verbose="error")
    try:
        blank.pick("data" if picks is None else picks, exclude=exclude, verbose="error")
    except ValueError:
        if picks is not None:
            raise
        return []
    kinds = zip(blank.ch_names, blank.get_channel_types(), strict=True)
    return [name for name, kind in kinds if picks is not None or kind != "ref_meg"]


def channels_to_fit(x: Any, picks: Any) -> list[str]:
    """A channel that is bad in one run is bad in all."""
    runs = runs_of(x)
    every = [picked(run.info, picks, exclude=()) for run in runs]
    good = [picked(run.info, picks) for run in runs]
    bad = {name for a, b in zip(every, good, strict=True) for name in set(a) - set(b)}
    for number, names in enumerate(every):
        for lacking, has, others in ((number, 0, set(names)), (0, number, set(every[0]))):
            if missing := [name for name in every[has] if name not in others | bad]:
                raise ValueError(f"run {lacking} lacks {listing(missing)}, which run {has} has")
    if names := [name for name in good[0] if name not in bad]:
        return names
    if every[0]:
        raise ValueError("all the channels to fit are marked bad")
    kinds = ", ".join(sorted(set(runs[0].get_channel_types())))
    raise ValueError(f"there are no data channels, only {kinds}; choose some with picks=")


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return f"the channel{'s' * (len(names) > 1)} {', '.join(map(repr, names[:8]))}{more}"


def channels_of_model(info: Any, names: Sequence[str] | None, count: int) -> list[str]:
    """What `info` calls a model's channels. Case and trailing dots count only to tell two apart."""
    if names is None:
        choices = picked(info), picked(info, exclude=()), list(info["ch_names"])
        for choice in choices:
            if len(choice) == count:
                return choice
        raise ValueError(
            f"the model has {count} channels without names, "
            f"and the data have {len(choices[0])} good data channels"
        )
    alike: dict[str, list[str]] = {}
    for name in info["ch_names"]:
        alike.setdefault(name.rstrip(". ").casefold(), []).append(name)
    found, missing = [], []
    for name in map(str, names):
        near = [
            n for n in alike.get(name.rstrip(". ").casefold(), []) if n == name or n not in names
        ]
        if name in near or len(near) == 1:
            found.append(name if name in near else near[0])
        else:
            missing.append(name)
    if missing:
        raise ValueError(f"the data lack {listing(missing)}, which the model needs")
    return found


def indices(info: Any, names: Sequence[str]) -> list[int]:
    index = {name: c for c, name in enumerate(info["ch_names"])}
    return [index[name] for name in names]


def units_of(info: Any, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(UNITS.get(info["chs"][c]["unit"], "") for c in indices(info, names))


def positions_of(info: Any, names: Sequence[str]) -> Array | None:
    """Of the electrodes, or else of the magnetometers: a map can show only one type."""
    picks = indices(info, names)
    kinds = np.array(info.get_channel_types(picks))
    positions = np.array([info["chs"][c]["loc"][:3] for c in picks], float)
    shown = next((kind for kind in ("eeg", "csd", "mag") if kind in kinds), "")
    positions[(kinds != shown) | ~positions.any(1)] = np.nan
    return positions if np.isfinite(positions).all(1).sum() >= 4 else None


def projectors_of(info: Any, names: Sequence[str]) -> Array | None:
    """Orthonormal rows that span the active projectors, as far as they lie in these channels."""
    vectors = []
    for projector in info["projs"]:
        data = projector["data"]
        for row in data["data"] if projector["active"] else ():
            entries = dict(zip(data["col_names"], row, strict=True))
            vector = np.array([entries.get(name, 0) for name in names], float)
            if vector.any():
                vectors.append(vector / np.linalg.norm(vector))
    if not vectors:
        return None
    _, sizes, basis = np.linalg.svd(vectors, full_matrices=False)
    return basis[sizes > 0.01 * sizes[0]]  # MNE's bound


def shared_projectors(x: Any, names: Sequence[str]) -> Array | None:
    bases = [projectors_of(run.info, names) for run in runs_of(x)]
    spans = [0 if basis is None else basis.T @ basis for basis in bases]
    for number, span in enumerate(spans):
        if not np.allclose(span, spans[0], atol=1e-5):
            raise ValueError(f"run {number} has other active projectors than run 0")
    return bases[0]


def project(channels: Array, projectors: Array) -> None:
    """In place, for channels x samples."""
    for first in range(0, channels.shape[1], BLOCK):
        block = channels[:, first : first + BLOCK]
        block -= projectors.T @ (projectors @ block)


def marks_of(raw: Any, length: int) -> tuple[Array, list[int], list[int]]:
    """The samples outside BAD annotations, those after a boundary, and those after a joint."""
    kept, breaks, joints = np.ones(length, bool), [0], [0]
    marks = getattr(raw, "annotations", None)
    if marks is not None and len(marks) and not has_epochs(raw):
        onsets = marks.onset - raw.first_time
        firsts, ends = (
            raw.time_as_index(times, use_rounding=True).clip(0, length)
            for times in (onsets, onsets + marks.duration)
        )
        for first, end, text in zip(firsts, ends, marks.description, strict=True):
            if text.lower().startswith("bad"):
                kept[first:end] = False
            if text.lower().startswith(BOUNDARIES):
                breaks.append(int(first))
            if text == JOINT:
                joints.append(int(first))
    return kept, breaks, joints


def gather(runs: list[Any], names: Sequence[str], may_view: bool) -> tuple[Array, list[int]]:
    """Channels x samples, and each run's length. Adjacent channels of one Raw need no copy."""
    first, picks = runs[0], indices(runs[0].info, names)
    if len(runs) == 1 and not has_epochs(first):
        adjacent = picks == list(range(picks[0], picks[0] + len(picks)))
        viewed = may_view and adjacent and getattr(first, "preload", False)
        channels = first._data[picks[0] : picks[-1] + 1] if viewed else first.get_data(picks)
        return channels, [channels.shape[1]]
    # Epochs that are not loaded are not counted until their bad ones are dropped.
    loaded = [run if run.preload or not has_epochs(run) else run.copy().load_data() for run in runs]
    lengths = [len(run) * (len(run.times) if has_epochs(run) else 1) for run in loaded]
    kind = np.result_type(*[run._data.dtype if run.preload else float for run in loaded])
    channels = np.empty((len(names), sum(lengths)), kind)
    for run, part in zip(loaded, np.split(channels, np.cumsum(lengths)[:-1], 1), strict=True):
        picks = indices(run.info, channels_of_model(run.info, names, len(names)))
        if run.preload:
            for row, c in zip(part, picks, strict=True):
                row[:] = run._data[..., c, :].ravel()
        else:
            part[:] = run.get_data(picks)
    return channels, lengths


def rows_of(x: Any, names: Sequence[str], projectors: Array | None = None) -> Rows:
    """These channels of an object or a list of runs, without the directions of `projectors`."""
    runs = runs_of(x)
    info = runs[0].info
    channels, lengths = gather(runs, names, may_view=projectors is None)
    if projectors is not None:
        project(channels, projectors)
    masks, breaks, joints, start = [], set(), set(), 0
    for run, length in zip(runs, lengths, strict=True):
        kept, boundaries, firsts = marks_of(run, length)
        masks.append(kept)
        breaks |= {start + sample for sample in boundaries}
        joints |= {start + sample for sample in firsts}
        start += length
    mask = np.concatenate(masks)
    return Rows(
        channels.T,
        names=np.array(names, object),
        epoch_length=len(runs[0].times) if has_epochs(runs[0]) else None,
        sample_mask=None if mask.all() else mask,
        breaks=tuple(sorted(breaks - {0, start})),
        units=units_of(info, names),
        rate=info["sfreq"],
        highpass=min(run.info["highpass"] or 0 for run in runs) or None,
        positions=positions_of(info, names),
        projectors=projectors,
        joints=tuple(sorted(joints - {0, start})),
        is_copy=len(runs) > 1,
    )


def leads_of(x: Any) -> tuple[Array | None, tuple[str, ...]]:
    """The good EOG and ECG channels, under names by which the library knows their types."""
    runs = runs_of(x)
    info = runs[0].info
    leads = {
        name: name if kind in name.lower() else f"{name} ({kind.upper()})"
        for name, kind in zip(info["ch_names"], info.get_channel_types(), strict=True)
        if kind in ("eog", "ecg")
        and all(name in run.ch_names and name not in run.info["bads"] for run in runs)
    }
    if not leads:
        return None, ()
    return gather(runs, list(leads), may_view=True)[0].T, tuple(leads.values())


@contextmanager
def at_the_top(data: Array, picks: list[int]) -> Iterator[Array]:
    """These rows as one view, by exchanging rows for a while. Gathering them would take a copy."""
    top = min(picks)
    held = list(range(len(data)))
    exchanges = []
    for row, channel in enumerate(picks, top):
        if held[row] != channel:
            other = held.index(channel)
            exchanges.append([row, other])
            held[row], held[other] = held[other], held[row]
    done = []
    try:
        for pair in exchanges:
            data[pair] = data[pair[::-1]]
            done.append(pair)
        yield data[top : top + len(picks)]
    finally:
        for pair in reversed(done):
            data[pair] = data[pair[::-1]]


def cleaned(
    x: Any,
    names: Sequence[str],
    projectors: Array | None,
    clean: Callable[[Array], object],
    in_place: bool,
) -> Any:
    """`x` or a copy, after `clean` has changed these channels' samples x channels in place."""
    import mne

    result = x if in_place else x.copy()
    if not result.preload:
        with mne.use_log_level("warning"):
            result.load_data()
    picks = indices(result.info, names)
    if has_epochs(result):
        rows = rows_of(result, names, projectors)
        clean(rows.matrix)
        result._data[:, picks] = rows.in_epochs(rows.matrix).transpose(0, 2, 1)
        return result
    with at_the_top(result._data, picks) as channels:
        if projectors is not None:
            project(channels, projectors)
        clean(channels.T)
    return result
