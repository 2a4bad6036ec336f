import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import DOWN, SQUARE, moved

import rayloom

pytest.importorskip("rayloom._usd", reason="built without OpenUSD")
# Over where Red is in frames 1 and 3, and over Green.
PROBES = [(-2, 2, 5), (-2, -2, 5), (2, 0, 5)]


def seen(opened, **options):
    return [opened.path_of(each) if each >= 0 else None for each in opened.intersect(PROBES, DOWN, **options).object]


def test_a_file_opens_at_a_time_and_follows_it(scene, device):
    assert seen(rayloom.open(scene, device=device)) == ["/Red", None, "/Green"]
    opened = rayloom.open(str(scene), time=3, device=device)
    assert seen(opened) == [None, "/Red", "/Green"] and opened.frame_range == (1, 3)
    opened.set_mask(*opened.objects_under("/Red"), 2)
    opened.set_time(1)
    assert seen(opened, mask=2) == ["/Red", None, "/Green"] and seen(opened, mask=1) == [None, None, "/Green"]


def test_a_stages_camera_renders_by_name_by_default_and_by_pose(scene, device):
    opened = rayloom.open(scene, device=device)
    renderer = rayloom.Renderer(opened, (32, 32), samples=4, fov=np.degrees(2 * np.arctan(10 / 25)))
    assert opened.cameras == ["/Front"]
    for camera in (None, "Front", opened.camera_pose("/Front")):
        frame = renderer.render(camera)
        assert opened.path_of(frame.object[7, 7, 0]) == "/Red" and frame.depth[7, 7, 0] == pytest.approx(9)
        assert frame.color[16, 25, 1] > 0.3 > frame.color[16, 25, 0]
    with pytest.raises(rayloom.Error, match="no camera 'Back'"):
        renderer.render("Back")


def test_a_live_stage_is_followed_and_outlasts_its_python_name(scene, device):
    pytest.importorskip("pxr.Usd")
    from pxr import Usd, UsdGeom, UsdUtils

    stage = Usd.Stage.Open(str(scene))
    opened = rayloom.open(stage, device=device)
    assert not UsdUtils.StageCache.Get().Contains(stage)
    stage.RemovePrim("/Green")
    UsdGeom.Cube.Define(stage, "/New").AddTranslateOp().Set((-2, -2, 1))
    UsdGeom.Camera.Define(stage, "/Other")
    del stage
    assert seen(opened) == ["/Red", "/New", None] and opened.cameras == ["/Front", "/Other"]
    assert_allclose(opened.intersect(PROBES, DOWN).t, [4, 3, np.inf])


def test_own_objects_go_beside_the_stages_which_cannot_be_removed(scene, device):
    opened = rayloom.open(scene, device=device)
    own = opened.add_object(opened.add_mesh(*SQUARE), moved(2, 0, 3))
    opened.set_time(3)
    assert seen(opened) == [None, "/Red", ""]
    opened.remove_object(own)
    with pytest.raises(rayloom.ArgumentError, match="part of the USD stage"):
        opened.remove_object(opened.objects_under("/")[0])
    assert seen(opened) == [None, "/Red", "/Green"]


def test_a_file_that_has_changed_is_read_again_though_it_is_still_open(scene):
    first = rayloom.open(scene)
    scene.write_text(scene.read_text().replace("Green", "Blue"))
    assert seen(rayloom.open(scene)) == ["/Red", None, "/Blue"]
    del first


def test_problems_name_the_file_or_the_prim(scene):
    with pytest.raises(rayloom.Error, match=r"missing\.usda.*No such file"):
        rayloom.open(scene.with_name("missing.usda"))
    scene.write_text(scene.read_text() + 'def Teapot "Odd" {}')
    with pytest.warns(rayloom.SceneWarning, match="/Odd"):
        rayloom.open(scene)
