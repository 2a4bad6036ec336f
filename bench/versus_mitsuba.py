"""Renders scenes with Rayloom and with Mitsuba 3, checks that they agree, and times both to equal error.

It needs `pip install mitsuba==3.9.1 matplotlib`, and `rayloom-bench` on the path.
"""

import argparse
import dataclasses
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import mitsuba as mi
import numpy as np
from mitsuba_scene import MitsubaScene, Picture, Tuning

MOST_MEAN_GAP = 0.01
TRIAL_SAMPLES = 16
# The trimmed error leaves out this share of the pixels. With caustics, a few of them make the whole error erratic.
FIREFLIES = 0.001
METRICS = ("all", "trimmed")
# Milliseconds and relative MSE, from few samples to many.
Curve = list[tuple[float, float]]


def relative_mse(first: Picture, second: Picture, reference: Picture) -> dict[str, float]:
    """Of either of two pictures that differ in their seeds. Unlike a distance to the reference, it has no floor."""
    errors = ((first - second) ** 2 / (2 * (reference**2 + 0.01))).mean(axis=2, dtype=np.float64).ravel()
    kept = int(errors.size * (1 - FIREFLIES))
    return {"all": float(errors.mean()), "trimmed": float(np.partition(errors, kept)[:kept].mean())}


def time_to_reach(curve: Curve, error: float) -> float:
    """Past either end of the curve, the error is taken to fall in proportion to the time."""
    nearest = min(curve, key=lambda point: abs(math.log(point[1] / error)))
    if not curve[-1][1] < error < curve[0][1]:
        return nearest[0] * nearest[1] / error
    times, errors = np.log(sorted(curve, key=lambda point: point[1])).T
    return math.exp(np.interp(math.log(error), errors, times))


def best_mitsuba(file: Path, reference: Picture) -> tuple[Tuning, MitsubaScene]:
    """Changes one setting at a time, and keeps what lowers the product of time and error."""

    def trial(tuning: Tuning) -> tuple[float, Tuning, MitsubaScene]:
        scene = MitsubaScene(file, tuning)
        (first, _), (second, milliseconds) = (scene.render(TRIAL_SAMPLES, seed) for seed in (11, 12))
        return milliseconds * relative_mse(first, second, reference)["trimmed"], tuning, scene

    best = trial(Tuning())
    changes: list[dict[str, Any]] = [{"picks_by_power": False}, {"rr_depth": 3}, {"sampler": "multijitter"}]
    for change in changes:
        best = min(best, trial(dataclasses.replace(best[1], **change)), key=lambda each: each[0])
    return best[1:]


def block_means(picture: Picture, side: int) -> Picture:
    rows, columns = picture.shape[0] // side, picture.shape[1] // side
    grey = picture[: rows * side, : columns * side].mean(axis=2)
    return np.asarray(grey.reshape(rows, side, columns, side).mean(axis=(1, 3)))


def compare(our_twins: list[Picture], their_twins: list[Picture], file: Path) -> float:
    """Draws both and their difference. Returns the share of blocks that are off by 1%, and by 4 deviations."""
    side = 12
    ours, theirs = ((first + second) / 2 for first, second in (our_twins, their_twins))
    level = np.maximum(block_means(ours, side), 0.01 * ours.mean())
    difference = block_means(ours - theirs, side)
    spreads = [(first - second).mean(axis=2, keepdims=True) / 2 for first, second in (our_twins, their_twins)]
    deviation = np.sqrt(block_means(spreads[0] ** 2 + spreads[1] ** 2, side)) / side

    figure, panels = plt.subplots(1, 3, figsize=(18, 3.6), layout="constrained")
    for panel, picture, title in zip(panels, (ours, theirs), ("Rayloom", "Mitsuba"), strict=False):
        panel.imshow(np.clip(picture, 0, 1) ** (1 / 2.2))
        panel.set(title=title, xticks=[], yticks=[])
    figure.colorbar(panels[2].imshow(100 * difference / level, cmap="RdBu_r", vmin=-5, vmax=5))
    panels[2].set(title=f"Difference in percent, by {side}x{side} pixels", xticks=[], yticks=[])
    figure.savefig(file)
    return float(np.mean(np.abs(difference) > np.maximum(4 * deviation, 0.01 * level)))


