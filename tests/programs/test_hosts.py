"""The plugin inside OpenUSD's own programs."""

import shutil
from pathlib import Path

import pytest

needs_display = pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run and a software OpenGL")
XVFB = ("xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x900x24")


def assert_shows_the_cubes(pixel):
    red, green = pixel(0.22, 0.22), pixel(0.78, 0.5)
    assert red[0] > 2 * red[1] + 20 and green[1] > 2 * green[0] + 20, (red, green)


@pytest.mark.parametrize("display", [False, pytest.param(True, marks=needs_display)])
def test_usdrecord_renders_with_the_plugin(run, scene, read_png, tmp_path, display):
    command = (*XVFB, "usdrecord") if display else ("usdrecord", "--disableGpu")
    result = run(*command, "--renderer", "Rayloom", "--camera", "Front", "--imageWidth", 64, scene, "out.png")
    assert "Rayloom" in result.stdout
    assert_shows_the_cubes(read_png(tmp_path / "out.png"))


@needs_display
def test_usdview_converges_picks_outlives_an_error_and_follows_an_edit(run, scene, read_png, tmp_path):
    script = Path(__file__).with_name("in_usdview.py")
    result = run(*XVFB, "testusdview", "--testScript", script, "--renderer", "Rayloom", "--camera", "Front", scene)
    assert "picked /Red, /Green and nothing" in result.stdout
    assert "Rayloom cannot render: device 'cuda:99'" in result.stderr
    assert_shows_the_cubes(read_png(tmp_path / "before.png"))
    for name in ("after.png", "preview.png"):
        assert read_png(tmp_path / name)(0.78, 0.5)[2] > 100 > read_png(tmp_path / name)(0.78, 0.5)[1]


@needs_display
def test_view_starts_usdview_with_this_renderer(run, scene):
    result = run(
        *XVFB, "env", "-u", "PXR_PLUGINPATH_NAME", "TF_DEBUG=PLUG_LOAD", "rayloom", "view", scene, "--quitAfterStartup"
    )
    assert "hdRayloom" in result.stdout


RECORD = ("usdrecord", "--disableGpu", "--renderer", "Rayloom", "--camera", "Front", "--imageWidth", 64)


@pytest.mark.parametrize(
    ("refine", "complexity", "corner_is_covered"), [(-1, "low", False), (0, "low", True), (0, "high", False)]
)
def test_a_host_subdivides_by_itself_or_by_the_stages_level_and_its_complexity(
    run, scene, read_png, tmp_path, refine, complexity, corner_is_covered
):
    cage = f"""def Mesh "Cage" {{
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        point3f[] points = [(-1, -1, 7), (1, -1, 7), (1, 1, 7), (-1, 1, 7)]
        token interpolateBoundary = "edgeOnly"
    }}
    def RenderSettings "Settings" {{
        int rayloom:refine = {refine}
    }}"""
    scene.write_text(scene.read_text() + cage)
    run(*RECORD, "--complexity", complexity, scene, "out.png")
    pixel = read_png(tmp_path / "out.png")
    assert pixel(0.5, 0.5)[0] > 0 and (pixel(0.88, 0.88)[0] > 0) == corner_is_covered


INSTANCES = """
def Material "Blue" {
    token outputs:surface.connect = </Blue/Surface.outputs:surface>
    def Shader "Surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor = (0, 0, 1)
        float inputs:ior = 1
        token outputs:surface
    }
}
class Xform "Part" {
    def Sphere "Ball" {
        double radius = 0.6
    }
}
class Xform "Asset" (apiSchemas = ["MaterialBindingAPI", "CollectionAPI:parts"]) {
    rel collection:parts:includes = </Asset/Inner/Ball>
    rel material:binding:collection:parts = [</Asset.collection:parts>, </Blue>]
    def Xform "Inner" (instanceable = true; references = </Part>) {}
}
def Xform "Lit" (instanceable = true; references = </Asset>) {
    double3 xformOp:translate = (-2, -2, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def Xform "Unlit" (instanceable = true; references = </Asset>) {
    double3 xformOp:translate = (0, -2, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def DistantLight "Sun" {
    float intensity = 45000
    rel collection:lightLink:excludes = </Unlit/Inner/Ball>
}
"""


def test_a_host_gets_the_stages_bindings_and_links_across_instances(run, scene, read_png, tmp_path):
    scene.write_text(scene.read_text() + INSTANCES)
    said = run(*RECORD, "--disableCameraLight", scene, "out.png").stderr
    lit, unlit = (read_png(tmp_path / "out.png")(x, 0.75) for x in (0.25, 0.5))
    assert lit[2] > 200 and lit[0] == lit[1] == 0 and max(unlit) < 10
    assert "/Sun: its attributes lack the prefix" in said
