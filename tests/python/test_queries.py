import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import CUBE, DOWN, SQUARE, distances, moved, placed, rays, scene_of, soup

import rayloom


def test_all_three_queries_match_brute_force_with_ranges_and_masks(device, library):
    random = np.random.default_rng(1)
    mesh = soup(random, 100)
    transforms = [moved(), moved(0.5, 0.2, 0, (1, -2, 0.5)), moved(-1)]
    scene = rayloom.Scene(device)
    shared = scene.add_mesh(*map(library.put, mesh))
    for index, transform in enumerate(transforms):
        assert scene.add_object(shared, library.put(transform), mask=1 << index) == index
    origins, directions = rays(random, 500)
    t_min, t_max, mask = random.uniform(0, 0.5, 500), random.uniform(0.8, 3, 500), random.integers(0, 8, 500)

    corners = np.concatenate([placed(mesh, transform) for transform in transforms])
    t = distances(corners, origins, directions)
    t[(t < t_min[:, None]) | (t > t_max[:, None]) | (mask[:, None] >> np.arange(300) // 100 & 1 == 0)] = np.inf
    found, nearest = np.isfinite(t).any(1), t.argmin(1)
    assert 100 < found.sum() < 450

    given = library.put(origins), library.put(directions)
    options = {"t_min": library.put(t_min), "t_max": library.put(t_max), "mask": library.put(mask)}
    hits = scene.intersect(*given, **options, surface=True)
    assert type(hits.t) is type(given[0]) and str(hits.t.device) == str(given[0].device)
    assert_allclose(library.get(hits.t), t.min(1), rtol=1e-4)
    assert_array_equal(library.get(hits.object), np.where(found, nearest // 100, -1))
    assert_array_equal(library.get(hits.triangle), np.where(found, nearest % 100, -1))
    assert_array_equal(library.get(scene.occluded(*given, **options)), found)
    assert_array_equal(library.get(scene.count_hits(*given, **options)), np.isfinite(t).sum(1))

    a, b, c = corners[nearest[found]].transpose(1, 0, 2)
    u, v = library.get(hits.uv)[found].T[..., None]
    position, normal = library.get(hits.position), library.get(hits.normal)
    assert_allclose(position[found], origins[found] + t.min(1)[found, None] * directions[found], atol=1e-4)
    assert_allclose(position[found], a + u * (b - a) + v * (c - a), atol=1e-4)
    across = np.cross(b - a, c - a) * np.where(nearest[found] // 100 == 1, -1, 1)[:, None]
    assert_allclose(normal[found], across / np.linalg.norm(across, axis=1, keepdims=True), atol=1e-4)
    assert np.isnan(position[~found]).all() and not normal[~found].any()


def test_the_count_from_inside_a_closed_mesh_is_odd_through_its_edges_and_corners(device):
    targets = np.indices((5, 5, 5)).reshape(3, -1).T - 2
    targets = targets[targets.any(1)]
    scene = scene_of(device, CUBE)
    assert (scene.count_hits((0, 0, 0), targets) == 1).all()
    assert (scene.count_hits(3 * targets, -targets) == 2).all()


def test_long_slanted_triangles_count_once_though_the_tree_cuts_them(device):
    random = np.random.default_rng(2)
    small, indices = soup(random, 4000)
    centers = small.reshape(-1, 3, 3).mean(1, keepdims=True)
    corners = centers + (small.reshape(-1, 3, 3) - centers) * 0.05
    corners[:20] = random.uniform(-1, 1, (20, 3, 3))
    origins, directions = rays(random, 300)
    counts = scene_of(device, (corners.reshape(-1, 3), indices)).count_hits(origins, directions)
    assert_array_equal(counts, np.isfinite(distances(corners, origins, directions)).sum(1))


def test_rays_broadcast_and_keep_their_shape(device):
    scene = scene_of(device)
    origins = np.array([[[0, 0, 1]], [[0, 0, 2]]])
    hits = scene.intersect(origins, [DOWN, (0, 0, -2), (0, 0, 1)], t_max=[[5], [1.5]])
    assert_array_equal(hits.t, [[1, 0.5, np.inf], [np.inf, 1, np.inf]])
    assert hits.uv.shape == (2, 3, 2) and hits.object.dtype == np.int32
    assert scene.intersect((0, 0, 3), DOWN).t == 3
    assert scene.occluded(np.zeros((0, 3)), DOWN).shape == (0,)
    assert not rayloom.Scene(device).occluded((0, 0, 3), DOWN)


def test_rays_that_are_not_finite_or_have_no_direction_miss(device):
    origins, directions = [(0, 0, 1), (np.nan, 0, 1), (0, 0, 1), (0, 0, 1)], [DOWN, DOWN, (0, 0, 0), (0, 0, -np.inf)]
    assert_array_equal(scene_of(device).count_hits(origins, directions), [1, 0, 0, 0])
    assert_array_equal(scene_of(device).intersect(origins, directions).object, [0, -1, -1, -1])


def test_a_hit_names_its_material(device):
    scene = rayloom.Scene(device)
    red, green = scene.add_material((1, 0, 0)), scene.add_material((0, 1, 0))
    square = scene.add_object(scene.add_mesh(*SQUARE), material=red)
    assert red != green and scene.add_material((1, 0, 0)) == red
    assert_array_equal(scene.intersect([(0, 0, 1), (5, 0, 1)], DOWN, surface=True).material, [red, -1])
    scene.set_material(square, green)
    scene.remove_material(green)
    assert scene.intersect((0, 0, 1), DOWN, surface=True).material == green
    with pytest.raises(AttributeError, match="surface=True"):
        _ = scene.intersect((0, 0, 1), DOWN).normal


def test_a_seeded_run_of_edits_matches_brute_force(device, library):
    random = np.random.default_rng(3)
    scene = rayloom.Scene(device)
    meshes = [list(soup(random, 30)) for _ in range(3)]
    ids = [scene.add_mesh(*mesh) for mesh in meshes]
    objects = {}

    def anywhere(count):
        matrices = np.tile(np.eye(4), (count, 1, 1))
        matrices[:, :3] += random.uniform(-0.3, 0.3, (count, 3, 4)) * (1, 1, 1, 4)
        matrices[random.random(count) < 0.1, :3, :3] = 0
        return matrices.astype(np.float32)

    for _ in range(80):
        edit, mesh = random.integers(6) if objects else 0, random.integers(3)
        if edit == 0:
            transforms = anywhere(random.integers(1, 3))
            for new, transform in zip(scene.add_objects(ids[mesh], library.put(transforms)), transforms, strict=True):
                objects[new] = [mesh, transform]
        elif edit == 1:
            scene.remove_object(gone := random.choice(list(objects)))
            del objects[gone]
        elif edit == 2:
            meshes[mesh][0] = soup(random, 30)[0]
            scene.set_points(ids[mesh], library.put(meshes[mesh][0]))
        else:
            chosen, transforms = random.choice(list(objects), 4), anywhere(4)
            scene.set_transforms(library.put(chosen), library.put(transforms))
            for each, transform in zip(chosen, transforms, strict=True):
                objects[each][1] = transform
        if random.random() < 0.3:
            continue
        origins, directions = rays(random, 50)
        present = [placed(meshes[mesh], matrix) for mesh, matrix in objects.values() if matrix[:3, :3].any()]
        corners = np.concatenate([np.zeros((0, 3, 3)), *present])
        expected = distances(corners, origins, directions).min(1, initial=np.inf)
        assert_allclose(scene.intersect(origins, directions).t, expected, rtol=1e-3, atol=1e-5)
        if present and random.random() < 0.2:
            low, high = scene.bounds()
            assert (corners >= low - 1e-4).all() and (corners <= high + 1e-4).all()
