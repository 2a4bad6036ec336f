"""Scans a USD scene with a spinning lidar, and writes the points to a PLY file."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

import rayloom

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scene", nargs="?", default=Path(__file__).with_name("demo.usda"), help="with +Y up")
parser.add_argument("--at", nargs=3, type=float, default=(0, 1.5, 5), help="where the sensor is")
parser.add_argument("--output", default="scan.ply")
arguments = parser.parse_args()

scene = rayloom.open(arguments.scene)

# 64 beams, each fired 1,024 times a turn. The one origin is broadcast over them all.
elevation, azimuth = np.meshgrid(np.radians(np.linspace(-25, 10, 64)), np.linspace(0, 2 * np.pi, 1024, endpoint=False))
beams = np.stack([np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)], -1)
hits = scene.intersect(arguments.at, beams, t_min=0.1, t_max=100, surface=True)

returned = hits.object >= 0
strength = np.abs((hits.normal * beams).sum(-1))
cloud = np.column_stack([hits.position[returned], strength[returned]])
fields = "".join(f"property float {name}\n" for name in ("x", "y", "z", "intensity"))
header = f"ply\nformat ascii 1.0\nelement vertex {len(cloud)}\n{fields}end_header"
np.savetxt(arguments.output, cloud, fmt="%.5f", header=header, comments="")

for object_id, count in Counter(hits.object[returned].tolist()).most_common(5):
    print(f"{count:6} points on {scene.path_of(object_id)}")
