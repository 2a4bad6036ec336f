import re
from pathlib import Path

import numpy as np
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
EXAMPLES = CHECKOUT / "examples"


def test_the_lidar_finds_the_floor_of_the_demo(run, tmp_path):
    assert "points on /World/Backdrop" in run("python", EXAMPLES / "lidar.py").stdout
    cloud = np.loadtxt(tmp_path / "scan.ply", skiprows=8)
    assert len(cloud) > 10_000 and abs(np.median(cloud[:, 1])) < 0.01


def test_the_probes_follow_the_deforming_mesh(run):
    assert float(re.search(r"more than (\S+)", run("python", EXAMPLES / "deforming_mesh.py").stdout)[1]) < 0.001


def test_the_training_loop_renders_worlds_that_differ(run, tmp_path):
    assert "(8, 128, 128, 4)" in run("python", EXAMPLES / "training_loop.py", "--worlds", 8).stdout
    views = np.frombuffer((tmp_path / "batch.ppm").read_bytes()[-128 * 1024 * 3 :], np.uint8).reshape(128, 8, -1)
    assert len(np.unique(views.mean((0, 2)))) == 8


@pytest.mark.parametrize(
    ("page", "printed"),
    [("python.md", ["[ 5. inf] [ 0 -1]", "(240, 320, 4)", "/World/Backdrop"]), ("preview.md", ["(16, 128, 128, 4)"])],
)
def test_the_snippets_of_the_manual_print_what_they_say(run, tmp_path, page, printed):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    blocks = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.DOTALL)
    program = "".join(block for block in blocks if "print(" in block)
    assert run("python", "-c", program).stdout.splitlines() == printed


def test_programs_build_against_the_installed_library(run, tmp_path):
    prefix = tmp_path / "installed"
    run("cmake", "--install", CHECKOUT / "build/dev", "--prefix", prefix)
    included = {name for file in prefix.rglob("*.h") for name in re.findall(r"#include <(.*)>", file.read_text())}
    assert {name for name in included if "." in name or "/" in name} == {"immintrin.h"}

    run("cmake", "-G", "Ninja", "-S", EXAMPLES / "cpp", "-B", "example", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "example")
    lines = run(tmp_path / "example/queries").stdout.splitlines()
    assert lines[:2] == ["t = 5 and inf", "t = 3 and inf"]
    assert float(lines[2].removeprefix("red = ")) == pytest.approx(0.8, rel=0.02)
    if "cuda" in run("rayloom", "devices").stdout:
        assert run(tmp_path / "example/own_kernel").stdout == "t = 5, crossings = 1, boxes = 1\n"
