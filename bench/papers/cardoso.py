"""JADE's rejection rates on circular complex signals, against Cardoso's (1994) formulas."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import polyad

from environment import Array
from timing import check, row, table

RUNS, SAMPLES, SENSORS = 500, 2000, 4
VARIANCES = (0.0, 0.01, 0.03, 0.06, 0.1)
PAIRS = (("QPSK", "QPSK"), ("QPSK", "16-QAM"), ("16-QAM", "16-QAM"), ("QPSK", "Gaussian"))

# Each signal's k = E|s|^4 - 2 and l = E|s|^6 - (E|s|^4)^2.
MOMENTS = {"QPSK": (-1.0, 0.0), "16-QAM": (-0.68, 0.2176), "Gaussian": (0.0, 2.0)}


def draw_signal(random: np.random.Generator, kind: str, shape: tuple[int, ...]) -> Array:
    if kind == "Gaussian":
        parts = random.standard_normal((*shape, 2))
    else:
        levels = np.array([-1, 1]) if kind == "QPSK" else np.array([-3, -1, 1, 3]) / np.sqrt(5)
        parts = random.choice(levels.astype(float), (*shape, 2))
    return parts.view(complex)[..., 0] / np.sqrt(2)


def simulate(signals: Array, noise: Array, mixing: Array, variance: float) -> Array:
    """The number of samples times the mean rejection rates."""
    fit = polyad.ICA(2, white_noise=True).fit
    runs = (fit(x + np.sqrt(variance) * n).mixing_ for x, n in zip(signals, noise, strict=True))
    return SAMPLES * np.mean([polyad.rejection_rates(estimate, mixing) for estimate in runs], 0)


def predict(pair: tuple[str, str], mixing: Array, variance: float) -> tuple[Array, float]:
    """Equations 32 to 34, and the bound of equation 29 on the mean of the two rates."""
    moments = np.transpose([MOMENTS[kind] for kind in pair])
    return polyad.jade_rates(mixing, variance, *moments), polyad.pairwise_bound(mixing, variance)[
        0, 1
    ] / 2


def run(folder: Path) -> None:
    random = np.random.default_rng(0)
    mixing = np.exp(1j * np.pi * np.outer(np.arange(SENSORS), np.sin([0.0, 0.35]))) / 2
    noise = draw_signal(random, "Gaussian", (RUNS, SAMPLES, SENSORS))
    figure, axes = plt.subplots(1, len(PAIRS), figsize=(11, 3.6), sharey=True, layout="constrained")
    table("JADE's rates without noise", "sources", "simulated", "formula")
    for axis, pair in zip(axes, PAIRS, strict=True):
        signals = (
            np.stack([draw_signal(random, kind, (RUNS, SAMPLES)) for kind in pair], -1) @ mixing.T
        )
        simulated = np.array([simulate(signals, noise, mixing, variance) for variance in VARIANCES])
        predictions = [predict(pair, mixing, variance) for variance in VARIANCES]
        predicted = np.array([rates for rates, _ in predictions])
        for p in range(2):
            axis.plot(
                VARIANCES, simulated[:, p, 1 - p], f"C{p}o", label=f"in source {p + 1}, simulated"
            )
            axis.plot(VARIANCES, predicted[:, p, 1 - p], f"C{p}-", label="formula")
        axis.plot(VARIANCES, [bound for _, bound in predictions], "k:", label="bound on their mean")
        axis.set(title=" and ".join(pair), xlabel="noise variance")
        axis.grid(alpha=0.3)
        row(
            " and ".join(pair),
            *(f"{rates[0, 0, 1]:.3f}, {rates[0, 1, 0]:.3f}" for rates in (simulated, predicted)),
        )
        check(
            np.allclose(simulated[0, [0, 1], [1, 0]], predicted[0, [0, 1], [1, 0]], 0.15, 0.01),
            f"rates of {pair}",
        )
    axes[0].set_ylabel("samples times mean rejection rate")
    axes[0].legend(fontsize="small")
    figure.savefig(folder / "cardoso_rates.png", dpi=80)
