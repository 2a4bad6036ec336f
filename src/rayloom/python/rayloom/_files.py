"""The functions that start from USD, which a build may lack."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import ArgumentError, Error, warn

if TYPE_CHECKING:
    from ._usd import UsdScene


def _require(module: str, needs: str) -> None:
    if importlib.util.find_spec(f"rayloom.{module}") is None:
        raise Error(
            f"this Rayloom was built without {needs}: use its conda package, or build it where that is installed"
        )


def open(
    stage: str | os.PathLike[str] | Any, *, time: float | None = None, device: str = "auto", refine: int | None = None
) -> UsdScene:
    """Loads a USD file, or follows a `pxr.Usd.Stage` with all its later edits.

    `time` is by default the stage's first frame, and `refine` gives levels of subdivision. Whatever is left out or not
    supported comes as a `SceneWarning`.
    """
    _require("_usd", "OpenUSD")
    from . import _usd

    if isinstance(stage, str | os.PathLike):
        scene = _usd.open_file(Path(stage), device, time, refine)
    elif type(stage).__module__ == "pxr.Usd" and type(stage).__name__ == "Stage":
        from pxr import UsdUtils

        cache = UsdUtils.StageCache.Get()
        was_cached = cache.Contains(stage)
        try:
            scene = _usd.open_cached(cache.Insert(stage).ToLongInt(), device, time, refine)
        finally:
            if not was_cached:
                cache.Erase(stage)
    else:
        raise ArgumentError(f"stage must be a path or a pxr.Usd.Stage, not {type(stage).__name__}")
    scene.commit()  # Passes the warnings on.
    return scene


def render(
    scene: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    camera: str | None = None,
    size: tuple[int, int] | None = None,
    frames: float | Sequence[float] | None = None,
    spp: int | None = None,
    time_limit: float | None = None,
    noise: float | None = None,
    bounces: int | None = None,
    mode: str | None = None,
    supersample: int | None = None,
    aov: Sequence[str] = (),
    exposure: float | None = None,
    tone: str | None = None,
    seed: int | None = None,
    device: str | None = None,
    refine: int | None = None,
    strict: bool = False,
    skip_existing: bool = False,
    scheduler: str | Any | None = None,
    workers: int | None = None,
) -> list[Path]:
    """Does what `rayloom render` does with the options of the same names, and returns the files that it wrote.

    `frames` is one frame, (first, last), (first, last, step) or a `range`. `scheduler` is the address of a Dask cluster
    or a `distributed.Client`; `workers` starts that many processes here instead, which take the GPUs in turn.
    """
    _require("_job", "OpenUSD, or without the libraries of its command line")
    from ._cluster import run

    if isinstance(frames, range):
        if not frames:
            return []
        frames = frames[0], frames[-1], frames.step
    options = {
        "output": output and os.fspath(output),
        "camera": camera,
        "size": size and "x".join(map(str, size)),
        "frames": ":".join(map(str, frames)) if isinstance(frames, Sequence) else frames,
        "spp": spp,
        "time-limit": time_limit,
        "noise": noise,
        "bounces": bounces,
        "mode": mode,
        "supersample": supersample,
        "aov": (aov if isinstance(aov, str) else ",".join(aov)) or None,
        "exposure": exposure,
        "tone": tone,
        "seed": seed,
        "device": device,
        "refine": refine,
    }
    words = [f"--{name}={value}" for name, value in options.items() if value is not None]
    words += ["--strict"] * strict + ["--skip-existing"] * skip_existing
    return list(run([*words, "--", os.fspath(scene)], scheduler, workers, warn))
