import json
import math
import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = CHECKOUT / "build/dev"

SMALL = ("--size", "32x32", "--spp", "4")


def is_backdrop(color):
    """The studio light is a light grey near the horizon."""
    return 170 < min(color) == max(color) < 210


def test_render_writes_an_srgb_png_and_says_what_it_chose(run, scene, read_png, tmp_path):
    scene.write_text(scene.read_text() + 'def DomeLight "Sky" {\n float inputs:intensity = 0.5\n}')
    result = run("rayloom", "render", scene, "-o", "out.PNG", *SMALL)
    pixel = read_png(tmp_path / "out.PNG")
    assert pixel(0.5, 0.95) == (188, 188, 188)
    assert pixel(0.22, 0.22)[0] > 120 > 80 > pixel(0.22, 0.22)[1]
    assert f"on {run('rayloom', 'devices').stdout.split()[0]} (" in result.stderr


def test_a_stage_without_camera_or_light_is_framed_and_lit(run, read_png, tmp_path):
    (tmp_path / "far.usda").write_text('#usda 1.0\ndef Sphere "Ball" {\n double radius = 5000\n}')
    result = run("rayloom", "render", "far.usda", "-o", "out.png", *SMALL)
    assert "no camera" in result.stderr and "no light" in result.stderr
    pixel = read_png(tmp_path / "out.png")
    assert is_backdrop(pixel(0.02, 0.02)) and 80 < pixel(0.5, 0.5)[0] < 160


def test_the_same_seed_gives_the_same_file(run, tmp_path):
    for name, seed in zip("abcdef", (1, 1, 1, 1, 1, 2), strict=True):
        outputs = ("-o", f"{name}.exr", "--aov", "object,material,instance")
        run("rayloom", "render", CHECKOUT / "examples/demo.usda", *outputs, "--seed", seed, *SMALL)
    assert len({(tmp_path / f"{name}.exr").read_bytes() for name in "abcde"}) == 1
    assert (tmp_path / "a.exr").read_bytes() != (tmp_path / "f.exr").read_bytes()


def test_frames_are_numbered_and_only_the_top_level_is_updated(run, scene, read_png, tmp_path):
    run("rayloom", "render", scene, "-o", "f_####.png", "--frames", "1:3:2", "--stats", "stats.json", *SMALL)
    assert sorted(file.name for file in tmp_path.glob("*.png")) == ["f_0001.png", "f_0003.png"]
    assert is_backdrop(read_png(tmp_path / "f_0001.png")(0.22, 0.78))
    assert read_png(tmp_path / "f_0003.png")(0.22, 0.78)[1] < 100
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["builds"]["blas_builds"] == 2
    assert {"open", "sync", "materials", "upload", "build", "render", "write"} <= stats["stages_ms"].keys()
    assert 0 < sum(stats["stages_ms"].values()) <= stats["total_ms"]


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(run, scene, tmp_path):
    arguments = ["render", scene, "-o", tmp_path / "out.png", *SMALL]
    assert "%" not in run("rayloom", *arguments).stderr
    ours, theirs = pty.openpty()
    subprocess.run([BUILD / "bin/rayloom", *arguments], stderr=theirs, check=True)
    assert b"100%" in os.read(ours, 65536)


@pytest.mark.parametrize(
    ("flags", "linear"),
    [
        ("", 1),
        ("--exposure -3", 0.5),
        ("--exposure=-2 --tone reinhard", 0.5),
        ("--tone reinhard", 0.8),
        ("--exposure -3 --tone soft", 0.5),
        ("--tone soft", 1 - 0.16 / 3.8),
        ("--tone filmic", 2.4 * 6.054 / (2.4 * 6.422 + 0.14)),
    ],
)
def test_exposure_and_tone_curves_map_a_radiance_of_four(run, scene, read_png, tmp_path, flags, linear):
    scene.write_text(scene.read_text() + 'def DomeLight "Sky" {\n float inputs:intensity = 4\n}')
    run("rayloom", "render", scene, "-o", "out.png", *flags.split(), *SMALL)
    assert read_png(tmp_path / "out.png")(0.5, 0.95) == (round(255 * (1.055 * linear ** (1 / 2.4) - 0.055)),) * 3


def test_a_limit_on_time_or_noise_takes_the_place_of_the_sample_count(run, scene, tmp_path):
    def picture_with(*flags):
        run("rayloom", "render", scene, "-o", "out.exr", "--size", "16x16", "--stats", "stats.json", *flags)
        return json.loads((tmp_path / "stats.json").read_text())["picture"]

    assert picture_with("--time-limit", "0.000001")["spp"] == 1
    assert picture_with("--time-limit", "1000", "--spp", "5")["spp"] == 5
    rough, fine = picture_with("--noise", "0.1"), picture_with("--noise", "0.001")
    assert rough["noise"] <= 0.1 and fine["noise"] <= 0.001 and rough["spp"] < 128 < fine["spp"]
    assert fine["spoiled_samples"] == 0 and fine["rays"] > 16 * 16 * fine["spp"]


