"""Scenes that floats alone would not hold."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import CUBE, DOWN, SQUARE, distances, moved, placed, rays, scene_of, soup

import rayloom

FAR = np.array([1e5, -2e4, 1e5])
FLAT = rayloom.look_at((1, 2, 3), (0, 0, 0)) @ moved(scale=(1, 1, 1e-5))


@pytest.mark.parametrize("way", ["scene", "worlds"])
def test_an_object_that_starts_out_flat_is_exact_once_it_has_grown(device, library, way):
    random = np.random.default_rng(5)
    mesh, batch = soup(random, 50), rays(random, 200)
    scene = scene_of(device, mesh, transform=FLAT)
    scene.commit()
    if way == "worlds":
        scene.set_world_count(1)
        scene.set_world_transforms([0], library.put(moved()))
    else:
        for transform in (moved(x=1) @ FLAT, moved()):
            scene.set_transforms([0], library.put(transform[None]))
            scene.commit()
    hits = scene.intersect(*batch, world=0 if way == "worlds" else None)
    assert_allclose(hits.t, distances(placed(mesh, moved()), *batch).min(1), rtol=1e-4)


def still_life(device, in_transforms, in_points):
    scene = rayloom.Scene(device)
    for mesh, scale, x in ((SQUARE, 2, 0), (CUBE, 0.125, 0), (CUBE, 0.0625, 0.25)):
        points = mesh[0] * scale + (x, 0, 0) + in_points
        scene.add_object(scene.add_mesh(points, mesh[1]), moved(*in_transforms))
    scene.add_light("sphere", moved(*(in_transforms + in_points + (-0.5, 0.301, 0.4))), radius=0.02, intensity=500)
    return scene


@pytest.mark.parametrize("mode", ["path", "restir", "preview"])
@pytest.mark.parametrize(("in_transforms", "in_points"), [(FAR + 0.003, FAR * 0), (FAR * 0, FAR)])
def test_a_scene_100_km_away_gives_the_same_picture(device, mode, in_transforms, in_points):
    pose = rayloom.look_at((0.2, -0.7, 0.6), (0, 0, 0))
    near = rayloom.Renderer(still_life(device, FAR * 0, FAR * 0), (64, 64), mode, samples=16).render(pose)
    renderer = rayloom.Renderer(still_life(device, in_transforms, in_points), (64, 64), mode, samples=16)
    far_pose = moved(*(in_transforms + in_points)) @ pose
    for far in [renderer.render(far_pose)] + ([] if mode == "restir" else [renderer.render(far_pose[None])]):
        assert np.isclose(far.depth, near.depth, rtol=1e-4).mean() > 0.999
        assert np.abs(far.color - near.color)[..., :3].mean() < 0.005 * near.color[..., :3].mean()


def test_queries_of_a_far_scene_are_in_the_world_and_stay_exact_when_it_comes_near(device):
    scene = still_life(device, FAR + 0.003, FAR * 0)
    hits = scene.intersect(np.add(FAR, (1, 1, 1)), DOWN, surface=True)
    assert hits.t == pytest.approx(0.997, abs=1e-6) and scene.count_hits(FAR, DOWN) == 1
    assert_allclose(hits.position, np.add(FAR, (1, 1, 0)), atol=0.01)
    scene.set_transform(1, moved())
    assert scene.intersect((0, 0, 0.1251), DOWN).t == pytest.approx(1e-4, rel=1e-3)

    scene = still_life(device, FAR * 0, FAR)
    scene.commit()
    scene.set_points(1, CUBE[0])
    assert scene.intersect((0, 0, 1.0001), DOWN).t == pytest.approx(1e-4, rel=1e-2)


@pytest.mark.parametrize("edit", ["remove", "move", "shrink", "was empty"])
def test_a_scene_is_exact_once_an_edit_leaves_it_far_away(device, edit):
    scene = rayloom.Scene(device)
    points = SQUARE[0] * 1e5 if edit == "shrink" else SQUARE[0]
    mesh = scene.add_mesh(points, SQUARE[1][: 0 if edit == "was empty" else 2])
    other = scene.add_object(mesh, moved(*FAR) @ moved(z=-9) if edit == "shrink" else moved())
    if edit == "was empty":
        scene.commit()
    scene.add_object(scene.add_mesh(SQUARE[0] * 100, SQUARE[1]), moved(*(FAR + 0.003)))
    scene.commit()
    if edit == "remove":
        scene.remove_object(other)
    elif edit == "move":
        scene.set_transform(other, moved(*FAR) @ moved(z=-9))
    elif edit == "shrink":
        scene.set_points(mesh, SQUARE[0])
    assert scene.intersect(np.add(FAR, (1, 1, 1)), DOWN).t == pytest.approx(0.997, abs=1e-5)


def test_worlds_can_move_a_mesh_whose_points_lie_far_away(device):
    scene = still_life(device, FAR * 0, FAR)
    scene.commit()
    scene.set_world_count(2)
    scene.set_world_transforms([1], [[moved()], [moved(z=0.5)]])
    assert_allclose(scene.intersect(np.add(FAR, (0, 0, 1)), DOWN, world=[0, 1]).t, [0.875, 0.375], atol=0.01)
