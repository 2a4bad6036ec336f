"""Seeded runs of edits with awkward meshes, transforms and materials. RAYLOOM_CASES sets how many there are."""

import os

import numpy as np
from shapes import CUBE, placed, rays, soup

import rayloom

CASES = int(os.environ.get("RAYLOOM_CASES", "60"))


def awkward_mesh(random):
    points, triangles = soup(random, random.integers(1, 40)) if random.random() < 0.7 else CUBE
    points, triangles = points.astype(np.float32), triangles.copy()
    for kind in random.integers(8, size=random.integers(3)):
        some = random.integers(len(points), size=3)
        if kind == 0:
            points[some[0], random.integers(3)] = random.choice([np.nan, np.inf, -np.inf, 1e30])
        elif kind == 1:
            points[some] = points[some[0]]
        elif kind == 2:
            points[:, random.integers(3)] = 0
        elif kind == 3:
            points = np.round(points * 2) / 2
        elif kind == 4:
            triangles = np.concatenate([triangles, triangles[::2, ::-1], triangles[::3]])
        elif kind == 5:
            triangles = random.integers(len(points), size=triangles.shape)
        elif kind == 6:
            points[some[0]] *= 300
        else:
            triangles = triangles[: random.integers(2)]
    return [points, triangles]


def awkward_transform(random):
    matrix = np.eye(4)
    if random.random() < 0.8:
        scales = random.choice([1, -1, 0.02, 20, 0], 3, p=[0.62, 0.2, 0.08, 0.08, 0.02])
        matrix[:3] = np.column_stack([np.linalg.qr(random.normal(size=(3, 3)))[0] * scales, random.uniform(-1, 1, 3)])
    return matrix.astype(np.float32)


def awkward_material(random):
    def value(*shape):
        return random.choice([0, 1, -1, 0.5, 1e-9, 1e9], (2, 3, *shape) if random.random() < 0.2 else shape)

    inputs = {name: value() for name in ("metallic", "roughness", "clearcoat", "opacity", "ior")}
    inputs |= {"color": value(3), "emission": value(3), "normal": random.random((2, 2, 3))}
    return {name: each for name, each in inputs.items() if random.random() < 0.4}


def bracket(corners, origins, directions, width):
    """In double: the least `t` that rounding could excuse, and the most. Rounding grows with `width`."""
    a, b, c = (corners[None, :, i] - origins[:, None] for i in range(3))
    unit = (directions / np.linalg.norm(directions, axis=1, keepdims=True))[:, None]
    volumes = np.stack([(np.cross(p, q) * unit).sum(-1) for p, q in ((b, c), (c, a), (a, b))])
    size = np.linalg.norm([a, b, c], axis=-1).max(0) + 20 + width
    slack = 1e-5 * size * (np.linalg.norm([c - b, a - c, b - a], axis=-1) + 1e-5 * size)
    facing = volumes.sum(0)
    inward = volumes * np.where(facing < 0, -1, 1)
    t = (np.cross(a, b) * c).sum(-1) / facing
    error = size * slack.sum(0) / np.abs(facing)
    maybe = (inward > -slack).all(0) & ~(t + error < 0)
    surely = (inward > slack).all(0) & (t > error)
    ends = np.where(maybe, np.nan_to_num(t - error, nan=0), np.inf), np.where(surely, t + error, np.inf)
    return (each.min(1, initial=np.inf) / np.linalg.norm(directions, axis=1) for each in ends)


def half_width(present):
    """A far scene is measured from its middle, which a long object can draw away from the rays."""
    reaches = [np.abs(points) @ np.abs(matrix[:3, :3].T) for (points, _), matrix in present]
    return max((each[each < 1e22].max(initial=0) for each in reaches), default=0)


def run_case(seed, device, scene):
    """Returns how many rays had a hit that is beyond doubt."""
    random = np.random.default_rng(seed)
    meshes, objects, certain = {}, {}, 0
    far = np.zeros((4, 4))
    far[:3, 3] = (1e5, 0, -3e4) if seed % 4 == 3 else 0
    for _ in range(random.integers(4, 14)):
        edit = random.integers(8) if objects else 0
        one = random.choice(list(objects)) if objects else None
        if edit < 2 or not meshes:
            mesh = awkward_mesh(random)
            meshes[new := scene.add_mesh(*mesh, uvs=random.normal(size=(len(mesh[0]), 2)))] = mesh
            transform = awkward_transform(random)
            objects[scene.add_object(new, transform + far)] = [new, transform]
        elif edit == 2:
            objects[scene.add_object(objects[one][0], objects[one][1] + far)] = list(objects[one])
        elif edit == 3:
            objects[one][1] = awkward_transform(random)
            scene.set_transform(one, objects[one][1] + far)
        elif edit == 4:
            mesh = meshes[objects[one][0]]
            mesh[0] = random.permutation(mesh[0])
            scene.set_points(objects[one][0], mesh[0])
        elif edit == 5:
            scene.set_material(one, material := scene.add_material(**awkward_material(random)))
            scene.remove_material(material)
        elif edit == 6:
            scene.remove_object(one)
            if (mesh := objects.pop(one)[0]) not in [used for used, _ in objects.values()]:
                scene.remove_mesh(mesh)
                del meshes[mesh]
        else:
            scene.commit(fast_build=bool(random.integers(2)))
        if random.random() < 0.5:
            continue

        origins, directions = rays(random, 40)
        starts = (origins + far[:3, 3]).astype(np.float32)
        origins = starts - far[:3, 3]
        directions[:10] = np.eye(3)[random.integers(3, size=10)]
        present = [(meshes[m], matrix.astype(float)) for m, matrix in objects.values() if matrix[:3, :3].any(0).all()]
        corners = np.concatenate([np.zeros((0, 3, 3)), *(placed(*each) for each in present)])
        corners = corners[(np.abs(corners) < 1e22).all((1, 2))]
        least, most = bracket(corners, origins, directions.astype(float), half_width(present) if far.any() else 0)
        t = scene.intersect(starts, directions).t
        assert ((least <= t) & (t <= most)).all(), f"seed {seed} on {device}"
        assert (scene.occluded(starts, directions) == np.isfinite(t)).all(), f"seed {seed} on {device}"
        certain += np.isfinite(most).sum()

    renderer = rayloom.Renderer(scene, (8, 8), ("path", "restir", "preview")[seed % 3], samples=2)
    frame = renderer.render(rayloom.look_at(random.normal(size=3), (0, 0, 0)) + far)
    assert np.isfinite(frame.color).all() and (frame.color >= 0).all(), f"seed {seed} on {device}"
    assert np.isfinite(frame.normal).all() and np.isin(frame.object, [-1, *objects]).all(), f"seed {seed} on {device}"
    return certain


def test_hits_match_brute_force_and_pictures_are_finite(device):
    with np.errstate(all="ignore"):
        assert sum(run_case(seed, device, rayloom.Scene(device)) for seed in range(CASES)) > 20 * CASES
