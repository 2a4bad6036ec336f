"""What USD's schemas say, across instances and over time, and a warning for whatever is not drawn."""

import threading

import numpy as np
import pytest
from stage_text import array, at, card, clean, instance, load, material, prim, seen, stage_of, sun

import rayloom

WHITE = material("/White")
ASSET = f'class Xform "Asset" {{\n{card("Left", at(-1.5), "/White")}{card("Right", at(1.5), "/White")}}}\n'


def instancer(name, target, indices, body=""):
    body += f"\nrel prototypes = {target}\nint[] protoIndices = {indices}\n"
    if "positions" not in body:
        body += f"point3f[] positions = {array([(3 * i, 0, 0) for i in range(len(indices))])}\n"
    return prim("PointInstancer", name, body)


@pytest.mark.parametrize(
    ("link", "lit"),
    [
        ("rel collection:lightLink:excludes = </B>", (1, 1, 0, 0)),
        ("rel collection:lightLink:excludes = </A/Right>", (1, 0, 1, 1)),
        ("bool collection:lightLink:includeRoot = 0\nrel collection:lightLink:includes = </B/Left>", (0, 0, 1, 0)),
        ('pathExpression collection:lightLink:membershipExpression = "//Left"', (1, 0, 1, 0)),
    ],
)
def test_light_links_name_prims_inside_instances(link, lit):
    scene = clean(WHITE + ASSET + instance("A", "/Asset") + instance("B", "/Asset", at(0, 3)) + sun(link))
    assert [seen(scene, x, y)[0] for y in (0, 3) for x in (-1.5, 1.5)] == pytest.approx(lit, abs=0.01)


def test_a_light_inside_an_instance_links_to_that_instance_alone():
    link = "bool collection:lightLink:includeRoot = 0\nrel collection:lightLink:includes = </Asset/Left>"
    asset = ASSET.replace("{\n", "{\n" + sun(link), 1)
    scene = clean(WHITE + asset + instance("A", "/Asset") + instance("B", "/Asset", at(0, 3)))
    assert [seen(scene, x, y)[0] for y in (0, 3) for x in (-1.5, 1.5)] == pytest.approx((1, 0, 1, 0), abs=0.01)


def test_an_edit_of_a_link_reaches_prims_that_did_not_change():
    stage = stage_of(WHITE + card("Card", material="/White") + sun())
    scene = rayloom.open(stage)
    assert seen(scene)[0] == pytest.approx(1, abs=0.01)
    stage.GetPrimAtPath("/Sun").GetRelationship("collection:lightLink:excludes").SetTargets(["/Card"])
    assert seen(scene)[0] == 0


def test_a_camera_inside_an_instance_has_that_instances_pose_and_comes_after_the_others():
    rig = f'class Xform "Rig" {{\n{prim("Camera", "Eye", at(0, 0, 1))}}}\n'
    scene = clean(rig + instance("B", "/Rig", at(5)) + instance("A", "/Rig", at(7)) + prim("Camera", "Main"))
    assert scene.cameras == ["/Main", "/B/Eye", "/A/Eye"]
    assert scene.camera_pose("/A/Eye")[:3, 3] == pytest.approx((7, 0, 1))


@pytest.mark.parametrize(
    ("text", "what", "first", "second"),
    [
        (prim("Sphere", "Ball", "double radius.timeSamples = {1: 1, 2: 3}"), "depth", [9], [7]),
        (prim("Cube", "Box", "double size.timeSamples = {1: 2, 2: 6}"), "depth", [9], [7]),
        (card("Card", "int[] holeIndices.timeSamples = {1: [], 2: [0]}"), "depth", [10], [np.inf]),
        (
            card(
                "Card",
                "color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)]\n"
                "int[] primvars:displayColor:indices.timeSamples = {1: [0], 2: [1]}",
            ),
            "albedo",
            (1, 0, 0),
            (0, 1, 0),
        ),
        (
            prim(
                "Xform",
                "Group",
                "color3f[] primvars:displayColor.timeSamples = {1: [(1, 0, 0)], 2: [(0, 1, 0)]}\n" + card("Card"),
            ),
            "albedo",
            (1, 0, 0),
            (0, 1, 0),
        ),
        (
            prim("NodeGraph", "Shared", "color3f inputs:tint.timeSamples = {1: (1, 0, 0), 2: (0, 1, 0)}")
            + material("/Look", inputs="color3f inputs:diffuseColor.connect = </Shared.inputs:tint>")
            + card("Card", material="/Look"),
            "albedo",
            (1, 0, 0),
            (0, 1, 0),
        ),
        (prim("DomeLight", "Sky", "float inputs:exposure.timeSamples = {1: 0, 2: 1}"), "color", [1] * 3, [2] * 3),
    ],
    ids=["radius", "size", "holes", "indices", "inherited", "interface", "light"],
)
def test_time_samples_are_followed(text, what, first, second):
    scene = clean(text, time=1)
    assert seen(scene, what=what) == pytest.approx(first, abs=5e-3)
    scene.set_time(2)
    assert seen(scene, what=what) == pytest.approx(second, abs=5e-3)


