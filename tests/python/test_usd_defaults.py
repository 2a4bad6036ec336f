"""What a stage gives with no option."""

import numpy as np
import pytest
from stage_text import CORNERS, CUBE, array, at, card, clean, load, material, prim, seen, stage_of, sun

import rayloom

DIRECTIONS = np.random.default_rng(0).normal(size=(3000, 3))
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
CAGE = f"{CUBE}point3f[] points = {array(CORNERS)}\n"


def test_a_subdivision_surface_is_within_a_thousandth_of_its_limit():
    # A uniform cubic B-spline through (r, z) pairs, turned in 8 steps, is a torus with a closed form.
    def spline(values, t):
        i, s = np.floor(t).astype(int), (t % 1)[:, None]
        weights = [(1 - s) ** 3, 3 * s**3 - 6 * s**2 + 4, -3 * s**3 + 3 * s**2 + 3 * s + 1, s**3]
        return sum(w * values[(i + k - 1) % len(values)] for k, w in enumerate(weights)) / 6

    turns = np.arange(8) * np.pi / 4
    around, section = np.stack([np.cos(turns), np.sin(turns)], -1), np.array([(4.0, -1), (4, 1), (2, 1), (2, -1)])
    points = [(r * x, r * y, z) for x, y in around for r, z in section]
    quads = [
        (4 * i + j, 4 * (i + 1) + j, 4 * (i + 1) + (j + 1) % 4, 4 * i + (j + 1) % 4) for i in range(8) for j in range(4)
    ]
    body = f"int[] faceVertexCounts = {[4] * 32}\nint[] faceVertexIndices = {(np.ravel(quads) % 32).tolist()}\n"
    scene = clean(prim("Mesh", "Torus", f"{body}point3f[] points = {array(points)}"))

    u, v = np.random.default_rng(1).random((2, 2000)) * [[8], [4]]
    ring, (radius, z) = spline(around, u), spline(section, v).T
    limit, core = np.column_stack([ring * radius[:, None], z]), np.column_stack([ring * 3, 0 * z])
    t = scene.intersect(core, limit - core).t
    assert (np.abs(t - 1) * np.linalg.norm(limit - core, axis=1)).max() < 8e-3


def test_a_flat_cage_keeps_the_curve_of_its_boundary():
    square = "int[] faceVertexCounts = [4]\nint[] faceVertexIndices = [0, 1, 3, 2]\n"
    body = f'{square}point3f[] points = {array(CORNERS[4:])}\ntoken interpolateBoundary = "edgeOnly"'
    hits = clean(prim("Mesh", "Disc", body)).occluded([(x, x, 5) for x in (0.664, 0.669)], (0, 0, -1))
    assert hits.tolist() == [True, False]


@pytest.mark.parametrize(
    ("body", "refine", "reach"),
    [
        ("", None, 0.8395),
        ("", 0, 1),
        ('normal3f[] normals = [(0, 0, 1)] (interpolation = "constant")', None, 1),
        ('normal3f[] primvars:normals = [(0, 0, 1)]\nuniform token subdivisionScheme = "catmullClark"', None, 0.8395),
        ('uniform token subdivisionScheme = "bilinear"', None, 1),
    ],
)
def test_authored_normals_without_a_scheme_mean_polygons(body, refine, reach):
    scene = clean(prim("Mesh", "Cage", CAGE + body), refine=refine)
    assert scene.intersect((0, 0, 0), (1, 0, 0)).t == pytest.approx(reach, abs=1e-3)


def test_the_level_is_the_same_on_every_frame_of_a_mesh_that_starts_flat():
    flat = CORNERS * (1, 1, 0)
    text = prim("Mesh", "Cage", f"{CUBE}point3f[] points.timeSamples = {{1: {array(flat)}, 9: {array(CORNERS)}}}")
    scene = clean(text, "startTimeCode = 1\nendTimeCode = 9")
    for time in (1, 5, 9):
        scene.set_time(time)
        alone = clean(text, "startTimeCode = 1\nendTimeCode = 9", time=time)
        assert np.array_equal(
            scene.intersect((0, 0, 0.01), DIRECTIONS).triangle, alone.intersect((0, 0, 0.01), DIRECTIONS).triangle
        )
    assert scene.intersect((0, 0, 0), (0, 0, 1)).t == pytest.approx(0.8395, abs=1e-3)