def test_ctrl_c_writes_the_picture_so_far_and_no_later_frame(scene, read_png, tmp_path):
    command = [BUILD / "bin/rayloom", "render", scene, "-o", tmp_path / "f#.png", "--size", "32x32"]
    with subprocess.Popen(
        [*command, "--frames", "1:3", "--spp", "1000000000"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline().startswith("Rendering")
        process.send_signal(signal.SIGINT)
        message = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "interrupted" in message and " spp)" in message
    assert [file.name for file in tmp_path.glob("*.png")] == ["f1.png"]
    assert is_backdrop(read_png(tmp_path / "f1.png")(0.5, 0.95))
    resumed = subprocess.run(
        [*command, "--frames", "1", "--spp", "1", "--skip-existing"], capture_output=True, check=True
    )
    assert b"Wrote" in resumed.stderr


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_a_preview_has_the_ids_of_the_path_tracer(run, scene, read_png, tmp_path, projection):
    lens = f'token projection = "{projection}"\n float2 clippingRange = (9.5, 99)\n float focalLength = 100'
    scene.write_text(
        scene.read_text().replace("float focalLength = 25", lens).replace("Aperture = 20", "Aperture = 80")
    )
    common = ("rayloom", "render", scene, "--size", "37x37", "--spp", 1)
    assert "as a preview" in run(*common, "-o", "out.png", "--mode", "preview", "--supersample", 2).stderr
    red, green = (read_png(tmp_path / "out.png")(*place) for place in ((0.27, 0.27), (0.73, 0.5)))
    assert red[0] > 100 + red[1] and green[1] > 100 + green[0]

    def ids(mode):
        run(*common, "-o", "ids.exr", "--mode", mode, "--aov", "face,object")
        run("exrmaketiled", "-z", "none", "-t", 37, 37, "ids.exr", "plain.exr")
        return np.frombuffer((tmp_path / "plain.exr").read_bytes()[-37 * 6 * 37 * 4 :], "<i4").reshape(37, 6, 37)[:, 4:]

    assert set(ids("path")[:, 1].ravel()) == {-1, 0, 1} and (ids("preview") == ids("path")).all()


def test_a_stage_with_an_unknown_mode_is_refused_unless_the_flag_overrides_it(run, scene):
    settings = 'def RenderSettings "Settings" {\n token rayloom:mode = "bidirectional"\n}'
    scene.write_text(scene.read_text().replace("(", '(\nrenderSettingsPrimPath = "/Settings"', 1) + settings)
    message = run("rayloom", "render", scene, "-o", "out.png", *SMALL, status=1).stderr
    assert "bidirectional" in message and "restir" in message
    run("rayloom", "render", scene, "-o", "out.png", "--mode", "restir", *SMALL)


def test_a_misspelt_setting_gets_one_warning_and_fails_strict(run, scene):
    settings = 'def RenderSettings "Settings" {\n int rayloom:sampels = 3\n int rayloom:seed = 3\n}'
    scene.write_text(scene.read_text().replace("(", '(\nrenderSettingsPrimPath = "/Settings"', 1) + settings)
    message = run("rayloom", "render", scene, "-o", "out.png", "--strict", *SMALL, status=1).stderr
    assert message.count("no setting") == 1 and "rayloom:sampels" in message and "/Settings" in message


def test_info_lists_cameras_counts_and_what_is_left_out(run, scene):
    scene.write_text(scene.read_text() + 'def Volume "Fog" {}')
    report = json.loads(run("rayloom", "info", scene, "--json").stdout)
    assert report["cameras"] == ["/Front"] and report["frames"] == [1, 3]
    assert report["counts"]["triangles"] == 24 and report["memory_bytes"]["trees"] > 0
    assert len(report["warnings"]) == 1 and report["warnings"][0].startswith("/Fog")
    assert report["warnings"][0] in run("rayloom", "info", scene).stdout


def test_strict_turns_a_warning_into_a_failure(run, scene, tmp_path):
    scene.write_text(scene.read_text() + 'def Volume "Fog" {}')
    assert "/Fog" in run("rayloom", "render", scene, "-o", "out.png", "--strict", *SMALL, status=1).stderr
    assert not (tmp_path / "out.png").exists()
    assert run("rayloom", "render", scene, "-o", "out.png", *SMALL).stderr.count("/Fog") == 1


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("nowhere.usda -o out.png", 1, ["nowhere.usda", "No such file"]),
        ("garbage.usda -o out.png", 1, ["garbage.usda", "cannot read"]),
        ("garbage.usdc -o out.png", 1, ["garbage.usdc", "cannot read"]),
        ("scene.usda -o out.png --camera /Side", 1, ["/Side", "/Front"]),
        ("scene.usda -o out.png --camera /Red", 1, ["no camera '/Red'"]),
        ("scene.usda -o nowhere/out.png", 1, ["nowhere/out.png", "No such file"]),
        ("scene.usda -o out.png --stats nowhere/stats.json", 1, ["nowhere/stats.json"]),
        ("scene.usda -o out.png --device cuda:99", 1, ["cuda:99", "not available"]),
        ("scene.usda", 2, ["-o"]),
        ("scene.usda -o out.gif", 2, ["out.gif", ".exr"]),
        ("scene.usda -o out.png --aov depth", 2, [".exr"]),
        ("scene.usda -o out.png --frames 1:3", 2, ["####"]),
        ("scene.usda -o out.png --frames 3:1", 2, ["--frames"]),
        ("scene.usda -o out.png --size 99999x99999", 2, ["--size", "32768"]),
        ("scene.usda -o out.png --spp 0", 2, ["--spp"]),
        ("scene.usda -o out.png --mode fast", 2, ["fast", "restir"]),
        ("scene.usda -o out.png --noise nan", 2, ["--noise", "nan"]),
        ("scene.usda -o out.png --time-limit 0", 2, ["--time-limit"]),
        ("scene.usda -o out.png --tone sepia", 2, ["sepia", "filmic"]),
        ("scene.usda -o out.exr --exposure 1", 2, ["--exposure", ".png"]),
        ("scene.usda -o out.png --device metal", 2, ["metal"]),
    ],
)
def test_a_bad_request_gets_one_message_before_any_rendering(run, scene, tmp_path, arguments, status, words):
    for name in ("garbage.usda", "garbage.usdc", "out.png"):
        (tmp_path / name).write_text("left alone")
    before = set(tmp_path.iterdir())
    message = run("rayloom", "render", *arguments.split(), status=status).stderr
    assert message.startswith("rayloom: error: ") and message.count("\n") == 1
    assert all(word in message for word in words), message
    assert set(tmp_path.iterdir()) == before and (tmp_path / "out.png").read_text() == "left alone"