def test_value_clips_are_followed_where_no_layer_names_the_attribute(tmp_path):
    (tmp_path / "clip.usda").write_text(
        "#usda 1.0\n" + prim("", "Clip", prim("", "Ball", "double radius.timeSamples = {1: 2, 2: 3}"))
    )
    clips = f"""clips = {{
        dictionary default = {{
            asset[] assetPaths = [@{tmp_path}/clip.usda@]
            string primPath = "/Clip"
            double2[] active = [(1, 0)]
        }}
    }}"""
    asset = f'class Xform "Asset" {{\n{prim("Sphere", "Ball")}}}\n'
    scene = clean(asset + prim("Xform", "Used", "", f"{clips}\nreferences = </Asset>"), time=1)
    scene.set_time(2)
    assert seen(scene, what="depth") == pytest.approx([7], abs=5e-3)


def test_a_prim_inherits_the_primvars_of_its_material():
    reader = 'uniform token info:id = "UsdPrimvarReader_float3"\nstring inputs:varname = "tint"\nfloat3 outputs:result'
    look = material("/Look", inputs="color3f inputs:diffuseColor.connect = </Look/Tint.outputs:result>")
    look = look.replace("{\n", "{\ncolor3f primvars:tint = (0, 1, 0)\n" + prim("Shader", "Tint", reader), 1)
    scene = clean(
        look + card("Plain", material="/Look") + card("Own", at(3) + "color3f primvars:tint = (1, 0, 0)", "/Look")
    )
    assert [seen(scene, x, what="albedo").tolist() for x in (0, 3)] == [[0, 1, 0], [1, 0, 0]]


def character(normals):
    identity = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"
    bones = f"""uniform token[] joints = ["a"]
        uniform matrix4d[] bindTransforms = [{identity}]
        uniform matrix4d[] restTransforms = [{identity}]"""
    skin = f"""int[] primvars:skel:jointIndices = [0]
        float[] primvars:skel:jointWeights = [1]
        rel skel:skeleton = </Character/Bones>
        {normals}"""
    api = 'apiSchemas = ["SkelBindingAPI"]'
    parts = prim("Skeleton", "Bones", bones, api) + card("Skin", skin, schemas=["SkelBindingAPI"])
    return f'class SkelRoot "Character" {{\n{parts}}}\n'


@pytest.mark.parametrize(
    ("interpolation", "count"), [("constant", 1), ("uniform", 1), ("vertex", 4), ("faceVarying", 4)]
)
def test_each_instance_of_a_character_has_its_own_animation_and_turns_its_normals(interpolation, count):
    text = character(f'normal3f[] normals = {[(0, 0.6, 0.8)] * count} (interpolation = "{interpolation}")')
    angles = {"Still": 0, "Turned": np.pi / 3}
    for x, (name, angle) in enumerate(angles.items()):
        text += prim(
            "SkelAnimation",
            f"{name}Motion",
            f"""uniform token[] joints = ["a"]
            quatf[] rotations.timeSamples = {{1: [(1, 0, 0, 0)], 2: [({np.cos(angle / 2)}, 0, {np.sin(angle / 2)}, 0)]}}
            float3[] translations = [(0, 0, 0)]
            half3[] scales = [(1, 1, 1)]""",
        )
        metadata = 'instanceable = true\nreferences = </Character>\napiSchemas = ["SkelBindingAPI"]'
        text += prim("SkelRoot", name, f"rel skel:animationSource = </{name}Motion>{at(3 * x)}", metadata)
    scene = clean(text, time=1)
    scene.set_time(2)
    for x, angle in enumerate(angles.values()):
        assert seen(scene, 3 * x, what="normal") == pytest.approx(
            (0.8 * np.sin(angle), 0.6, 0.8 * np.cos(angle)), abs=1e-3
        )
        assert seen(scene, 3 * x + 0.2, what="depth") == pytest.approx([10 + 0.2 * np.tan(angle)], abs=1e-3)


