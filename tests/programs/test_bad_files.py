"""Files that are damaged, or saved in a form that USD forbids."""

import random

import pytest

TEXTURED = """#usda 1.0
def Cube "Box" (prepend apiSchemas = ["MaterialBindingAPI"]) {
    rel material:binding = </Look>
}
def Material "Look" {
    token outputs:surface.connect = </Look/Surface.outputs:surface>
    def Shader "Surface" {
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor.connect = </Look/Image.outputs:rgb>
        token outputs:surface
    }
    def Shader "Image" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @FILE@
        float3 outputs:rgb
    }
}
"""


@pytest.mark.parametrize("extension", ["png", "exr"])
def test_a_damaged_texture_is_named_and_left_out(run, scene, tmp_path, extension):
    file = tmp_path / f"texture.{extension}"
    run("rayloom", "render", scene, "-o", file, "--size", "32x32", "--spp", 1)
    whole, chance = file.read_bytes(), random.Random(1)
    scene.write_text(TEXTURED.replace("FILE", file.name))
    assert "texture." not in run("rayloom", "info", scene).stdout
    for end in chance.sample(range(len(whole) - 20), 5):
        file.write_bytes(whole[:end])
        assert f"{file.name}': it is damaged" in run("rayloom", "info", scene).stdout
        file.write_bytes(whole[:end] + chance.randbytes(4) + whole[end + 4 :])
        run("rayloom", "info", scene)


def test_a_byte_order_mark_is_named_as_the_cause(run, scene):
    scene.write_text(scene.read_text(), encoding="utf-8-sig")
    assert "byte-order mark" in run("rayloom", "info", scene, status=1).stderr


@pytest.mark.parametrize("text", ['def "A" (references = @FILE@</Red>) {}', "(subLayers = [@FILE@])"])
def test_it_and_windows_separators_are_named_as_the_cause_in_other_layers(run, scene, tmp_path, text):
    scene.write_text(scene.read_text(), encoding="utf-8-sig")
    for file, cause in ((".\\scene.usda", "only '/' between folders"), ("scene.usda", "byte-order mark")):
        (tmp_path / "root.usda").write_text("#usda 1.0\n" + text.replace("FILE", file))
        assert cause in run("rayloom", "info", "root.usda").stdout


def test_a_message_that_quotes_a_file_has_no_control_codes(run, scene):
    scene.write_text("#usda 1.0\n\x1b[2J")
    assert "?[2J" in run("rayloom", "info", scene, status=1).stderr
