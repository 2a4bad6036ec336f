"""Times batches of 128x128 previews from Python: many cameras in a USD scene, and many worlds of moving objects.

On a GPU it needs PyTorch.
"""

import argparse
from typing import Any

import numpy as np
from from_python import seconds
from numpy.typing import NDArray

import rayloom

SIZE = (128, 128)
OBJECTS = 30
OUTPUTS: dict[str, dict[str, Any]] = {
    "depth and ids": {"outputs": ["depth", "object"]},
    "colour": {"outputs": ["color"], "color_type": "uint8"},
}


class Timer:
    def __init__(self, device: str) -> None:
        self.torch: Any = None if device == "cpu" else __import__("torch")

    def put(self, values: NDArray[Any]) -> Any:
        return self.torch.from_numpy(values.astype(np.float32)).cuda() if self.torch else values.astype(np.float32)

    def report(self, name: str, views: int, step: Any) -> None:
        time = seconds(step, 2, self.torch.cuda.synchronize if self.torch else lambda: None)
        print(f"{name:<52}{views / time:>12,.0f} views/s{time * 1e3:>10.2f} ms", flush=True)


def cameras_through(scene: Any, count: int, random: np.random.Generator) -> NDArray[np.float64]:
    """Anywhere in the space that the stage's camera sees, and looking any way near the level. +Y is up."""
    pose = scene.camera_pose()
    directions = (random.uniform((-0.5, -0.3, -1), (0.5, 0.3, -1), (4 * count, 3))) @ pose[:3, :3].T
    reach = scene.intersect(pose[:3, 3], directions).t
    eyes = (pose[:3, 3] + directions * (reach * random.uniform(0.1, 0.8, len(reach)))[:, None])[reach < np.inf][:count]
    heading = random.uniform(0, 2 * np.pi, len(eyes))
    return rayloom.look_at(
        eyes, eyes + np.stack([np.cos(heading), random.uniform(-0.5, 0.2, len(eyes)), np.sin(heading)], -1)
    )


def time_cameras(file: str, device: str, count: int) -> None:
    scene, timer = rayloom.open(file, device=device), Timer(device)
    poses = timer.put(cameras_through(scene, count, np.random.default_rng(0)))
    for name, options in OUTPUTS.items():
        renderer = rayloom.Renderer(scene, SIZE, "preview", **options)
        timer.report(f"{len(poses)} cameras, {name}", len(poses), lambda renderer=renderer: renderer.render(poses))
    for way in ("raster", "rays"):
        renderer = rayloom.Renderer(scene, SIZE, "preview", first_hit=way, **OUTPUTS["depth and ids"])
        timer.report(
            f"128 cameras, depth and ids, by {way}",
            len(poses[:128]),
            lambda renderer=renderer: renderer.render(poses[:128]),
        )
    renderer = rayloom.Renderer(scene, SIZE, "path", samples=1, **OUTPUTS["colour"])
    timer.report(f"{len(poses)} cameras, one path a pixel", len(poses), lambda: renderer.render(poses))


def blob(random: np.random.Generator, side: int) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A lumpy ring of 2 * side * side triangles."""
    u, v = np.indices((side, side)).reshape(2, -1) * 2 * np.pi / side
    tube = 0.12 + 0.03 * np.sin(random.integers(2, 7) * u) * np.cos(random.integers(1, 4) * v)
    points = np.stack(
        [(0.25 + tube * np.cos(v)) * np.cos(u), tube * np.sin(v), (0.25 + tube * np.cos(v)) * np.sin(u)], -1
    )
    a = np.arange(side * side).reshape(side, side)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    return points, np.stack([a, b, c, c, d, a], -1).reshape(-1, 3)


def time_worlds(device: str, count: int, side: int) -> None:
    """Objects over a floor that fills most of the picture, under a sun and a sky. A fifth of them are glossy."""
    random, scene, timer = np.random.default_rng(0), rayloom.Scene(device), Timer(device)
    scene.add_object(scene.add_mesh([(-6, 0, -6), (-6, 0, 6), (6, 0, 6), (6, 0, -6)], [(0, 1, 2), (2, 3, 0)]))
    materials = [scene.add_material(random.random(3), roughness=0.1 if i % 5 == 0 else 0.5) for i in range(OBJECTS)]
    ids = np.array([scene.add_object(scene.add_mesh(*blob(random, side)), material=each) for each in materials])
    scene.add_light("distant", rayloom.look_at((3, 4, 1), (0, 0, 0)), intensity=2.5)
    scene.set_environment(0.3)
    scene.set_world_count(count)
    places = random.uniform((-2, 0.3, -2), (2, 1, 2), (count, OBJECTS, 3))
    transforms = timer.put(rayloom.look_at(places, random.normal(size=places.shape)))
    poses = timer.put(rayloom.look_at(random.uniform((-2, 2, 3), (2, 3, 4), (count, 3)), (0, 0.3, 0)))

    def step(renderer: rayloom.Renderer) -> object:
        transforms[..., 0, 3] += 0.001
        scene.set_world_transforms(ids, transforms)
        return renderer.render(poses)

    triangles = OBJECTS * 2 * side * side + 2
    for name, options in OUTPUTS.items():
        for way in ("auto",) if name == "colour" else ("raster", "rays"):
            renderer = rayloom.Renderer(scene, SIZE, "preview", first_hit=way, **options)
            timer.report(
                f"{count} worlds of {triangles}, {name}, {way}", count, lambda renderer=renderer: step(renderer)
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="USD files")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--cameras", type=int, default=1024)
    parser.add_argument("--worlds", type=int, default=4096)
    arguments = parser.parse_args()
    for each in arguments.scenes:
        print(each)
        time_cameras(each, arguments.device, arguments.cameras)
    for rings in (41, 12):
        time_worlds(arguments.device, arguments.worlds, rings)