def test_rational_nurbs_are_true_circles():
    arc, weights, knots = [(1, 0), (1, 1), (0, 1)], [1, 0.5**0.5, 1], [0, 0, 0, 1, 1, 1]
    patch = f"""int uVertexCount = 3\nint vVertexCount = 2\nint uOrder = 3\nint vOrder = 2
        double[] uKnots = {knots}\ndouble[] vKnots = [0, 0, 1, 1]\ndouble[] pointWeights = {weights * 2}
        color3f[] primvars:displayColor = [(0, 0, 0), (0, 0, 0), (1, 1, 1), (1, 1, 1)] (interpolation = "varying")
        point3f[] points = {array([(x, z, y) for z in (-1, 3) for x, y in arc])}"""
    curve = f"""int[] curveVertexCounts = [3]\nint[] order = [3]\ndouble[] knots = {knots}
        double[] pointWeights = {weights}\nfloat[] widths = [0.02] (interpolation = "constant")
        point3f[] points = {array([(x, 5, y) for x, y in arc])}"""
    scene = clean(prim("NurbsPatch", "Patch", patch) + prim("NurbsCurves", "Curve", curve))
    angles = np.linspace(0.05, 1.5, 50)
    directions = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], -1)
    assert scene.intersect((0, 0, 0), directions).t == pytest.approx(1, abs=1e-3)
    assert scene.intersect((0, 5, 0), directions).t == pytest.approx(0.99, abs=3e-3)
    assert abs(seen(scene, 0.6, what="normal")) == pytest.approx((0.6, 0, 0.8), abs=0.01)
    assert seen(scene, 0.6, what="albedo") == pytest.approx([0.25] * 3, abs=1e-3)


def subset(family, element="face"):
    body = f'uniform token elementType = "{element}"\nint[] indices = [0]\nrel material:binding = </Red>\n'
    body += f'uniform token familyName = "{family}"' if family else ""
    return prim("GeomSubset", "Part", body, 'apiSchemas = ["MaterialBindingAPI"]')


@pytest.mark.parametrize(
    ("part", "green"), [(subset(None), 0), (subset("tags"), 1), (subset("materialBind", "point"), 1)]
)
def test_a_subset_outside_the_family_paints_only_if_it_has_no_family(part, green):
    scene, said = load(WHITE + material("/Red", (1, 0, 0)) + card("Card", part, "/White"))
    assert seen(scene, what="albedo")[1] == green and len(said) == 1 and "'Part'" in said[0]


NAMED = {
    "index 7": instancer("Bad", "</Bad/Card>", [0, 7], card("Card")),
    "index -1": instancer("Bad", "</Bad/Card>", [-1], card("Card")),
    "its own prototypes": instancer("Bad", "</Other>", [0]) + instancer("Other", "</Bad>", [0]),
    "'/Gone' is missing": instancer("Bad", "</Gone>", [0]),
    "where its transform is not finite": instancer(
        "Bad", "</Bad/Card>", [0], "point3f[] positions = [(nan, 0, 0)]\n" + card("Card")
    ),
    "its transform is not finite": prim("Xform", "Bad", at("nan") + card("Card")),
    "radius or its height": prim("Cone", "Bad", "double height = nan"),
    "'displayColor' has values that are not finite": card("Bad", "color3f[] primvars:displayColor = [(nan, 0, 0)]"),
    "'intensity' is not finite": prim("SphereLight", "Bad", "float inputs:intensity = nan"),
    "'radius' is not finite": prim("SphereLight", "Bad", "float inputs:radius = inf"),
    "shadow's colour": prim("SphereLight", "Bad", "color3f inputs:shadow:color = (1, 0, 0)"),
    "negative light": prim("SphereLight", "Bad", "float inputs:intensity = -1"),
    "holdouts": card("Bad", "bool primvars:arnold:matte = 1"),
    "only some rays": card("Bad", "bool primvars:doNotCastShadows = 1"),
    "control hull": prim(
        "NurbsCurves",
        "Bad",
        "int[] curveVertexCounts = [3]\nint[] order = [3]\ndouble[] knots = [0, 0, 1, 1]\n"
        "point3f[] points = [(0, 0, 0), (1, 1, 0), (2, 0, 0)]",
    ),
    "no such material": card("Bad", material="/Gone"),
    "without MaterialBindingAPI": WHITE + prim("Cube", "Bad", "rel material:binding = </White>"),
    "Blob is unknown": prim("Blob", "Bad"),
}


