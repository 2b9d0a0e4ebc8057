"""Section 5.5 of De Lathauwer, De Moor and Vandewalle (2000): Figures 8 to 10."""

from collections import defaultdict
from ctypes import byref, c_double
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from native import METHODS, Array, Ica, IcaOptions, Quality, bind, bind_fresh
from timing import check, row, table

RUNS, SENSORS, SAMPLES = 500, 5, 100
SNRS, CONDITIONS = (5, 10, 15, 20, 25, 30), (1, 2, 3, 5, 7, 10)
MVDR = 1

# The mean ISR in dB that an independent NumPy run gave: HOEVD, the other three, and the bound.
REFERENCE = {
    (1, 10): (-17.5, -23.6, -25.2),
    (1, 30): (-18.4, -24.7, -26.1),
    (10, 10): (-7.8, -9.0, -20.0),
    (10, 30): (-17.5, -23.9, -25.4),
}

Means = dict[tuple[str, str], float]  # by measure and curve


class Experiment:
    """Holds one run's arrays, so that every call is bound only once."""

    def __init__(self) -> None:
        self.samples, self.mixing = np.empty((SAMPLES, SENSORS)), np.empty((SENSORS, 2))
        self.noise, self.covariance = np.empty((2, SENSORS, SENSORS))
        self.rates, self.filters, self.sinr = np.empty((2, 2)), np.empty((2, SENSORS)), np.empty(2)
        self.model, self.quality, self.error = Ica(), Quality(), c_double()
        estimate = self.model.mixing
        self.fits = {
            name: bind_fresh(
                "polyad_ica_fit",
                "polyad_ica_free",
                self.model,
                self.samples,
                IcaOptions(method, components=2, white_noise=True, beamformer=MVDR),
            )
            for name, method in METHODS.items()
        }
        self.rejection = bind("polyad_rejection_rates", estimate, self.mixing, self.rates)
        self.theorem_3 = bind("polyad_interference_bound", estimate, self.mixing, self.rates)
        self.distance = bind(
            "polyad_mixing_error", estimate, self.mixing, True, None, byref(self.error)
        )
        self.theorem_4 = bind(
            "polyad_mixing_error_bound", estimate, self.mixing, True, byref(self.error)
        )
        self.inform = bind("polyad_beamform", MVDR, self.mixing, self.covariance, self.filters)
        self.measures = [
            bind_fresh(
                "polyad_separation_measure",
                "polyad_separation_quality_free",
                self.quality,
                filters,
                self.mixing,
                self.noise,
            )
            for filters in (self.model.unmixing, self.filters)
        ]
        self.read_sinr = bind("polyad_copy", self.quality.sinr, self.sinr)

    def inverse_sinr(self, informed: bool) -> float:
        self.measures[informed]()
        self.read_sinr()
        return float(1 / self.sinr[0])

    def add_run(self, means: Means) -> None:
        for name, fit in self.fits.items():
            fit()
            self.rejection()
            self.distance()
            means["ISR", name] += (self.rates[0, 1] + self.rates[1, 0]) / 2 / RUNS
            means["INSR", name] += self.inverse_sinr(informed=False) / RUNS
            means["error", name] += self.error.value**2 / RUNS
        self.theorem_3()
        self.theorem_4()
        self.inform()
        means["ISR", "bound"] += self.rates[0, 1] / 2 / RUNS
        means["INSR", "informed"] += self.inverse_sinr(informed=True) / RUNS
        means["error", "bound"] += self.error.value**2 / RUNS

    def point(self, condition: int, snr: int) -> Means:
        """Every point takes the same draws, so that the curves are smooth."""
        random = np.random.default_rng(0)
        left = np.linalg.qr(random.standard_normal((RUNS, SENSORS, 2)))[0]
        right = np.linalg.qr(random.standard_normal((RUNS, 2, 2)))[0]
        mixings = left * (np.sqrt(5 / (1 + condition**2)) * np.array([condition, 1])) @ right.mT
        sources = random.uniform(-np.sqrt(3), np.sqrt(3), (RUNS, SAMPLES, 2))
        sources[..., 0] = np.sign(sources[..., 0])
        variance = 10 ** (-snr / 10)
        samples = sources @ mixings.mT + random.normal(
            0, np.sqrt(variance), (RUNS, SAMPLES, SENSORS)
        )
        centred = samples - samples.mean(1, keepdims=True)
        self.noise[:] = variance * np.eye(SENSORS)
        means: Means = defaultdict(float)
        for self.samples[:], self.mixing[:], self.covariance[:] in zip(
            samples, mixings, centred.mT @ centred / SAMPLES, strict=True
        ):
            self.add_run(means)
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
    experiment = Experiment()
    points = {(k, snr) for k in (1, 5, 10) for snr in SNRS} | {
        (k, snr) for k in CONDITIONS for snr in (10, 20, 30)
    }
    results = {point: experiment.point(*point) for point in sorted(points)}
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
    curves = [*METHODS, "bound"]
    table("Mean ISR in dB", "condition", "SNR", *curves)
    for point, (hoevd, others, bound) in REFERENCE.items():
        measured = decibels([results[point]["ISR", curve] for curve in curves])
        row(*point, *(f"{value:.1f}" for value in measured))
        check(
            np.abs(measured - [hoevd, others, others, others, bound]).max() < 1.5,
            f"the ISR at {point}",
        )
