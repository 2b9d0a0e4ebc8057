"""Section 5.5 of De Lathauwer, De Moor and Vandewalle (2000): Figures 8 to 10."""

from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polyad

from environment import Array
from suites.data import BY_CUMULANTS
from timing import check, row, table

RUNS, SENSORS, SAMPLES = 500, 5, 100
SNRS, CONDITIONS = (5, 10, 15, 20, 25, 30), (1, 2, 3, 5, 7, 10)

# The mean ISR in dB that an independent NumPy run gave: HOEVD, the other three, and the bound.
REFERENCE = {
    (1, 10): (-17.5, -23.6, -25.2),
    (1, 30): (-18.4, -24.7, -26.1),
    (10, 10): (-7.8, -9.0, -20.0),
    (10, 30): (-17.5, -23.9, -25.4),
}

Means = dict[tuple[str, str], float]  # by measure and curve


def add_run(samples: Array, mixing: Array, variance: float, means: Means) -> None:
    def inverse_sinr(filters: Array) -> float:
        return 1 / polyad.separation_measure(filters, mixing, variance * np.eye(SENSORS)).sinr[0]

    for name, method in BY_CUMULANTS.items():
        model = polyad.ICA(2, method, white_noise=True, beamformer="mvdr").fit(samples)
        rates = polyad.rejection_rates(model.mixing_, mixing)
        means["ISR", name] += (rates[0, 1] + rates[1, 0]) / 2 / RUNS
        means["INSR", name] += inverse_sinr(model.components_) / RUNS
        means["error", name] += (
            polyad.mixing_error(model.mixing_, mixing, unit_norm=True) ** 2 / RUNS
        )
    informed = polyad.beamform(mixing, "mvdr", polyad.covariance(samples))
    means["ISR", "bound"] += polyad.interference_bound(model.mixing_, mixing)[0, 1] / 2 / RUNS
    means["INSR", "informed"] += inverse_sinr(informed) / RUNS
    means["error", "bound"] += (
        polyad.mixing_error_bound(model.mixing_, mixing, unit_norm=True) ** 2 / RUNS
    )


def means_at(condition: int, snr: int) -> Means:
    """Every point takes the same draws, so that the curves are smooth."""
    random = np.random.default_rng(0)
    left = np.linalg.qr(random.standard_normal((RUNS, SENSORS, 2)))[0]
    right = np.linalg.qr(random.standard_normal((RUNS, 2, 2)))[0]
    mixings = left * (np.sqrt(5 / (1 + condition**2)) * np.array([condition, 1])) @ right.mT
    sources = random.uniform(-np.sqrt(3), np.sqrt(3), (RUNS, SAMPLES, 2))
    sources[..., 0] = np.sign(sources[..., 0])
    variance = 10 ** (-snr / 10)
    samples = sources @ mixings.mT + random.normal(0, np.sqrt(variance), (RUNS, SAMPLES, SENSORS))
    means: Means = defaultdict(float)
    for run_samples, mixing in zip(samples, mixings, strict=True):
        add_run(run_samples, mixing, variance, means)
    return means


def decibels(values: list[float]) -> Array:
    return 10 * np.log10(values)


def draw(results: dict[tuple[int, int], Means], measure: str, title: str, path: Path) -> None:
    styles = {
        "HOEVD": "C3--",
        "MD": "C0-",
        "JADE": "C1-.",
        "STOTD": "C2:",
        "bound": "k:",
        "informed": "k:",
    }
    figure, axes = plt.subplots(2, 3, figsize=(10, 6), sharey=True, layout="constrained")
    panels = [
        (f"condition number {k}", "SNR (dB)", SNRS, [(k, snr) for snr in SNRS]) for k in (1, 5, 10)
    ]
    panels += [
        (f"SNR {snr} dB", "condition number", CONDITIONS, [(k, snr) for k in CONDITIONS])
        for snr in (30, 20, 10)
    ]
    for axis, (heading, label, positions, points) in zip(axes.flat, panels, strict=True):
        for curve in (curve for kind, curve in results[points[0]] if kind == measure):
            values = [results[point][measure, curve] for point in points]
            axis.plot(
                positions,
                np.sqrt(values) if measure == "error" else decibels(values),
                styles[curve],
                label=curve,
            )
        axis.set(title=heading, xlabel=label)
        axis.grid(alpha=0.3)
    figure.supylabel("RMS error" if measure == "error" else f"mean {measure} (dB)")
    figure.suptitle(title)
    axes[0, 0].legend()
    figure.savefig(path, dpi=80)


def run(folder: Path) -> None:
    points = {(k, snr) for k in (1, 5, 10) for snr in SNRS} | {
        (k, snr) for k in CONDITIONS for snr in (10, 20, 30)
    }
    results = {point: means_at(*point) for point in sorted(points)}
    draw(
        results,
        "ISR",
        "Figure 8: interference after LCMV, and Theorem 3's bound",
        folder / "figure_8.png",
    )
    draw(
        results,
        "INSR",
        "Figure 9: first source after MVDR, and the filter that knows the mixture",
        folder / "figure_9.png",
    )
    draw(
        results,
        "error",
        "Figure 10: error of the unit mixing vectors, and Theorem 4's bound",
        folder / "figure_10.png",
    )
    curves = [*BY_CUMULANTS, "bound"]
    table("Mean ISR in dB", "condition", "SNR", *curves)
    for point, (hoevd, others, bound) in REFERENCE.items():
        measured = decibels([results[point]["ISR", curve] for curve in curves])
        row(*point, *(f"{value:.1f}" for value in measured))
        check(
            np.abs(measured - [hoevd, others, others, others, bound]).max() < 1.5,
            f"the ISR at {point}",
        )