def measure(name: str, work: Path, figures: dict[str, float], most_samples: int, out: Path) -> dict[str, Any]:
    height = json.loads((work / f"{name}.json").read_text())["height"]

    def load(workload: str) -> Picture:
        return np.fromfile(work / f"{name}.{workload}.f32", np.float32).reshape(height, -1, 4)[..., :3]

    reference = load("reference")
    counts = [4**power for power in range(1, 15) if 4**power <= most_samples]
    ours = [(figures[f"{count}b"], relative_mse(load(f"{count}a"), load(f"{count}b"), reference)) for count in counts]

    tuning, scene = best_mitsuba(work / f"{name}.json", reference)
    theirs = []
    for count in counts:
        (first, _), (second, milliseconds) = (scene.render(count, 2 * count + twin) for twin in (0, 1))
        theirs.append((milliseconds, relative_mse(first, second, reference)))
    result: dict[str, Any] = {
        "tuning": dataclasses.asdict(tuning),
        "mean_ratio": float(reference.mean(dtype=np.float64) / np.mean([first, second], dtype=np.float64)),
        "blocks_off": compare([load(f"{counts[-1]}{twin}") for twin in "ab"], [first, second], out / f"{name}.png"),
    }
    for metric in METRICS:
        rayloom, mitsuba = ([(time, errors[metric]) for time, errors in curve] for curve in (ours, theirs))
        lead = statistics.geometric_mean(time / time_to_reach(rayloom, error) for time, error in mitsuba)
        result[metric] = {"rayloom": rayloom, "mitsuba": mitsuba, "lead": lead}
    return result


def plot(results: dict[str, dict[str, Any]], file: Path) -> None:
    figure, panels = plt.subplots(1, len(results), figsize=(3 * len(results), 3), layout="constrained", squeeze=False)
    for panel, (name, result) in zip(panels[0], results.items(), strict=True):
        for engine in ("Rayloom", "Mitsuba"):
            times, errors = np.transpose(result["trimmed"][engine.lower()])
            panel.loglog(times / 1000, errors, marker="o", label=engine)
        panel.set(title=name, xlabel="seconds")
        panel.grid(alpha=0.3)
    panels[0, 0].set_ylabel("relative MSE, trimmed")
    panels[0, 0].legend()
    figure.savefig(file, dpi=90)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="+", type=Path, help="USD files")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the figures, the plot and the pictures")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--height", type=int, default=1080)
    parser.add_argument("--spp", type=int, default=256, choices=[4**power for power in range(1, 8)], help="the most")
    arguments = parser.parse_args()
    mi.set_variant("cuda_ad_rgb" if arguments.device == "cuda" else "scalar_rgb")
    arguments.out.mkdir(parents=True, exist_ok=True)

    results: dict[str, dict[str, Any]] = {}
    for scene in arguments.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            command = ["rayloom-bench", scene.resolve(), "--suite", "paths", "--device", arguments.device]
            command += ["--height", str(arguments.height), "--reference-spp", str(4 * arguments.spp)]
            subprocess.run([*command, "--folder", work, "--json", work / "figures"], check=True)
            figures = {row["workload"]: row["value"] for row in json.loads((work / "figures").read_text())}
            result = results[scene.stem] = measure(scene.stem, work, figures, arguments.spp, arguments.out)
        print(f"Lead {result['all']['lead']:.2f}x, trimmed {result['trimmed']['lead']:.2f}x, over {result['tuning']}")
        print(f"Mean over Mitsuba's: {result['mean_ratio']:.4f}; blocks off: {result['blocks_off']:.2%}", flush=True)
        (arguments.out / "figures.json").write_text(json.dumps(results, indent=1))

    plot(results, arguments.out / "error-against-time.png")
    for metric in METRICS:
        lead = statistics.geometric_mean(result[metric]["lead"] for result in results.values())
        print(f"Rayloom's lead, geometric mean of the scenes ({metric}): {lead:.2f}x")
    return int(any(abs(result["mean_ratio"] - 1) > MOST_MEAN_GAP for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
