"""Small meshes, and a slow, sure way to trace them."""

import numpy as np

import rayloom

SQUARE = np.array([(-1.0, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]), np.array([(0, 1, 2), (2, 3, 0)])
SQUARE_UVS = (SQUARE[0][:, :2] + 1) / 2
_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
CUBE = 2.0 * np.indices((2, 2, 2)).reshape(3, -1).T - 1, _FACES[:, [0, 1, 2, 2, 3, 0]].reshape(-1, 3)
DOWN = (0.0, 0.0, -1.0)


def moved(x=0, y=0, z=0, scale=1):
    matrix = np.diag([*np.broadcast_to(scale, 3), 1.0])
    matrix[:3, 3] = x, y, z
    return matrix


def scene_of(device, mesh=SQUARE, **options):
    scene = rayloom.Scene(device)
    scene.add_object(scene.add_mesh(*mesh), **options)
    return scene


def soup(random, count):
    points = random.uniform(-1, 1, (count, 1, 3)) + random.uniform(-0.3, 0.3, (count, 3, 3))
    return points.reshape(-1, 3).astype(np.float32), np.arange(3 * count).reshape(-1, 3)


def rays(random, count, reach=1):
    origins = random.uniform(-2 * reach, 2 * reach, (count, 3))
    return origins.astype(np.float32), (random.uniform(-reach, reach, (count, 3)) - origins).astype(np.float32)


def distances(corners, origins, directions):
    """From each ray to each of (T, 3, 3) triangles, in double. Infinite for a miss."""
    a, b, c = (corners[None, :, i].astype(np.float64) - origins[:, None] for i in range(3))
    volumes = np.stack([(np.cross(p, q) * directions[:, None]).sum(-1) for p, q in ((b, c), (c, a), (a, b))])
    t = (np.cross(a, b) * c).sum(-1) / volumes.sum(0)
    return np.where(((volumes > 0).all(0) | (volumes < 0).all(0)) & (t >= 0), t, np.inf)


def placed(mesh, transform):
    return (mesh[0] @ transform[:3, :3].T + transform[:3, 3])[mesh[1]]
