"""Runs the formatters and linters over the whole checkout."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
SOURCE = CHECKOUT / "src/rayloom"
BUILD = CHECKOUT / "build/dev"
CUDA = Path(sys.prefix) / "targets/x86_64-linux"

# These find light each in its own way, and none may include another.
INTEGRATORS = ("render/path", "render/restir", "render/preview")
# The parts of src/rayloom. Each may include only itself and those before it. A file or a folder that is not listed
# counts as the nearest folder above it that is.
LAYERS = [
    *("util", "math", "device", "bvh", "bvh/traverse", "bvh/build", "scene", "shading", "sensor", "film"),
    *("render", "render/raster", *INTEGRATORS, "render/frame_renderer.h", "render/frame_renderer.cpp", "api"),
    *(
        "image",
        "usd",
        "usd/assets",
        "usd/tessellate",
        "usd/reader",
        "usd/hierarchy",
        "usd/session",
        "usd/delegate",
        "usd/stage",
    ),
    *("job", "cli", "python"),
]
# Whatever owns memory or queues work needs one of these.
HOST_STATE = re.compile(r"#include <((?:unordered_)?(?:map|set)|vector|string|memory|functional|mutex|tbb/.*)>")
MOST_FILES = 32
CODE = (".h", ".cpp", ".cu", ".cuh")

Command = Sequence[str | Path]


def sources(*suffixes: str) -> list[Path]:
    folders = ("src", "bench", "tests", "examples")
    return sorted(file for folder in folders for file in (CHECKOUT / folder).rglob("*") if file.suffix in suffixes)


def passes(command: Command) -> bool:
    result = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def layer_of(file: Path) -> str | None:
    """Of a path within src/rayloom. The public headers at its top have none."""
    return next((str(each) for each in (file, *file.parents) if str(each) in LAYERS), None)


def includes_of(file: Path) -> list[Path]:
    return [Path(name) for name in re.findall(r'#include "rayloom/([^"]+)"', (SOURCE / file).read_text())]


@cache
def way_to_host_state(header: Path) -> tuple[str, ...]:
    """A chain of includes, or nothing."""
    if found := HOST_STATE.search((SOURCE / header).read_text()):
        return (str(header), f"<{found[1]}>")
    return next(((str(header), *way) for way in map(way_to_host_state, includes_of(header)) if way), ())


def faults_of(file: Path) -> Iterator[str]:
    own, text = layer_of(file), (SOURCE / file).read_text()
    if own is None:
        if len(file.parts) > 1:
            yield f"{file}: its folder is not among the layers"
        return
    for other in filter(None, map(layer_of, includes_of(file))):
        if LAYERS.index(other) > LAYERS.index(own) or (other != own and {own, other} <= set(INTEGRATORS)):
            yield f"{file}: {own} may not include {other}"
    if "#include <pxr/" in text and file.parts[0] != "usd":
        yield f"{file}: only usd may include OpenUSD"
    if file.suffix == ".h" and "RAYLOOM_HD" in text and (way := way_to_host_state(file)):
        yield f"{file}: a kernel header may not include host state: {' > '.join(way)}"


def keeps_to_layers() -> bool:
    """Also checks that only `usd` sees OpenUSD, that kernels see no host state, and that no folder is crowded."""
    files = [file.relative_to(SOURCE) for file in sources(*CODE) if file.is_relative_to(SOURCE)]
    faults = [fault for file in files for fault in faults_of(file)]
    for folder, count in Counter(file.parent for file in files).items():
        if count > MOST_FILES:
            faults.append(f"{folder} has {count} files, and the limit is {MOST_FILES}")
    print(*faults, sep="\n", end="\n" if faults else "")
    return not faults


def preprocessor_flags(command: str) -> list[str]:
    """Those that clang understands as GCC and nvcc do."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-I", "-D", "-isystem"))]


def unit_of(file: Path) -> str:
    """Subfolders go with their folder."""
    top = CHECKOUT / ("src/rayloom" if file.is_relative_to(CHECKOUT / "src") else "")
    parts = file.parent.relative_to(top).parts
    return "_".join(parts[:1] if top != CHECKOUT else parts) + ".cpp"


def tidy_commands(scratch: Path) -> list[Command]:
    """One for each folder, with its files as one unit: most of clang-tidy's time goes into the headers they share."""
    compiled = json.loads((BUILD / "compile_commands.json").read_text())
    flags = {Path(entry["file"]): preprocessor_flags(entry["command"]) for entry in compiled}
    units: dict[str, list[Path]] = {}
    for file in sources(".cpp", ".cu"):
        if file in flags:
            units.setdefault("kernels.cu" if file.suffix == ".cu" else unit_of(file), []).append(file)
        else:  # An example, which is a program of its own.
            units[file.name], flags[file] = [file], [f"-I{CHECKOUT}/src"]

    toolchain = [f"--target={os.environ['HOST']}", f"--sysroot={os.environ['CONDA_BUILD_SYSROOT']}"]
    toolchain += [f"--gcc-toolchain={sys.prefix}", "-std=c++20", "-march=x86-64-v2", "-Wno-everything"]
    commands: list[Command] = []
    for name, files in sorted(units.items(), key=lambda unit: -len(unit[1])):
        unit = scratch / name
        unit.write_text("".join(f'#include "{file}" // NOLINT\n' for file in files))
        own = list(dict.fromkeys(flag for file in files for flag in flags[file]))
        if unit.suffix == ".cu":
            own += [f"--cuda-path={CUDA}", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-nocudalib"]
            own += ["-Xclang", "-target-sdk-version=12.9"]  # The newest that clang knows.
            # Clang includes this cuRAND header in all CUDA code. Nothing here uses it, so it is not installed.
            (scratch / "curand_mtgp32_kernel.h").touch()
            own.append(f"-I{scratch}")
        commands.append(
            ["clang-tidy", "--quiet", f"--config-file={CHECKOUT}/.clang-tidy", unit, "--", *toolchain, *own]
        )
    return commands


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fix", action="store_true", help="only format, in place")
    code = sources(*CODE)
    if parser.parse_args().fix:
        fixers: list[Command] = [["clang-format", "-i", *code], ["ruff", "format"], ["ruff", "check", "--fix"]]
        return sum(not passes(command) for command in fixers)

    quick: list[Command] = [
        ["clang-format", "--dry-run", "-Werror", *code],
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
    ]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, tidy_commands(Path(scratch)) + quick))
    results.append(keeps_to_layers())
    print(f"lint: {sum(results)} of {len(results)} checks are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
