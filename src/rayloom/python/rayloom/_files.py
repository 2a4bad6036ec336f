"""The functions that start from USD, which a build may lack."""

from __future__ import annotations

import contextlib
import importlib.util
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._errors import ArgumentError, Error, warn, warn_of_fallback
from ._loading import ctrl_c_deferred, interruptibly

if TYPE_CHECKING:
    from ._usd import UsdScene


def _require(module: str, needs: str) -> None:
    if importlib.util.find_spec(f"rayloom.{module}") is None:
        raise Error(
            f"this Rayloom was built without {needs}: use its conda package, or build it where that is installed"
        )
    with ctrl_c_deferred():
        importlib.import_module(f"rayloom.{module}")


def _without(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    """A signature here gives only types. Defaults and checks are those of the options' declarations in C++."""
    return {name: value for name, value in arguments.items() if name not in names}


@contextlib.contextmanager
def _in_shared_cache(stage: Any) -> Iterator[int]:
    """Gives the id by which C++ finds the stage."""
    from pxr import Usd, UsdUtils

    # Inserting a stage takes it from its Python object, so that it would go with the scene. Opening it from a cache
    # that has no other gives it back.
    alone, shared = Usd.StageCache(), UsdUtils.StageCache.Get()
    alone.Insert(stage)
    was_cached = shared.Contains(stage)
    try:
        yield shared.Insert(stage).ToLongInt()
    finally:
        if not was_cached:
            shared.Erase(stage)
        with Usd.StageCacheContext(Usd.BlockStageCaches), Usd.StageCacheContext(alone):
            Usd.Stage.Open(stage.GetRootLayer(), stage.GetSessionLayer(), stage.GetPathResolverContext())


def open(
    stage: str | os.PathLike[str] | Any,
    *,
    time: float | None = None,
    device: str = "auto",
    refine: int | Literal["auto"] | None = None,
    visible_lights: bool | None = None,
) -> UsdScene:
    """Loads a USD file, or follows a `pxr.Usd.Stage` with all its later edits.

    `time` is by default the stage's first frame. The other options are those of `rayloom info`, and one that is None
    comes from the stage's render settings. Whatever is left out or not supported comes as a `SceneWarning`.
    """
    options = _without(locals(), "stage", "time")
    _require("_usd", "OpenUSD")
    from . import _usd

    if isinstance(stage, str | os.PathLike):
        scene = interruptibly(lambda: _usd.open_file(Path(stage), time, options))
    elif type(stage).__module__ == "pxr.Usd" and type(stage).__name__ == "Stage":
        with _in_shared_cache(stage) as cache_id:
            scene = _usd.open_cached(cache_id, time, options)
    else:
        raise ArgumentError(f"stage must be a path or a pxr.Usd.Stage, not {type(stage).__name__}")
    warn_of_fallback(_usd.fallback_warning(scene, device or ""))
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
    refine: int | Literal["auto"] | None = None,
    visible_lights: bool | None = None,
    strict: bool = False,
    skip_existing: bool = False,
    scheduler: str | Any | None = None,
    workers: int | None = None,
) -> list[Path]:
    """Does what `rayloom render` does with the options of the same names, and returns the files that it wrote.

    `frames` is one frame, (first, last), (first, last, step) or a `range`. `scheduler` is the address of a Dask cluster
    or a `distributed.Client`; `workers` starts that many processes here instead, which take the GPUs in turn.
    """
    arguments = _without(locals(), "scheduler", "workers")
    _require("_job", "OpenUSD, or without the libraries of its command line")
    from ._cluster import run

    if isinstance(frames, range):
        if not frames:
            return []
        arguments["frames"] = frames[0], frames[-1], frames.step
    arguments["aov"] = [name for names in ([aov] if isinstance(aov, str) else aov) for name in names.split(",") if name]
    return list(run(arguments, scheduler, workers, warn, warn_of_fallback))
