"""Packs the programs and all that they load into one relocatable archive, for machines with no network."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

COMPRESSOR = "xz --threads=0 -1"
ENVIRONMENT = Path(sys.prefix)
CHECKOUT = Path(__file__).resolve().parent.parent


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(binary: Path) -> set[Path]:
    """What the loader takes from the environment. The C library comes from the machine."""
    found = (Path(os.path.normpath(path)) for path in re.findall(r"=> (.+) \(0x", output_of("ldd", binary)))
    return {path for path in found if path.is_relative_to(ENVIRONMENT)}


def copy_from_environment(path: Path, root: Path) -> None:
    target = root / path.relative_to(ENVIRONMENT)
    target.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        shutil.copytree(path, target, dirs_exist_ok=True)
    else:
        shutil.copy(path, target)


def add_usd_plugins(root: Path) -> set[Path]:
    """Copies the descriptions of the plugins that work without OpenGL, and returns their libraries."""
    libraries: set[Path] = set()
    for folder in (ENVIRONMENT / "lib/usd", ENVIRONMENT / "plugin/usd"):
        copy_from_environment(folder / "plugInfo.json", root)
        for info in sorted(folder.glob("*/resources/plugInfo.json")):
            plugin = info.parent.parent
            description = json.loads(re.sub(r"(?m)^\s*#.*$", "", info.read_text()))["Plugins"][0]
            library = Path(os.path.normpath(plugin / description["LibraryPath"]))
            needed = libraries_of(library) | {library}
            unused = re.search(r"Validat|^(esf|exec)", plugin.name)
            if not unused and not any(path.name.startswith(("libGL", "libOpenGL")) for path in needed):
                copy_from_environment(plugin, root)
                libraries |= needed
    return libraries


def make_relocatable(root: Path) -> None:
    for file in root.rglob("*"):
        if file.is_file() and file.read_bytes().startswith(b"\x7fELF"):
            output_of(os.environ["STRIP"], "--strip-unneeded", file)
            libraries = os.path.relpath(root / "lib", file.parent)
            output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{libraries}", file)


def bundle(build: Path, archive: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "rayloom"
        for component in ("programs", "checks"):
            output_of("cmake", "--install", build, "--prefix", root, "--component", component)
        shutil.copy(CHECKOUT / "LICENSE", root)
        shutil.copytree(CHECKOUT / "examples", root / "examples")

        libraries = add_usd_plugins(root) | {ENVIRONMENT / "lib/libvulkan.so.1"}
        for program in (root / "bin").iterdir():
            libraries |= libraries_of(build / "bin" / program.name)
        for library in libraries:
            copy_from_environment(library, root)
        make_relocatable(root)

        packed = Path(scratch) / archive.name
        output_of("tar", "-c", "--sort=name", "-I", COMPRESSOR, "-f", packed, "-C", scratch, root.name)
        size = packed.stat().st_size
        archive.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(packed, archive)
    print(f"Wrote {archive} ({size / 2**20:.1f} MiB)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder of the dev preset")
    parser.add_argument("archive", type=Path, help="the .tar.xz file to write")
    arguments = parser.parse_args()
    bundle(arguments.build, arguments.archive)
