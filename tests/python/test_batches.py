"""Many cameras and many worlds in one call, against one at a time, and lenses against OpenCV's formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import CUBE, DOWN, SQUARE, moved, rays, scene_of

import rayloom

OUTPUTS = ["color", "depth", "normal", "object"]
FLOOR = moved(z=-1, scale=5)
WAYS = [{"mode": "path"}, {"mode": "preview", "first_hit": "raster"}, {"mode": "preview", "first_hit": "rays"}]


def build(device, transforms, visible=(1, 1, 1), colors=((0.5, 0.5, 0.5),) * 3, strengths=(1, 1, 1)):
    """A floor, a matte cube, a shiny one, and a glowing one, under a sun, a lamp and a sky."""
    scene = rayloom.Scene(device)
    scene.add_object(scene.add_mesh(*SQUARE), FLOOR)
    cube = scene.add_mesh(*CUBE)
    looks = [{}, {"metallic": 1, "roughness": 0.05}, {"emission": 2.0}]
    for transform, color, look in zip(transforms, colors, looks, strict=True):
        scene.add_object(cube, transform, material=scene.add_material(color, **look))
    for index in np.flatnonzero(np.logical_not(visible)):
        scene.remove_object(index + 1)
    scene.add_light("distant", rayloom.look_at((1, 1, 3), (0, 0, 0)), intensity=strengths[0])
    scene.add_light("sphere", moved(-1, 0, 3), intensity=9 * strengths[1])
    scene.set_environment(0.3 * strengths[2])
    return scene


def somewhere(random, *shape):
    poses = rayloom.look_at(random.uniform(-1.5, 1.5, (*shape, 3)) * (1, 1, 0.3), random.normal(size=(*shape, 3)))
    return (poses @ moved(scale=0.4)).astype(np.float32)


def cameras(random, *shape):
    return rayloom.look_at(random.uniform((-2, -2, 3), (2, 2, 4), (*shape, 3)), (0, 0, 0)).astype(np.float32)


@pytest.mark.parametrize("way", WAYS)
def test_each_camera_of_a_batch_equals_its_single_render(device, library, way):
    random = np.random.default_rng(1)
    renderer = rayloom.Renderer(build(device, somewhere(random, 3)), (21, 13), samples=4, **way)
    poses = cameras(random, 2, 3)
    batch = renderer.render(library.put(poses))
    assert batch.color.shape == (2, 3, 13, 21, 4) and type(batch.color) is type(library.put(poses))
    for index in np.ndindex(2, 3):
        single = renderer.render(poses[index])
        for name in OUTPUTS:
            assert_array_equal(library.get(getattr(batch, name))[index], getattr(single, name))
    assert renderer.render(poses[:0, 0]).depth.shape == (0, 13, 21, 1)


@pytest.mark.parametrize("way", WAYS)
def test_each_world_equals_the_same_scene_built_alone(device, library, way):
    random = np.random.default_rng(2)
    count, cubes = 6, [1, 2, 3]
    transforms, poses = somewhere(random, count, 3), cameras(random, count)
    visible, colors = random.random((count, 3)) < 0.75, random.random((count, 3, 3))
    strengths = random.uniform(0, 2, (count, 3)) * (random.random((count, 3)) < 0.8)
    scene = build(device, somewhere(random, 3))
    scene.set_world_count(count)
    scene.set_world_transforms(cubes, library.put(transforms))
    scene.set_world_visibility(cubes, library.put(visible))
    scene.set_world_colors(cubes, library.put(colors))
    scene.set_world_light_strengths([0, 1], library.put(strengths[:, :2]))
    scene.set_world_environment_strengths(library.put(strengths[:, 2]))

    options = {"size": (32, 24), "samples": 16, **way}
    batch = rayloom.Renderer(scene, **options).render(poses)
    origins, directions = rays(random, 300, 2)
    world = library.put(np.arange(count)[:, None])
    hits = scene.intersect(origins, directions, world=world, surface=True)
    for index in range(count):
        alone = build(device, transforms[index], visible[index], colors[index], strengths[index])
        single = rayloom.Renderer(alone, **options).render(poses[index])
        assert (batch.object[index] == single.object).mean() > 0.998
        for name in ("color", "depth", "normal"):
            assert np.isclose(getattr(batch, name)[index], getattr(single, name), rtol=2e-3, atol=1e-4).mean() > 0.99
        expected = alone.intersect(origins, directions, surface=True)
        assert_array_equal(library.get(hits.object)[index], expected.object)
        assert_allclose(library.get(hits.position)[index], expected.position, atol=1e-4)
        assert_array_equal(scene.count_hits(origins, directions, world=index), alone.count_hits(origins, directions))
        assert_array_equal(scene.occluded(origins, directions, world=index), expected.object >= 0)


def test_worlds_follow_the_scene_in_all_that_they_have_not_been_given(device):
    scene = scene_of(device)
    scene.set_world_count(3)
    scene.set_world_transforms([0], moved(z=-1))

    def distances():
        return scene.intersect([[(0, 0, 5)], [(3, 0, 5)]], DOWN, world=[0, 1, 2]).t.tolist()

    assert distances() == [[6] * 3, [np.inf] * 3]
    later = scene.add_object(scene.add_mesh(*SQUARE), moved(3))
    scene.set_world_visibility([later], [[True], [False], [True]])
    scene.set_transform(later, moved(3, 0, 1))
    scene.set_points(0, SQUARE[0] - (0, 0, 1))
    assert distances() == [[7] * 3, [4, np.inf, 4]]
    scene.remove_object(later)
    assert scene.add_object(0, moved(3)) == later
    assert distances() == [[7] * 3, [6] * 3]
    depth = rayloom.Renderer(scene, (1, 1), outputs=["depth"]).render([moved(z=1), moved(z=2)], world=2).depth
    assert_allclose(depth.ravel(), [3, 4])
    scene.set_world_count(0)
    assert scene.intersect((0, 0, 5), DOWN).t == 6


BAD_CALLS = {
    "need a world": lambda s, put: s.intersect((0, 0, 1), DOWN),
    "world has the index 3 in row 1, but there are 3": lambda s, put: s.occluded((0, 0, 1), DOWN, world=put([0, 3])),
    "world has the index -1": lambda s, put: rayloom.Renderer(s).render(moved(), world=put([-1])),
    r"cameras has the shape \(2, 4, 4\)": lambda s, put: rayloom.Renderer(s).render(put([moved()] * 2)),
    r"transforms has the shape \(3, 4, 4\)": lambda s, put: s.set_world_transforms([0], put([moved()] * 3)),
    "objects has the id 0 twice": lambda s, put: s.set_world_colors(put([0, 0]), (1, 1, 1)),
    "lights has the index 0": lambda s, put: s.set_world_light_strengths([0], 1),
    "'restir' takes one camera": lambda s, put: rayloom.Renderer(s, mode="restir").render(moved()),
    "cannot render 3 cameras": lambda s, put: rayloom.Renderer(s, (16384, 16384)).render(moved()),
    "worlds are too many": lambda s, put: s.set_world_count(2**31),
    "intrinsics must be": lambda s, put: rayloom.Renderer(s, intrinsics=put(np.ones((3, 3)))),
    r"distortion has the shape \(5,\)": lambda s, put: rayloom.Renderer(s, distortion=[0] * 5, fisheye=True),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_argument_is_named(device, library, message):
    scene = scene_of(device)
    scene.set_world_count(3)
    with pytest.raises(rayloom.ArgumentError, match=message):
        BAD_CALLS[message](scene, lambda values: library.put(np.array(values)))
    assert scene.occluded((0, 0, 1), DOWN, world=2)


def project_as_opencv(points, k, fisheye):
    """For a camera that looks down +Z, with +Y down."""
    x, y, z = np.moveaxis(points, -1, 0)
    if fisheye:
        angle = np.arctan2(np.hypot(x, y), z)
        scale = angle * (1 + sum(each * angle ** (2 * i + 2) for i, each in enumerate(k))) / np.hypot(x, y)
        return x * scale, y * scale
    k1, k2, p1, p2, k3, k4, k5, k6 = [*k, *[0] * (8 - len(k))]
    x, y = x / z, y / z
    r2 = x * x + y * y
    radial = (1 + k1 * r2 + k2 * r2**2 + k3 * r2**3) / (1 + k4 * r2 + k5 * r2**2 + k6 * r2**3)
    return x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x), y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y


@pytest.mark.parametrize("mode", ["path", "preview"])
@pytest.mark.parametrize(
    ("focal", "k", "fisheye"),
    [
        (40, [0, 0, 0, 0], False),
        (40, [-0.28, 0.09, 0.01, -0.02, 0.003], False),
        (30, [0.5, 0.1, 0.001, 0.002, 0.01, 0.8, 0.2, 0.02], False),
        (17, [0.03, -0.004, 0.001, 0], True),
    ],
)
def test_each_pixel_sees_the_point_that_opencv_puts_there(device, mode, focal, k, fisheye):
    # Inside a cube whose colour is its position.
    scene = rayloom.Scene(device)
    scene.add_object(scene.add_mesh(*CUBE, colors=(CUBE[0] + 1) / 2))
    fx, fy, cx, cy = focal, focal * 1.1, 30.2, 24.7
    lens = {"intrinsics": [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], "distortion": k, "fisheye": fisheye}
    frame = rayloom.Renderer(scene, (64, 48), mode, outputs=["albedo", "depth"], **lens).render(np.diag([1, -1, -1, 1]))
    points = frame.albedo.astype(np.float64) * 2 - 1
    x, y = project_as_opencv(points, k, fisheye)
    assert_allclose([y * fy + cy, x * fx + cx], np.indices((48, 64)), atol=0.01)
    assert_allclose(frame.depth[..., 0], np.linalg.norm(points, axis=-1) if fisheye else points[..., 2], atol=1e-5)
    assert (points[..., 2] < 0).any() == fisheye


@pytest.mark.parametrize("mode", ["path", "preview"])
def test_a_fisheye_is_black_outside_its_circle(device, mode):
    color = rayloom.Renderer(rayloom.Scene(device), (16, 16), mode, fov=360, fisheye=True).render(moved()).color
    assert color[0, 0, 0] == 0 and color[8, 8, 0] == color[8, 1, 0] == 1
