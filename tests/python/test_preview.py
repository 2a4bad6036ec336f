"""The preview against closed forms and the path tracer, and its rasterizer against rays."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import CUBE, SQUARE, SQUARE_UVS, moved, scene_of, soup

import rayloom

ABOVE = moved(z=1)
FEATURES = ["depth", "object", "face", "albedo"]


def preview(scene, size=(1, 1), **options):
    return rayloom.Renderer(scene, size, "preview", **options)


def add_square(scene, transform, **material):
    return scene.add_object(scene.add_mesh(*SQUARE, uvs=SQUARE_UVS), transform, material=scene.add_material(**material))


def on_edges(ids):
    padded = np.pad(ids, [(0, 0)] * (ids.ndim - 2) + [(1, 1)] * 2, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(-2, -1))
    return windows.min((-2, -1)) != windows.max((-2, -1))


@pytest.mark.parametrize("clip", [{}, {"near": 0.4, "far": 1.5}])
@pytest.mark.parametrize("seed", range(3))
def test_the_rasterizer_sees_what_rays_see(device, seed, clip):
    """From among triangles of all sizes: instanced, mirrored, cut out, not finite, and reaching behind the camera."""
    random = np.random.default_rng(seed)
    scene = rayloom.Scene(device)
    points, triangles = soup(random, 150)
    points[0] = np.nan
    holes = scene.add_material(random.random((4, 4, 3)), opacity=random.random((8, 8)), opacity_threshold=0.5)
    mesh = scene.add_mesh(points, triangles, uvs=random.random((len(points), 2)))
    for scale, material in ((1, holes), ((-0.1, 0.1, 0.1), None), (6, None), (300, None)):
        scene.add_object(mesh, moved(*random.uniform(-1, 1, 3), scale), material=material)
    scene.add_object(scene.add_mesh(*soup(random, 33)), moved(1, 0, 0))
    poses = rayloom.look_at(random.uniform(-1, 1, (5, 3)), random.uniform(-1, 1, (5, 3)))

    raster, rays = (
        preview(scene, (101, 67), outputs=FEATURES, fov=100, first_hit=way, **clip).render(poses)
        for way in ("raster", "rays")
    )
    ids = [(frame.object * 1000 + frame.face)[..., 0] for frame in (raster, rays)]
    same = ids[0] == ids[1]
    assert len(np.unique(ids[1])) > 50 and same.mean() > 0.999
    assert (same | on_edges(ids[0]) | on_edges(ids[1])).all()
    assert_allclose(raster.depth[same], rays.depth[same], rtol=2e-3, atol=1e-5)
    assert_allclose(raster.albedo[same], rays.albedo[same], atol=0.01)


@pytest.mark.parametrize("cells", [2, 16, 64, 256])
def test_no_pixel_falls_between_triangles_even_on_their_corners(device, cells):
    grid = np.indices((cells + 1, cells + 1)).reshape(2, -1).T * 2 / cells - 1
    corner = np.arange(len(grid)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (corner + np.array([[0, cells + 1, 1], [1, cells + 1, cells + 2]])).reshape(-1, 3)
    scene = scene_of(device, (np.column_stack([grid, np.zeros(len(grid))]), triangles))
    on_corners = [[64, 0, 63], [0, 64, 63], [0, 0, 1]]
    frame = preview(scene, (127, 127), outputs=["depth"], intrinsics=on_corners, first_hit="raster").render(ABOVE)
    assert_allclose(frame.depth, 1, rtol=1e-5)

    eyes = np.random.default_rng(1).uniform(-0.9, 0.9, (8, 3))
    inside = preview(scene_of(device, CUBE), (64, 64), outputs=["object"], fov=150, first_hit="raster")
    assert not inside.render(rayloom.look_at(eyes, (1, 1, 1))).object.any()


@pytest.mark.parametrize("material", [{"ior": 1}, {"roughness": 0.7}, {"metallic": 1, "roughness": 0.6}])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("distant", {}),
        ("point", {"cone_angle": 30, "cone_softness": 1}),
        ("sphere", {"radius": 0.3}),
        ("disk", {"radius": 0.3}),
        ("rect", {"width": 0.5, "height": 0.5, "color": np.array([[0.0, 1], [1, 0]])}),
        ("glow", {}),
        ("dome", {}),
    ],
)
def test_direct_light_is_that_of_the_path_tracer(device, kind, options, material):
    scene = rayloom.Scene(device)
    add_square(scene, moved(), color=(0.8, 0.5, 0.2), **material)
    pose = rayloom.look_at((1, 0, 3), (0.2, 0, 0))
    if kind == "glow":
        add_square(scene, pose @ moved(scale=0.2), color=0.0, emission=5.0)
    elif kind == "dome":
        scene.set_environment(np.tile(1 + 0.5 * np.cos(np.linspace(0, 2 * np.pi, 64)), (32, 1)))
    else:
        scene.add_light(kind, pose, **options)
    camera = rayloom.look_at((-0.2, 0, 1), (0, 0, 0))
    expected = rayloom.Renderer(scene, (1, 1), samples=4096, fov=1).render(camera).color
    assert_allclose(preview(scene, fov=1).render(camera).color, expected, rtol=0.12)


def test_shadows_fall_where_the_path_tracers_do_but_not_from_glass_or_holes(device):
    scene = rayloom.Scene(device)
    add_square(scene, moved(scale=4), color=0.5, ior=1)
    for x, material in ((-2, {}), (0, {"opacity": 0.0}), (2, {"opacity": 0.2, "opacity_threshold": 0.5})):
        add_square(scene, moved(x, 0, 20, 0.5), **material)
    scene.add_light("distant", intensity=np.pi, angle=0)
    row = preview(scene, (6, 1), intrinsics=[[1, 0, 3], [0, 1, 0], [0, 0, 1]]).render(ABOVE).color[0, :, 0]
    assert_allclose(row, [0.5, 0, 0.5, 0.5, 0.5, 0.5], atol=0.02)


def test_a_mirror_shows_what_is_behind_the_camera_just_where_the_path_tracer_does(device):
    scene = rayloom.Scene(device)
    add_square(scene, rayloom.look_at((0, 0, 0), (0.3, 0.2, -3)) @ moved(scale=3), color=1.0, metallic=1, roughness=0)
    add_square(
        scene, moved(0.5, -0.5, 5), color=0.0, ior=1, emission=np.array([[(1.0, 0, 0), (0, 1, 0)]]).repeat(99, 1)
    )
    camera = moved(z=3)
    traced = rayloom.Renderer(scene, (96, 64), samples=64).render(camera).color[..., :3]
    shown = preview(scene, (96, 64), supersample=8).render(camera).color[..., :3]
    assert (traced[..., 0] > 0.9).sum() > 40 and (traced[..., 1] > 0.9).sum() > 40
    assert np.abs(shown - traced).max() < 0.15 and np.abs(shown - traced).mean() < 0.002


def test_glass_shows_what_is_behind_it(device):
    scene = rayloom.Scene(device)
    scene.add_object(scene.add_mesh(*CUBE), material=scene.add_material(opacity=0, roughness=0))
    add_square(scene, moved(z=-3), color=0.0, ior=1, emission=(1, 0.5, 0))
    assert_allclose(preview(scene).render(moved(z=3)).color[0, 0], (0.92, 0.46, 0, 1), atol=0.02)


def test_a_room_lit_only_through_a_window_is_readable(device):
    scene = rayloom.Scene(device)
    grey = scene.add_material(0.5, ior=1)
    scene.add_object(scene.add_mesh(CUBE[0], CUBE[1][:-2]), material=grey)
    add_square(scene, moved(0, -0.4, 1, (1, 0.6, 1)), color=0.5, ior=1)
    scene.set_environment(5.0)
    traced = rayloom.Renderer(scene, (32, 32), samples=256, fov=110).render(moved(z=0.3))
    frame = preview(scene, (32, 32), fov=110).render(moved(z=0.3))
    assert 0.4 < frame.color[..., 0].mean() / traced.color[..., 0].mean() < 2.5
    walls = np.sort([frame.color[y, x, 0] for y, x in ((16, 16), (0, 16), (31, 16), (16, 0), (16, 31))])
    assert (walls[1:] / walls[:-1] > 1.03).all()


def test_nothing_is_left_over_from_the_last_frame(device):
    def lit_cube():
        scene = scene_of(device, CUBE)
        return scene, scene.add_light("sphere", moved(2, 3, 4), intensity=50)

    camera = rayloom.look_at((3, 2, 4), (0, 0, 0))
    scene, light = lit_cube()
    renderer = preview(scene, (32, 32))
    scene.move_light(light, moved(-3, 0, 4))
    other = renderer.render(moved(z=5)).color
    scene.move_light(light, moved(2, 3, 4))
    assert_array_equal(renderer.render(camera).color, preview(lit_cube()[0], (32, 32), seed=7).render(camera).color)
    assert not np.array_equal(other, renderer.render(moved(z=5)).color)


def test_supersampling_gives_the_share_of_a_pixel_that_is_covered_and_bytes_are_srgb(device):
    scene = rayloom.Scene(device)
    add_square(scene, moved(-1.5), color=0.0, ior=1, emission=0.8)
    assert_allclose(preview(scene, fov=90, supersample=4).render(ABOVE).color[0, 0], (0.2, 0.2, 0.2, 0.25), atol=1e-5)
    color = preview(scene, fov=90, supersample=4, color_type="uint8").render(ABOVE).color
    assert color.dtype == np.uint8 and color.ravel().tolist() == [124, 124, 124, 64]


def test_more_lights_than_it_keeps_apart_still_add_up(device):
    scene = rayloom.Scene(device)
    add_square(scene, moved(), color=1.0, ior=1)
    places = np.random.default_rng(2).uniform((-3, -3, 9), (3, 3, 11), (500, 3))
    for place in places:
        scene.add_light("point", moved(*place))
    expected = (places[:, 2] / np.linalg.norm(places, axis=1) ** 3).sum() / 4 / np.pi
    assert preview(scene).render(ABOVE).color[0, 0, 0] == pytest.approx(expected, rel=0.05)
