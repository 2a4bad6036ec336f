"""Sends waves across a sheet, and measures its height under a row of probes in each step."""

import numpy as np
from numpy.typing import NDArray

import rayloom

SIDE = 200


def height(x: NDArray[np.floating], z: NDArray[np.floating], time: float) -> NDArray[np.floating]:
    return np.asarray(0.1 * np.sin(6 * x + time) * np.cos(4 * z - time))


x, z = (grid.ravel() for grid in np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2))
corner = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1, 1)
triangles = (corner + np.array([[0, SIDE, 1], [1, SIDE, SIDE + 1]])).reshape(-1, 3)

scene = rayloom.Scene()
sheet = scene.add_mesh(np.column_stack([x, height(x, z, 0), z]), triangles)
scene.add_object(sheet)

probes = np.linspace((-0.9, 1, -0.5), (0.9, 1, 0.5), 1000)
worst = 0.0
for time in np.linspace(0, 6, 60):
    # With tensors on the GPU in place of these arrays, nothing would leave it.
    scene.set_points(sheet, np.column_stack([x, height(x, z, time), z]))
    measured = 1 - scene.intersect(probes, (0, -1, 0)).t
    worst = max(worst, np.abs(measured - height(probes[:, 0], probes[:, 2], time)).max())
print(f"On {scene.device}, the probes were never more than {worst:.5f} off the formula")
