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
# Milliseconds and relative MSE, from few samples to many.
Curve = list[tuple[float, float]]


def relative_mse(first: Picture, second: Picture, reference: Picture) -> float:
    """Of either of two pictures that differ in their seeds. Unlike a distance to the reference, it has no floor."""
    return float(np.mean((first - second) ** 2 / (2 * (reference**2 + 0.01)), dtype=np.float64))


def time_to_reach(curve: Curve, error: float) -> float:
    """Past either end of the curve, the error is taken to fall in proportion to the time."""
    nearest = min(curve, key=lambda point: abs(math.log(point[1] / error)))
    if not curve[-1][1] < error < curve[0][1]:
        return nearest[0] * nearest[1] / error
    times, errors = np.log(sorted(curve, key=lambda point: point[1])).T
    return math.exp(np.interp(math.log(error), errors, times))


def best_mitsuba(file: Path, reference: Picture, samples: int) -> tuple[Tuning, MitsubaScene]:
    """Changes one setting at a time, and keeps what lowers the product of time and error."""

    def trial(tuning: Tuning) -> tuple[float, Tuning, MitsubaScene]:
        scene = MitsubaScene(file, tuning)
        (first, _), (second, milliseconds) = (scene.render(samples, seed) for seed in (11, 12))
        return milliseconds * relative_mse(first, second, reference), tuning, scene

    best = trial(Tuning())
    changes: list[dict[str, Any]] = [
        {"picks_by_power": False},
        {"rr_depth": 3},
        {"rr_depth": 9},
        {"sampler": "multijitter"},
    ]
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
    ours: Curve = []
    for count in counts:
        milliseconds = min(figures[f"{count}{twin}"] for twin in "ab")
        ours.append((milliseconds, relative_mse(load(f"{count}a"), load(f"{count}b"), reference)))

    tuning, scene = best_mitsuba(work / f"{name}.json", reference, max(4, most_samples // 4))
    theirs: Curve = []
    for count in counts:
        (first, once), (second, again) = (scene.render(count, 2 * count + twin) for twin in (0, 1))
        theirs.append((min(once, again), relative_mse(first, second, reference)))
    return {
        "rayloom": ours,
        "mitsuba": theirs,
        "tuning": dataclasses.asdict(tuning),
        # With few samples, the error of a scene with caustics is a matter of luck.
        "lead": theirs[-1][0] / time_to_reach(ours, theirs[-1][1]),
        "mean_ratio": float(reference.mean(dtype=np.float64) / np.mean([first, second], dtype=np.float64)),
        "blocks_off": compare([load(f"{counts[-1]}{twin}") for twin in "ab"], [first, second], out / f"{name}.png"),
    }


def plot(results: dict[str, dict[str, Any]], file: Path) -> None:
    figure, panels = plt.subplots(1, len(results), figsize=(3 * len(results), 3), layout="constrained", squeeze=False)
    for panel, (name, result) in zip(panels[0], results.items(), strict=True):
        for engine in ("Rayloom", "Mitsuba"):
            times, errors = np.transpose(result[engine.lower()])
            panel.loglog(times / 1000, errors, marker="o", label=engine)
        panel.set(title=name, xlabel="seconds")
        panel.grid(alpha=0.3)
    panels[0, 0].set_ylabel("relative MSE")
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
        print(f"{result['lead']:.2f}x sooner than Mitsuba, with {result['tuning']}")
        print(f"Mean over Mitsuba's: {result['mean_ratio']:.4f}; blocks off: {result['blocks_off']:.2%}", flush=True)
        (arguments.out / "figures.json").write_text(json.dumps(results, indent=1))

    plot(results, arguments.out / "error-against-time.png")
    lead = statistics.geometric_mean(result["lead"] for result in results.values())
    print(f"\nRayloom's lead, geometric mean of the scenes: {lead:.2f}x")
    return int(any(abs(result["mean_ratio"] - 1) > MOST_MEAN_GAP for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
