"""No output replaces an input, a log or another output, and a scene cannot write where it likes."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import rayloom

Run = Callable[..., Any]
TINY = ("--size", "8x8", "--spp", 1, "--device", "cpu")
PRECIOUS = "#usda 1.0\n# precious"


def append(scene: Path, text: str) -> None:
    scene.write_text(scene.read_text() + text)


def name_product(scene: Path, value: str) -> None:
    append(scene, 'def RenderSettings "Settings" {\n rel products = </Product>\n}\n')
    append(scene, f'def RenderProduct "Product" {{\n token productName{value}\n}}\n')


def precious(file: Path) -> Path:
    file.parent.mkdir(exist_ok=True)
    file.write_text(PRECIOUS)
    return file


@pytest.mark.parametrize(
    ("prim", "name"),
    [
        ("{\n asset file = @./maps/a.png@\n}", "maps/a.png"),
        ("{\n asset file = @maps/a.png@\n}", "maps/../maps/a.png"),
        ("{\n asset[] files = [@b.png@, @maps/a.png@]\n}", "maps/a.png"),
        ("{\n asset file.timeSamples = {1: @b.png@, 9: @maps/a.png@}\n}", "maps/a.png"),
        ("{\n asset file = @maps/a.<UDIM>.png@\n}", "maps/a.1012.png"),
        ("{\n asset file = @.\\Maps\\A.PNG@\n}", "maps/a.png"),
        ('{\n asset file = @`"maps/${NAME}.png"`@\n}', "maps/a.png"),
        ('{\n variantSet "look" = {\n "other" {\n asset file = @maps/a.png@\n}\n}\n}', "maps/a.png"),
        ("(references = @part.usda@</Part>) {}", "part.usda"),
        ('{\n variantSet "look" = {\n "other" (payload = @part.usda@) {}\n}\n}', "part.usda"),
        ("(clips = {dictionary default = {asset[] assetPaths = [@clip.usda@]}}) {}", "clip.usda"),
        ('(clips = {dictionary default = {string templateAssetPath = "./clip.##.usda"}}) {}', "clip.07.usda"),
    ],
)
def test_a_file_that_the_stage_names_is_spared(run: Run, scene: Path, tmp_path: Path, prim: str, name: str) -> None:
    scene.write_text(scene.read_text().replace("(", '(\nexpressionVariables = {string NAME = "a"}', 1))
    append(scene, f'def "User" {prim}')
    kept = precious(tmp_path / os.path.normpath(name))
    outputs = ("-o", name) if name.endswith(".png") else ("-o", "out.png", "--stats", name)
    assert "which the scene uses" in run("rayloom", "render", scene, *outputs, *TINY, status=2).stderr
    assert kept.read_text() == PRECIOUS

    neighbour = precious(kept.with_name("x" + kept.name))
    run("rayloom", "render", scene, "-o", "out.png", "--stats", neighbour, *TINY)
    assert neighbour.read_text() != PRECIOUS


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_known_by_any_name_in_every_front(
    run: Run, scene: Path, tmp_path: Path, link: Callable[[Path, Path], None]
) -> None:
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/sky.usda").write_text(
        '#usda 1.0\ndef DomeLight "Sky" {\n asset inputs:texture:file = @a.png@\n}'
    )
    append(scene, 'def "Sky" (references = @parts/sky.usda@</Sky>) {}')
    texture = precious(tmp_path / "parts/a.png")
    link(texture, tmp_path / "f2.png")
    for more in ((), ("--workers", 2)):
        run("rayloom", "render", scene, "-o", "f#.png", "--frames", "1:2", *TINY, *more, status=2)
    with pytest.raises(rayloom.ArgumentError, match="which the scene uses"):
        rayloom.render(scene, tmp_path / "f#.png", frames=(1, 2))
    assert texture.read_text() == PRECIOUS and not (tmp_path / "f1.png").exists()


def test_two_outputs_cannot_be_one_file(run: Run, scene: Path, tmp_path: Path) -> None:
    (tmp_path / "here").symlink_to(".")
    (tmp_path / "f2.png").symlink_to("f1.png")
    for flags in ("-o a.png --stats here/a.png", "-o f#.png --frames 1:2", "-o g#.png --frames 1:3 --stats g3.png"):
        assert "would both go to" in run("rayloom", "render", scene, *flags.split(), *TINY, status=2).stderr
    assert {file.name for file in tmp_path.iterdir()} == {"scene.usda", "here", "f2.png"}


@pytest.mark.parametrize("flags", ["/dev/stdout >>", "/dev/fd/3 3>>", "job.log >>", "/dev/stdout 1<>"])
def test_statistics_go_behind_a_log(run: Run, tmp_path: Path, scene: Path, flags: str) -> None:
    log = precious(tmp_path / "job.log")
    run("sh", "-c", f"rayloom render {scene} -o a.png --size 8x8 --spp 3 --stats {flags} job.log")
    assert log.read_text().startswith(PRECIOUS)
    assert json.loads(log.read_text().removeprefix(PRECIOUS))["picture"]["spp"] == 3


def test_a_picture_does_not_go_into_a_log(run: Run, scene: Path, tmp_path: Path) -> None:
    log = precious(tmp_path / "job.log")
    (tmp_path / "a.png").symlink_to("/dev/stdout")
    run("sh", "-c", f"rayloom render {scene} -o a.png --size 8x8 >> job.log", status=2)
    assert log.read_text() == PRECIOUS
    run("sh", "-c", f"rayloom render {scene} -o a.png --size 8x8 > picture")
    assert (tmp_path / "picture").read_bytes().startswith(b"\x89PNG")


def test_each_frame_goes_to_the_name_that_the_product_has_then(run: Run, scene: Path, tmp_path: Path) -> None:
    name_product(scene, '.timeSamples = {1: "first.png", 2: "second.exr"}')
    run("rayloom", "render", scene, "--frames", "1:2", *TINY)
    for frame, name in ((1, "first.png"), (2, "second.exr")):
        run("rayloom", "render", scene, "--frames", frame, "-o", f"alone.{name}", *TINY)
        assert (tmp_path / name).read_bytes() == (tmp_path / f"alone.{name}").read_bytes()
    assert "frame 2 and frame 3" in run("rayloom", "render", scene, "--frames", "1:3", *TINY, status=2).stderr


@pytest.mark.parametrize(
    ("name", "is_allowed"),
    [
        ("a.png", True),
        ("../download/a.png", True),
        ("../album/a.png", False),
        ("../work2/a.png", False),
        ("{root}/album/a.png", False),
        ("folder_link/a.png", False),
        ("folder_link/../a.png", False),
        ("file_link.png", False),
    ],
)
def test_a_name_from_the_scene_stays_below_two_folders(
    scene: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, name: str, is_allowed: bool
) -> None:
    for folder in ("work", "work2", "download", "album"):
        (tmp_path / folder).mkdir()
    (tmp_path / "work/folder_link").symlink_to("../album")
    (tmp_path / "work/file_link.png").symlink_to("../album/a.png")
    name_product(scene, f' = "{name.format(root=tmp_path)}"')
    scene = scene.rename(tmp_path / "download/scene.usda")
    monkeypatch.chdir(tmp_path / "work")
    if is_allowed:
        assert rayloom.render(scene, size=(8, 8), spp=1) == [Path(name)] and Path(name).exists()
    else:
        with pytest.raises(rayloom.Error, match="leads outside"):
            rayloom.render(scene, size=(8, 8), spp=1)
        assert not list(tmp_path.rglob("a.png"))


@pytest.mark.parametrize("control", ["\\x1b]0;title\\x07", "\\xc2\\x9b2J", "\\x9b2J", "\\x7f", "\\xe2\\x80\\xae"])
def test_control_characters_in_a_scene_reach_no_message(run: Run, scene: Path, tmp_path: Path, control: str) -> None:
    text = f"é{control}end"
    name_product(scene, f' = "{text}.png"')
    append(scene, f'def Camera "Odd" {{\n token projection = "{text}"\n}}\n')
    append(scene, f'def Mesh "Mesh" {{\n token orientation = "{text}"\n}}\n')
    scene.write_text(scene.read_text().replace(" rel products", f' string rayloom:seed = "{text}"\n rel products'))
    commands = ("render {} --size 8x8", "render {} -o a.png --size 8x8 --camera Odd", "info {}", "info {} --json")
    for command in commands:
        run("sh", "-c", f"rayloom {command.format(scene)} > said 2>&1; true")
        said = (tmp_path / "said").read_bytes().decode()
        assert "end" in said and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", said)
    with pytest.raises(rayloom.Error, match=r"'é\?[\x20-\x7e]*end\.png', which has control characters"):
        rayloom.render(scene)
