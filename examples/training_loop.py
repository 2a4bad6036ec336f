"""Renders a batch of randomised worlds in each step, as for training a robot, and saves the last batch as a picture."""

import argparse
from pathlib import Path

import numpy as np

import rayloom

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--worlds", type=int, default=32, help="a multiple of 8")
parser.add_argument("--output", type=Path, default="batch.ppm")
arguments = parser.parse_args()
worlds, blocks = arguments.worlds, 12
random = np.random.default_rng(0)

# What all worlds share: a table, some blocks, a sun and a sky.
scene = rayloom.Scene()
corners = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
faces = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
cube = scene.add_mesh(corners, faces[:, [0, 1, 2, 2, 3, 0]].reshape(-1, 3))
table = scene.add_object(cube, np.diag([6, 0.02, 6, 1]), material=scene.add_material(roughness=0.1))
ids = scene.add_objects(cube, np.tile(np.eye(4), (blocks, 1, 1)), material=scene.add_material())
sun = scene.add_light("distant", rayloom.look_at((3, 4, 1), (0, 0, 0)), intensity=2.5)
scene.set_environment((0.25, 0.3, 0.4))

# What each has of its own, for an episode.
scene.set_world_count(worlds)
scene.set_world_colors([table, *ids], random.random((worlds, 1 + blocks, 3)) ** 2)
scene.set_world_visibility(ids, random.random((worlds, blocks)) < 0.7)
scene.set_world_light_strengths([sun], random.uniform(0.4, 1.5, (worlds, 1)))
cameras = rayloom.look_at(random.uniform((-2, 1.5, 3), (2, 3, 4), (worlds, 3)), (0, 0, 0))
places = random.uniform((-2, 0.26, -2), (2, 0.3, 2), (worlds, blocks, 3))
velocities = random.normal(0, 0.02, places.shape) * (1, 0, 1)

renderer = rayloom.Renderer(scene, (128, 128), "preview", outputs=["color", "depth"], color_type="uint8", fov=50)
for _ in range(5):
    # With tensors on the GPU for the poses and the cameras, the pictures are tensors there too.
    places += velocities
    scene.set_world_transforms(ids, rayloom.look_at(places, places + velocities) @ np.diag([0.5, 0.5, 0.5, 1]))
    frame = renderer.render(cameras)

sheet = frame.color[..., :3].reshape(-1, 8, 128, 128, 3).swapaxes(1, 2).reshape(-1, 8 * 128, 3)
arguments.output.write_bytes(b"P6 %d %d 255\n" % (sheet.shape[1], sheet.shape[0]) + sheet.tobytes())
print(f"Colour {frame.color.shape} and depth {frame.depth.shape}, rendered on {scene.device}")
