"""Runs the formatters and linters over the whole checkout."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
BUILD = CHECKOUT / "build/dev"
CUDA = Path(sys.prefix) / "targets/x86_64-linux"

# The folders of src/rayloom. Each may include only itself and those before it. One that is not listed counts as the
# nearest folder above it that is.
LAYERS = [
    *("util", "math", "device", "bvh", "scene", "shading", "sensor", "film", "render", "api"),
    *("image", "usd", "usd/assets", "usd/tessellate", "usd/reader", "usd/delegate", "usd/stage"),
    *("job", "cli", "python"),
]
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


def rank_of(folder: Path) -> int:
    return next(LAYERS.index(str(each)) for each in (folder, *folder.parents) if str(each) in LAYERS)


def keeps_to_layers() -> bool:
    """Also checks that only `usd` sees OpenUSD, and that no folder is crowded."""
    faults = []
    root = CHECKOUT / "src/rayloom"
    for folder in sorted({file.parent for file in root.glob("*/**/*.[hc]*") if file.suffix in CODE}):
        own = folder.relative_to(root)
        files = [file for file in folder.iterdir() if file.suffix in CODE]
        if len(files) > MOST_FILES:
            faults.append(f"{own} has {len(files)} files, and the limit is {MOST_FILES}")
        for file in files:
            text = file.read_text()
            for other in re.findall(r'#include "rayloom/([\w/]+)/', text):
                if rank_of(Path(other)) > rank_of(own):
                    faults.append(f"{file.relative_to(CHECKOUT)}: {own} may not include {other}")
            if "#include <pxr/" in text and own.parts[0] != "usd":
                faults.append(f"{file.relative_to(CHECKOUT)}: only usd may include OpenUSD")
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