def distance_to(kind, points):
    """From the true surface, for a radius of 2 and a height of 3 along X."""
    r, x = np.hypot(points[:, 1], points[:, 2]), points[:, 0]
    return {
        "Sphere": np.hypot(r, x) - 2,
        "Cylinder": np.maximum(r - 2, abs(x) - 1.5),
        "Capsule": np.hypot(r, x - np.clip(x, -1.5, 1.5)) - 2,
        "Cone": np.maximum((3 * r + 2 * x - 3) / np.hypot(3, 2), -x - 1.5),
    }[kind]


@pytest.mark.parametrize("refine", [None, 0, 4])
@pytest.mark.parametrize("kind", ["Sphere", "Cylinder", "Capsule", "Cone"])
def test_implicit_shapes_have_their_true_surfaces_and_normals(kind, refine, device):
    body = "double radius = 2\n" + ('double height = 3\nuniform token axis = "X"' if kind != "Sphere" else "")
    scene = clean(prim(kind, "Shape", body), refine=refine, device=device)
    points = DIRECTIONS * scene.intersect((0, 0, 0), DIRECTIONS).t[:, None]
    assert abs(distance_to(kind, points)).max() < 2e-3
    renderer = rayloom.Renderer(scene, (1, 1), outputs=["normal"], fov=1e-3)
    normals = renderer.render(rayloom.look_at(2 * points, points)).normal[:, 0, 0]
    true = (
        np.stack([distance_to(kind, points + d) - distance_to(kind, points - d) for d in 1e-5 * np.eye(3)], -1) / 2e-5
    )
    assert np.percentile(np.linalg.norm(normals - true, axis=1), 99) < 0.015


def test_a_tapered_capsule_holds_both_of_its_spheres():
    scene = clean(prim("Capsule_1", "Shape", "double radiusTop = 0.5\ndouble radiusBottom = 1\ndouble height = 2"))
    t = scene.intersect((0, 0, 0), [(0, 0, 1), (0, 0, -1), (1, 0, 0)]).t
    assert t == pytest.approx([1.5, 2, 0.75 / np.sqrt(1 - 0.25**2)], abs=2e-3)


@pytest.mark.parametrize(
    ("purposes", "right"), [(None, (0, 1, 2)), (["preview", ""], (2, 2, 2)), (["full"], (0, 1, None))]
)
def test_full_bindings_come_before_all_purpose_ones_and_preview_ones_last(purposes, right):
    names = ["material:binding:full", "material:binding", "material:binding:preview"]
    text = "".join(material(f"/M{i}", tuple(np.eye(3)[i].tolist())) for i in range(3))
    for i in range(3):
        text += card(f"Card{i}", at(3 * i) + "".join(f"rel {names[k]} = </M{k}>\n" for k in range(i, 3)))
    if purposes:
        text += prim("RenderSettings", "Settings", f"uniform token[] materialBindingPurposes = {purposes}")
    scene = clean(text)
    for i, index in enumerate(right):
        assert seen(scene, 3 * i, what="albedo") == pytest.approx([0.18] * 3 if index is None else np.eye(3)[index])


@pytest.mark.parametrize(
    ("says", "option", "shows"),
    [
        ("", False, False),
        ("", True, True),
        ("bool inputs:rayloom:cameraVisible = 1", False, True),
        ("bool visibleInPrimaryRay = 1", False, True),
        ("bool inputs:karma:light:renderlightgeo = 1", False, True),
        ("float primvars:arnold:camera = 1", False, True),
        ("int primvars:ri:attributes:visibility:camera = 0", True, False),
    ],
)
def test_the_camera_sees_a_light_only_if_asked(says, option, shows):
    scene = clean(prim("SphereLight", "Lamp", f"float inputs:intensity = 5\n{says}"), visible_lights=option)
    assert seen(scene) == pytest.approx([5 * shows] * 3)


