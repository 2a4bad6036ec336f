"""Renders generated stages at a usual size and at ten times that, and gives the time and memory of each.

It needs `rayloom` on the path.
"""

import argparse
import json
import math
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path

# Writes any files of its own into a folder, and gives the stage's text and the options to render it with.
Case = Callable[[int, Path], tuple[str, list[str]]]


def square(name: str, x: float, y: float, more: str = "") -> str:
    return f"""def Mesh "{name}" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
int[] faceVertexCounts = [4]
int[] faceVertexIndices = [0, 1, 2, 3]
point3f[] points = [({x}, {y}, 0), ({x + 0.9}, {y}, 0), ({x + 0.9}, {y + 0.9}, 0), ({x}, {y + 0.9}, 0)]
texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex")
{more}
}}
"""


def grid(count: int) -> list[tuple[int, int]]:
    return [divmod(index, math.isqrt(count)) for index in range(count)]


def in_groups(prims: list[str]) -> str:
    return "".join(f'def Xform "G{i}" {{\n{"".join(prims[i : i + 100])}}}\n' for i in range(0, len(prims), 100))


def triangles(count: int, _: Path) -> tuple[str, list[str]]:
    return in_groups([square(f"M{x}_{y}", x, y) for x, y in grid(count // (2 * 4**6))]), ["--refine", "6"]


def mesh(count: int, _: Path) -> tuple[str, list[str]]:
    side = math.isqrt(count // (2 * 4**4))
    firsts = [(side + 1) * x + y for x, y in grid(side**2)]
    return (
        f"""def Mesh "M" {{
int[] faceVertexCounts = {[4] * side**2}
int[] faceVertexIndices = {[first + step for first in firsts for step in (0, side + 1, side + 2, 1)]}
point3f[] points = {[(x, y, (x + y) % 2) for x, y in grid((side + 1) ** 2)]}
}}""",
        ["--refine", "4"],
    )


def prims(count: int, _: Path) -> tuple[str, list[str]]:
    return in_groups([square(f"M{x}_{y}", x, y) for x, y in grid(count)]), []


def instances(count: int, _: Path) -> tuple[str, list[str]]:
    def instancer(path: str, places: list[tuple[int, int, int]], prototype: str) -> str:
        return f"""def PointInstancer "P" {{
rel prototypes = [<{path}/P>]
int[] protoIndices = {[0] * len(places)}
point3f[] positions = {places}
{prototype}}}
"""

    row = instancer("/P/P", [(x, 0, 0) for x in range(1000)], square("P", 0, 0))
    return instancer("/P", [(0, y, 0) for y in range(count // 1000)], row), []


def textures(count: int, folder: Path) -> tuple[str, list[str]]:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    side, noise = 512, random.Random(0)
    rows = b"".join(b"\0" + bytes(noise.choices(range(100, 116), k=3 * side)) for _ in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    picture = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    text = ""
    for x, y in grid(count):
        name = f"M{x}_{y}"
        (folder / f"{name}.png").write_bytes(picture)
        look = f"""rel material:binding = </{name}/Look>
def Material "Look" {{
token outputs:surface.connect = </{name}/Look/Surface.outputs:surface>
def Shader "Surface" {{
uniform token info:id = "UsdPreviewSurface"
color3f inputs:diffuseColor.connect = </{name}/Look/Image.outputs:rgb>
token outputs:surface
}}
def Shader "Image" {{
uniform token info:id = "UsdUVTexture"
asset inputs:file = @./{name}.png@
float3 outputs:rgb
}}
}}"""
        text += square(name, x, y, look)
    return text, []


def lights(count: int, _: Path) -> tuple[str, list[str]]:
    place = 'double3 xformOp:translate = ({}, {}, 1)\nuniform token[] xformOpOrder = ["xformOp:translate"]'
    lamps = [f'def SphereLight "L{x}_{y}" {{\n{place.format(x, y)}\n}}\n' for x, y in grid(count)]
    return square("M", 0, 0) + in_groups(lamps), []


def pixels(extension: str) -> Case:
    def case(count: int, folder: Path) -> tuple[str, list[str]]:
        height = round(math.sqrt(count * 9 / 16))
        options = ["--size", f"{height * 16 // 9}x{height}", "-o", str(folder / f"out.{extension}")]
        return 'def Sphere "Ball" {}', options

    return case


def frames(count: int, _: Path) -> tuple[str, list[str]]:
    moves = """double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 1000: (9, 0, 0)}
uniform token[] xformOpOrder = ["xformOp:translate"]"""
    return "".join(square(f"M{x}_{y}", x, y, moves) for x, y in grid(100)), ["--frames", f"1:{count}"]


CASES: dict[str, tuple[Case, int]] = {
    "triangles": (triangles, 15_000_000),
    "mesh": (mesh, 15_000_000),
    "prims": (prims, 100_000),
    "instances": (instances, 10_000_000),
    "textures": (textures, 2000),
    "lights": (lights, 100_000),
    "png": (pixels("png"), 7680 * 4320),
    "exr": (pixels("exr"), 7680 * 4320),
    "frames": (frames, 1000),
}


def measure(name: str, count: int, device: str, folder: Path) -> None:
    text, options = CASES[name][0](count, folder)
    (folder / "stage.usda").write_text("#usda 1.0\n" + text)
    if "-o" not in options:
        options += ["--size", "640x360", "-o", str(folder / "out####.png")]
    command: list[str | Path] = ["rayloom", "render", folder / "stage.usda", "--spp", "1", "--device", device]
    start = time.perf_counter()
    process = subprocess.Popen([*command, *options, "--stats", folder / "stats.json"], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{name}: the render of {count} failed")
    stats = json.loads((folder / "stats.json").read_text())
    stages = sorted(stats["stages_ms"].items(), key=lambda stage: -stage[1])[:5]
    print(f"{name:<10}{count:>11,}{seconds:>8.2f} s{usage.ru_maxrss / 1024:>8.0f} MiB", end="")
    print(f"{sum(stats['memory_bytes'].values()) / 2**20:>7.0f} MiB of scene   ", end="")
    print(", ".join(f"{stage} {milliseconds:.0f}" for stage, milliseconds in stages), "ms", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    for each in arguments.cases:
        for size in (CASES[each][1] // 10, CASES[each][1]):
            with tempfile.TemporaryDirectory() as scratch:
                measure(each, size, arguments.device, Path(scratch))
