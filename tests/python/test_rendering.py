"""Pictures of scenes made from arrays, against closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import SQUARE, SQUARE_UVS, moved, scene_of

import rayloom

# The square fills the picture.
ABOVE = moved(z=1)
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (188, 188, 188)]], dtype=np.uint8)


def square_with(device, **material):
    scene = rayloom.Scene(device)
    scene.add_object(scene.add_mesh(*SQUARE, uvs=SQUARE_UVS), material=scene.add_material(**material))
    return scene


def test_a_picture_has_its_outputs_in_the_library_of_its_pose(device, library):
    scene = square_with(device, color=(0.8, 0.4, 0.2), ior=1)
    pose = library.put(rayloom.look_at((0, 0, 4), (0, 0, 0)))
    frame = rayloom.Renderer(scene, size=(24, 16), samples=256, fov=90).render(pose)
    assert type(frame.color) is type(pose)
    color, depth, normal, ids = map(library.get, (frame.color, frame.depth, frame.normal, frame.object))
    assert [each.shape for each in (color, depth, normal, ids)] == [(16, 24, count) for count in (4, 1, 3, 1)]
    covered = np.zeros((16, 24), bool)
    covered[6:10, 10:14] = True
    assert_array_equal(ids[..., 0], np.where(covered, 0, -1))
    assert_allclose(depth[..., 0], np.where(covered, 4, np.inf), rtol=1e-6)
    assert_allclose(normal[8, 12], (0, 0, 1), atol=1e-6)
    assert_allclose(color[covered].mean(0), (0.8, 0.4, 0.2, 1), rtol=0.02)
    assert_allclose(color[0, 0], (1, 1, 1, 0))


def test_a_texture_has_its_top_row_first_and_is_srgb_only_as_a_colour(device, library):
    image = library.put(QUARTERS.repeat(8, 0).repeat(8, 1))
    tilted = library.put(np.full((2, 2, 3), (218, 128, 218), np.uint8))
    scene = square_with(device, color=image, normal=tilted)
    frame = rayloom.Renderer(scene, (2, 2), outputs=["albedo", "normal"], fov=90).render(ABOVE)
    assert_allclose(frame.albedo, [[(1, 0, 0), (0, 1, 0)], [(0, 0, 1), (0.503,) * 3]], atol=1e-3)
    assert_allclose(frame.normal[0, 0], (0.5**0.5, 0, 0.5**0.5), atol=0.01)


def test_opacity_takes_a_textures_alpha(device):
    image = np.ones((16, 16, 4), np.float32)
    image[:8, :, 3] = 0
    scene = square_with(device, opacity=image, opacity_threshold=0.5)
    assert_array_equal(rayloom.Renderer(scene, (1, 2), samples=1, fov=90).render(ABOVE).object.ravel(), [-1, 0])


def test_an_object_with_no_material_shows_its_meshs_colours(device):
    scene = scene_of(device)
    renderer = rayloom.Renderer(scene, (1, 1), outputs=["albedo"])
    assert_allclose(renderer.render(ABOVE).albedo[0, 0], 0.18)
    scene.set_attributes(0, colors=[(1, 0, 0), (0, 0, 0), (0, 0, 1), (0, 0, 0)])
    assert_allclose(renderer.render(ABOVE).albedo[0, 0], (0.5, 0, 0.5), atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "options", "irradiance"),
    [
        ("distant", {}, 1),
        ("point", {}, 1 / 4 / 9),
        ("sphere", {"radius": 1}, np.pi / 9),
        ("disk", {"radius": 1}, np.pi / 10),
        ("rect", {"width": 0.1, "height": 0.2, "normalize": True}, 1 / 9),
    ],
)
def test_a_light_gives_the_irradiance_that_its_docstring_says(device, kind, options, irradiance):
    scene = square_with(device, color=1.0, ior=1)
    light = scene.add_light(kind, moved(9), color=(1, 0.5, 0), intensity=2, **options)
    scene.move_light(light, moved(z=3))
    renderer = rayloom.Renderer(scene, (1, 1), samples=1024, fov=1)
    assert_allclose(renderer.render(ABOVE).color[0, 0, :3], np.array([2, 1, 0]) * irradiance / np.pi, rtol=0.02)
    scene.remove_light(light)
    scene.set_environment(0.0)
    assert not renderer.render(ABOVE).color[..., :3].any()


def test_an_environment_image_has_its_top_row_up(device):
    scene = rayloom.Scene(device)
    scene.set_environment(np.array([[(3.0, 0, 0)], [(0, 0, 1)]]).repeat(8, 0), intensity=2)
    color = rayloom.Renderer(scene, (1, 8), samples=4, fov=120).render(moved()).color
    assert_allclose(color[[0, -1], 0, :3], [(6, 0, 0), (0, 0, 2)], atol=1e-5)


def test_motion_is_measured_from_the_last_frame(device):
    scene = scene_of(device)
    renderer = rayloom.Renderer(scene, (8, 8), outputs=["motion"], fov=90)
    assert not renderer.render(ABOVE).motion.any()
    scene.set_transform(0, moved(0.25))
    assert_allclose(renderer.render(ABOVE).motion[4, 4], (1, 0), atol=1e-5)


def test_pictures_can_stay_on_the_gpu(torch_on_gpu):
    frame = rayloom.Renderer(scene_of("cuda"), (4, 4), library="torch").render(ABOVE)
    assert frame.depth.is_cuda and frame.depth.mean().item() == pytest.approx(1)


@pytest.mark.parametrize("target", [(1, 2, 3), (0, 5, 0), (0, -5, 0)])
def test_look_at_is_a_rotation_that_aims_minus_z(target):
    rotation = rayloom.look_at([(0, 0, 0)] * 2, target)[1, :3, :3]
    assert_allclose(rotation.T @ rotation, np.eye(3), atol=1e-12)
    assert_allclose(-rotation[:, 2] * np.linalg.norm(target), target, atol=1e-12)
    assert np.linalg.det(rotation) > 0 and rotation[1, 1] >= 0
