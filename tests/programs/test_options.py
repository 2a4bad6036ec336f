"""An option is the same one on the command line, on a stage and in Python."""

import inspect
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import rayloom
from rayloom import _job

Run = Callable[..., Any]
SMALL = ("--size", "16x16", "--device", "cpu")


def add_settings(scene: Path, attributes: str) -> None:
    scene.write_text(scene.read_text() + f'def RenderSettings "Settings" {{\n{attributes}\n}}')


def test_python_has_a_keyword_for_each_flag(run: Run) -> None:
    def flags(command: str) -> set[str]:
        found = re.findall(r"--([a-z-]+)", run("rayloom", command, "--help").stdout)
        return {flag.replace("-", "_") for flag in found} - {"help"}

    keywords = set(inspect.signature(rayloom.render).parameters)
    assert keywords - {"scene"} == flags("render") - {"stats"}
    assert keywords - {"scheduler", "workers"} == set(_job.keywords())
    assert set(inspect.signature(rayloom.open).parameters) - {"stage", "time"} == flags("info") - {"json", "strict"}


def test_each_front_gives_the_same_file(run: Run, scene: Path, tmp_path: Path) -> None:
    run("rayloom", "render", scene, "-o", "plain.exr", *SMALL)
    flags = ("--spp", 3, "--seed", -7, "--bounces", 1, "--refine", "auto", "--visible-lights")
    run("rayloom", "render", scene, "-o", "flags.exr", *flags, *SMALL)
    options: dict[str, Any] = {"spp": np.int64(3), "seed": -7, "bounces": 1, "refine": "auto", "visible_lights": True}
    rayloom.render(scene, tmp_path / "python.exr", size=(16, 16), device="cpu", **options)
    add_settings(
        scene,
        """int rayloom:samples = 3
        int64 rayloom:seed = -7
        uint rayloom:bounces = 1
        token rayloom:refine = "auto"
        bool rayloom:visibleLights = true""",
    )
    run("rayloom", "render", scene, "-o", "stage.exr", "--strict", *SMALL)
    plain, *others = ((tmp_path / f"{name}.exr").read_bytes() for name in ("plain", "flags", "python", "stage"))
    assert len(set(others)) == 1 and plain not in others


@pytest.mark.parametrize(
    "attribute",
    [
        "int rayloom:samples = 0",
        "float rayloom:samples = 2.5",
        'string rayloom:samples = "many"',
        "float3 rayloom:samples = (1, 2, 3)",
        "float rayloom:timeLimit = nan",
        "int rayloom:refine = 9",
        "int rayloom:mode = 1",
        'token rayloom:fastBuild = "yes"',
    ],
)
def test_a_stages_bad_setting_is_ignored_with_a_warning(run: Run, scene: Path, attribute: str) -> None:
    add_settings(scene, attribute)
    result = run("rayloom", "render", scene, "-o", "out.png", "--stats", "/dev/stdout", *SMALL)
    assert result.stderr.count("warning") == 1 and f"/Settings: {attribute.split()[1]} " in result.stderr
    assert json.loads(result.stdout)["picture"]["spp"] == 128


@pytest.mark.parametrize(
    "option", [{"samples": 0}, {"samples": 1.5}, {"bounces": -1}, {"supersample": 9}, {"mode": "fast"}, {"seed": [1]}]
)
def test_a_renderers_bad_option_is_refused_by_name(option: dict[str, Any]) -> None:
    with pytest.raises(rayloom.ArgumentError, match=f"^{next(iter(option))} is "):
        rayloom.Renderer(rayloom.Scene("cpu"), **option)


def test_an_unknown_keyword_is_a_type_error() -> None:
    misspelt: dict[str, Any] = {"sample": 4}
    with pytest.raises(TypeError, match="'sample'"):
        rayloom.Renderer(rayloom.Scene("cpu"), **misspelt)
