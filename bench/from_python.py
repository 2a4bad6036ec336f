"""Times `Scene.intersect`: on a GPU with PyTorch beside the C++ library, and on the CPU beside embreex and Open3D.

It needs those packages, and `rayloom-bench` on the path.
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

import numpy as np

import rayloom

FEW = 1000
MOST_DIFFERING = 200e-6

# From origins and directions, to a call that gives distances and triangles.
Engine = Callable[[Any, Any], Callable[[], tuple[Any, Any]]]


def seconds(call: Callable[[], object], repeats: int, wait: Callable[[], object] = lambda: None) -> float:
    """For one of `repeats` calls in a row: the median of seven runs, after one to warm up."""

    def run() -> float:
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        wait()
        return (time.perf_counter() - start) / repeats

    return statistics.median([run() for _ in range(8)][1:])


def check(name: str, t: Any, triangles: Any, expected: Any) -> None:
    """Of triangles that lie on one another, any will do."""
    same = (triangles == expected[:, 4].view(np.int32)) | np.isclose(t, expected[:, 0], rtol=1e-4, atol=1e-5)
    if (~same).sum() > max(1, MOST_DIFFERING * len(same)):
        sys.exit(f"{name}: {(~same).sum()} of {len(same)} hits differ from the C++ library's")


def with_rayloom(points: Any, triangles: Any, device: str = "cpu", coherent: bool = False) -> Engine:
    scene = rayloom.Scene(device)
    scene.add_object(scene.add_mesh(points, triangles))

    def query(origins: Any, directions: Any) -> tuple[Any, Any]:
        hits = scene.intersect(origins, directions, coherent=coherent)
        return hits.t, hits.triangle

    return lambda origins, directions: lambda: query(origins, directions)


def with_embreex(points: Any, triangles: Any) -> Engine:
    from embreex import mesh_construction, rtcore_scene

    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, points, triangles)

    def query(origins: Any, directions: Any) -> tuple[Any, Any]:
        hits = scene.run(origins, directions, output=1)
        return hits["tfar"], hits["primID"]

    return lambda origins, directions: lambda: query(origins, directions)


def with_open3d(points: Any, triangles: Any) -> Engine:
    import open3d

    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(open3d.core.Tensor(points), open3d.core.Tensor(triangles.view(np.uint32)))

    def query(rays: Any) -> tuple[Any, Any]:
        hits = scene.cast_rays(rays)
        return hits["t_hit"].numpy(), hits["primitive_ids"].numpy().view(np.int32)

    def prepare(origins: Any, directions: Any) -> Callable[[], tuple[Any, Any]]:
        rays = open3d.core.Tensor(np.hstack([origins, directions]))
        return lambda: query(rays)

    return prepare


def on_cpu(name: str, engines: dict[str, Engine], rays: Any, hits: Any) -> None:
    for step, repeats in ((len(rays) // FEW, 200), (1, 1)):
        origins, directions = (np.ascontiguousarray(rays[::step, first : first + 3]) for first in (0, 4))
        cells = []
        for engine, prepare in engines.items():
            call = prepare(origins, directions)
            check(engine, *call(), hits[::step])
            cells.append(f"{engine} {seconds(call, repeats) * 1e3:.4g} ms")
        print(f"{name:<24}{len(origins):>9} rays   " + "   ".join(cells), flush=True)


def on_gpu(name: str, prepare: Engine, rays: Any, hits: Any, rate_in_cpp: float) -> None:
    import torch

    def call_on(step: int) -> Callable[[], tuple[Any, Any]]:
        call = prepare(*(torch.from_numpy(rays[::step, first : first + 3].copy()).cuda() for first in (0, 4)))
        t, triangles = (each.cpu().numpy() for each in call())
        check(name, t, triangles, hits[::step])
        return call

    wait = torch.cuda.synchronize
    rate = len(rays) / seconds(call_on(1), 5, wait) / 1e6
    few = call_on(len(rays) // FEW)
    queued, awaited = seconds(few, 500, wait), seconds(lambda: (few(), wait()), 500)
    print(f"{name:<24}{rate:.5g} Mrays/s, {rate / rate_in_cpp:.1%} of C++   ", end="")
    print(f"{FEW} rays: {queued * 1e6:.1f} µs a call, {awaited * 1e6:.1f} µs if each is waited for", flush=True)


def measure(file: str, device: str, folder: Path) -> None:
    command: list[str | Path] = ["rayloom-bench", file, "--suite", "arrays", "--device", device, "--folder", folder]
    subprocess.run([*command, "--json", folder / "figures.json"], check=True)
    for figure in json.loads((folder / "figures.json").read_text()):
        stem, workload = folder / figure["scene"], figure["workload"]
        points = np.fromfile(f"{stem}.points.f32", np.float32).reshape(-1, 3)
        triangles = np.fromfile(f"{stem}.triangles.f32", np.int32).reshape(-1, 3)
        rays = np.fromfile(f"{stem}.{workload}-rays.f32", np.float32).reshape(-1, 8)
        hits = np.fromfile(f"{stem}.{workload}-hits.f32", np.float32).reshape(-1, 5)
        name = f"{stem.name} {workload}"
        if device != "cpu":
            on_gpu(name, with_rayloom(points, triangles, device, workload == "primary"), rays, hits, figure["value"])
        elif workload == "bounce1":
            makers: dict[str, Any] = {"rayloom": with_rayloom, "embreex": with_embreex, "open3d": with_open3d}
            on_cpu(name, {engine: make(points, triangles) for engine, make in makers.items()}, rays, hits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", help="as for rayloom-bench")
    parser.add_argument("--device", default="cpu", help="cpu or cuda")
    arguments = parser.parse_args()
    for each in arguments.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            measure(each, arguments.device, Path(scratch))
