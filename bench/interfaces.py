"""Times the same pictures of USD files through each interface, every one in a process of its own.

It needs `rayloom` and `rayloom-steps` on the path. Frames have one sample, and their colour goes to the host.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

MODES = ("path", "restir", "preview")
Size = tuple[int, int]


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def output_of(*command: object) -> bytes:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True).stdout


def python_steps(scene_file: str, device: str, size: Size) -> dict[str, Any]:
    start = time.perf_counter()
    import rayloom

    scene = rayloom.open(scene_file, device=device)
    times: dict[str, Any] = {"open": 1000 * (time.perf_counter() - start)}
    for mode in MODES:
        renderer = rayloom.Renderer(scene, size, mode, samples=1, outputs=["color"])
        times[mode] = []
        for repeat in range(6):
            scene.set_mask(0, 1 + repeat)  # Or the picture would be kept.
            times[mode].append(timed(renderer.render))
    return times


def command_line(scene: str, device: str, size: Size) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder, "stats.json")
        command = ["rayloom", "render", scene, "--device", device, "--size", "{}x{}".format(*size), "--spp", 1]
        for extension in ("png", "exr"):
            run = [*command, "-o", Path(folder, f"out.{extension}"), "--stats", stats]
            whole = min(timed(lambda: output_of(*run)) for _ in range(3))  # noqa: B023
            stages = sorted(json.loads(stats.read_text())["stages_ms"].items(), key=lambda stage: -stage[1])
            parts = ", ".join(f"{name} {milliseconds:.0f}" for name, milliseconds in stages if milliseconds >= 1)
            print(f"  command line to {extension}{whole:>8.0f}   {parts}")


def measure(scene: str, device: str, size: Size) -> None:
    print(f"{Path(scene).name} at {size[0]}x{size[1]} on {device}, ms")
    command_line(scene, device, size)
    print(f"  {'':<8}{'open':>8}{'first':>8}" + "".join(f"{mode:>9}" for mode in MODES))
    commands: dict[str, list[object]] = {
        "hydra": ["rayloom-steps", "hydra", scene, device, *size],
        "c++": ["rayloom-steps", "c++", scene, device, *size],
        "python": [sys.executable, __file__, scene, "--device", device, "--size", *size, "--python-steps"],
    }
    for name, command in commands.items():
        times = json.loads(output_of(*command))
        later = "".join(f"{statistics.median(times[mode][1:]):>9.1f}" for mode in MODES)
        print(f"  {name:<8}{times['open']:>8.0f}{times['path'][0]:>8.0f}{later}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--size", nargs=2, type=int, default=(1920, 1080), metavar=("W", "H"))
    parser.add_argument("--python-steps", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for each in arguments.scenes:
        if arguments.python_steps:
            print(json.dumps(python_steps(each, arguments.device, tuple(arguments.size))))
        else:
            measure(each, arguments.device, tuple(arguments.size))