GLOW = material("/Glow", inputs="color3f inputs:emissiveColor.timeSamples = {1: (0, 0, 0), 2: (1, 1, 1)}")


@pytest.mark.parametrize(
    ("more", "is_lit"),
    [
        ("", True),
        (GLOW + card("Led", at(9), "/Glow"), True),
        (GLOW + prim("Camera", "Camera"), True),
        (GLOW + card("Led", at(9), "/Glow") + prim("Camera", "Camera"), False),
        (prim("SphereLight", "Lamp", 'token visibility = "invisible"'), False),
        (prim("SphereLight", "Lamp", 'uniform token purpose = "guide"' + at(0, 0, 3)), False),
    ],
)
def test_the_studio_light_goes_by_what_the_stage_holds_at_any_time(more, is_lit):
    scene = clean(material("/White") + card("Card", material="/White") + more, time=1)
    assert (seen(scene, samples=256).min() > 0.5) if is_lit else (seen(scene).max() == 0)


@pytest.mark.parametrize("up", ["Y", "Z"])
def test_the_studio_light_is_neutral_comes_from_above_and_yields_to_a_programs_own(up):
    scene = clean(
        material("/White")
        + prim("Sphere", "Ball", "rel material:binding = </White>", 'apiSchemas = ["MaterialBindingAPI"]'),
        f'upAxis = "{up}"',
    )
    axis = np.eye(3)["XYZ".index(up)]
    renderer = rayloom.Renderer(scene, (1, 1), outputs=["color"], fov=0.01, samples=512)
    top, bottom = renderer.render(rayloom.look_at([5 * axis, -5 * axis], (0, 0, 0))).color[:, 0, 0, :3]
    assert np.ptp(top) < 1e-4 and 1.5 * bottom[0] < top[0] < 1.2
    scene.set_environment(0.25)
    assert seen(scene, samples=256) == pytest.approx([0.25] * 3, abs=0.01)


def test_colours_of_lights_and_primvars_are_converted_from_their_space():
    lamp = sun('color3f inputs:color = (0.5, 0.5, 0.5) (colorSpace = "srgb_rec709_scene")')
    assert seen(clean(material("/White") + card("Card", material="/White") + lamp)) == pytest.approx(
        [0.214] * 3, abs=2e-3
    )
    color = 'color3f[] primvars:displayColor = [(0.4, 0.5, 0.2)] (colorSpace = "lin_ap1_scene")\n'
    for text in (card("Card", color), prim("Xform", "Group", color + card("Card")), prim("Sphere", "Ball", color)):
        assert seen(clean(text), what="albedo") == pytest.approx((0.354, 0.516, 0.157), abs=2e-3)


def test_light_attributes_without_their_prefix_count_and_are_mentioned_once():
    scene, said = load(
        "".join(prim("DomeLight", f"Sky{i}", "float intensity = 2\ncolor3f color = (1, 0, 0)") for i in range(3))
    )
    assert seen(scene) == pytest.approx((6, 0, 0), abs=1e-4)
    assert len(said) == 1 and said[0].startswith("/Sky0: ") and "2 more like it: /Sky1, /Sky2" in said[0]


def test_closing_in_with_a_stages_camera_refines_a_scene_that_is_open():
    stage = stage_of(prim("Mesh", "Cage", CAGE) + prim("Camera", "Near", at(0, 0, 2)))
    scene = rayloom.open(stage)
    before = scene.intersect((0, 0, 0), DIRECTIONS).triangle.max()
    rayloom.Renderer(scene, (256, 256), outputs=["depth"]).render("Near")
    assert scene.intersect((0, 0, 0), DIRECTIONS).triangle.max() > 3 * before