def test_a_write_that_fails_midway_leaves_the_old_file(run, scene, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    (tmp_path / "out.exr").write_text("the old picture")
    result = run("rayloom", "render", scene, "-o", "out.exr", *SMALL, status=1, preexec_fn=limit_file_size)
    assert "cannot write 'out.exr'" in result.stderr
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.exr", "scene.usda"]
    assert (tmp_path / "out.exr").read_text() == "the old picture"


def test_odd_names_and_line_ends_give_the_same_picture(run, scene, tmp_path):
    odd = tmp_path / "scène {0} 100%s $x.USDA"
    odd.write_bytes(scene.read_bytes().replace(b"\n", b"\r\n"))
    run("rayloom", "render", scene, "-o", "plain.png", *SMALL)
    run("rayloom", "render", odd, "-o", "ödd {1} %n.png", *SMALL)
    assert (tmp_path / "plain.png").read_bytes() == (tmp_path / "ödd {1} %n.png").read_bytes()


def test_the_benchmark_reports_both_engines_on_every_workload(run, scene, tmp_path):
    run("rayloom-bench", scene, "cloth:200", "--device", "cpu", "--json", "figures.json")
    rows = json.loads((tmp_path / "figures.json").read_text())
    assert all(row.keys() == {"scene", "workload", "engine", "value", "unit"} and row["value"] > 0 for row in rows)
    measured = {(row["workload"], row["engine"], row["unit"]) for row in rows if row["scene"] == "scene"}
    for engine in ("rayloom", "embree"):
        assert {(name, engine, "Mrays/s") for name in ("primary", "bounce1", "bounce2", "occlusion")} <= measured
        assert {(name, engine, "ms") for name in ("build", "build-fast", "refit")} <= measured


def test_the_benchmark_compares_ways_of_lighting_and_exports_for_mitsuba(run, scene, tmp_path):
    small = ("--device", "cpu", "--height", "36", "--reference-spp", "16", "--json", "figures.json")
    run("rayloom-bench", "street:300", "neon:2000", "--suite", "lights", *small)
    rows = json.loads((tmp_path / "figures.json").read_text())
    errors = {(row["scene"], row["engine"]): row["value"] for row in rows if row["workload"] == "error"}
    assert len(errors) == 10 and all(0 < error < math.inf for error in errors.values())

    run("rayloom-bench", scene, "--suite", "paths", "--folder", "shared", *small)
    exported = json.loads((tmp_path / "shared/scene.json").read_text())
    assert exported["dome"] == [1, 1, 1] and exported["camera"]["fov"] == pytest.approx(43.6, abs=0.01)
    assert b"element face 24" in (tmp_path / "shared" / exported["meshes"][0]["file"]).read_bytes()


def test_a_texture_inside_a_usdz_package_is_read(run, scene, tmp_path):
    from pxr import UsdUtils

    run("rayloom", "render", scene, "-o", "sky.png", *SMALL)
    scene.write_text(scene.read_text() + 'def DomeLight "Sky" {\n asset inputs:texture:file = @./sky.png@\n}')
    run("rayloom", "render", scene, "-o", "loose.png", *SMALL)
    assert UsdUtils.CreateNewUsdzPackage(str(scene), str(tmp_path / "packed.usdz"))
    (tmp_path / "sky.png").unlink()
    run("rayloom", "render", "packed.usdz", "-o", "packed.png", "--strict", *SMALL)
    assert (tmp_path / "packed.png").read_bytes() == (tmp_path / "loose.png").read_bytes()