@pytest.mark.parametrize("cause", NAMED)
def test_what_is_not_drawn_as_authored_is_named_and_the_rest_is_drawn(cause):
    scene, said = load(NAMED[cause] + card("Good", at(0, 50)))
    assert len(said) == 1 and said[0].startswith(("/Bad", "/Other")) and cause in said[0], said
    assert scene.path_of(scene.intersect((0, 50, 1), (0, 0, -1)).object) == "/Good"


def test_prims_that_draw_nothing_by_nature_and_switches_that_are_off_go_unmentioned():
    kinds = ("PhysicsScene", "PhysxForce", "OmniGraphNode", "IsaacImuSensor", "PortalLight")
    scene = clean("".join(prim(kind, kind) for kind in kinds) + card("Card", "bool primvars:arnold:matte = 0"))
    assert len(scene.objects_under("/")) == 1


def test_instances_that_double_at_each_level_are_refused_without_being_made():
    text = f'class Xform "Level0" {{\n{card("Card")}}}\n'
    for level in range(40):
        text += (
            f'class Xform "Level{level + 1}" {{\n{instance("A", f"/Level{level}")}{instance("B", f"/Level{level}")}}}\n'
        )
    with pytest.raises(rayloom.Error, match=r"/Top: the stage has \d+ instances in all"):
        load(text + instance("Top", "/Level40"))


@pytest.mark.parametrize("shape", ["spiral", "comb", "holes"])
def test_a_long_concave_outline_is_filled_exactly(shape):
    if shape == "spiral":
        turn = np.linspace(0, 60, 3000)
        along = np.stack([np.cos(turn), np.sin(turn)], -1)
        outline = np.concatenate([along * (3 + turn[:, None]), (along * (1 + turn[:, None]))[::-1]])
    elif shape == "comb":
        teeth = [(x - dx, y) for x in range(3000, 0, -2) for dx, y in ((0, 1), (0, 900), (1, 900), (1, 1))]
        outline = np.array([(0, 0), (3000, 0), *teeth, (0, 1)], float)
    else:
        hole = ((0, 0), (0, 1), (-1, 1), (-1, 2), (1, 2), (1, 1), (0, 1), (0, 0))
        outline = np.array(
            [(0, 0), *((x + dx, y) for x in range(2, 200, 4) for dx, y in hole), (200, 0), (200, 3), (0, 3)], float
        )
    count = len(outline)
    body = f"int[] faceVertexCounts = [{count}]\nint[] faceVertexIndices = {list(range(count))}\n"
    points = array(np.column_stack([outline, np.zeros(count)]))
    scene = clean(
        prim("Mesh", "Outline", f'{body}point3f[] points = {points}\nuniform token subdivisionScheme = "none"')
    )

    probes = np.random.default_rng(0).uniform(outline.min(0), outline.max(0), (2000, 1, 2))
    a, b = outline - probes, np.roll(outline, -1, 0) - probes
    winding = np.arctan2(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0], (a * b).sum(-1)).sum(-1) / (2 * np.pi)
    crossed = scene.count_hits(np.column_stack([probes[:, 0], np.ones(len(probes))]), (0, 0, -1))
    assert np.array_equal(crossed, np.round(winding))


@pytest.mark.parametrize("editor_is_main", [True, False])
def test_a_stage_is_edited_on_one_thread_while_another_queries_and_renders_it(editor_is_main):
    stage = stage_of(WHITE + ASSET + card("Floor") + prim("Camera", "Eye", at(0, 0, 9)))
    sdf = pytest.importorskip("pxr.Sdf")
    scene, done, failures = rayloom.open(stage), threading.Event(), []
    renderer = rayloom.Renderer(scene, (2, 2), outputs=["depth"])

    def edit():
        for i in range(300):
            added = stage.DefinePrim(f"/Prop{i % 5}", "Xform")
            added.GetReferences().SetReferences([sdf.Reference(primPath="/Asset")])
            added.SetInstanceable(i % 2 == 0)
            stage.RemovePrim(f"/Prop{(i + 2) % 5}")
        done.set()

    def query():
        while not done.is_set():
            if scene.intersect((0, 0, 1), (0, 0, -1)).t != 1 or renderer.render("Eye").depth.min() != pytest.approx(9):
                failures.append("the floor is gone")

    other = threading.Thread(target=query if editor_is_main else edit)
    other.start()
    (edit if editor_is_main else query)()
    other.join()
    assert not failures and len(scene.objects_under("/")) == 1 + 2 * 3
