"""Loads a scene that `rayloom-bench --suite paths` has written into Mitsuba, and times its pictures."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.floating[Any]]
Plugin = dict[str, Any]


@dataclass(frozen=True)
class Tuning:
    """Settings that change Mitsuba's speed and noise, and not its mean."""

    sampler: str = "independent"
    rr_depth: int = 5
    picks_by_power: bool = True


def rgb(value: list[float]) -> Plugin:
    return {"type": "rgb", "value": value}


def bsdf_of(mesh: Plugin) -> Plugin:
    if mesh["surface"] == "glass":
        return {"type": "dielectric", "int_ior": float(mesh["ior"]), "ext_ior": 1.0}
    if mesh["surface"] == "mirror":
        return {"type": "twosided", "side": {"type": "conductor", "specular_reflectance": rgb(mesh["color"])}}
    return {"type": "twosided", "side": {"type": "diffuse", "reflectance": rgb(mesh["color"])}}


def shapes_and_lights(scene: Plugin, folder: Path, tuning: Tuning) -> list[Plugin]:
    glowing = [each for each in scene["meshes"] + scene["rects"] if any(each["emission"])]

    def weight_of(each: Plugin) -> float:
        # Back faces are there only because Rayloom's meshes glow on both sides, and light little that is seen.
        share = 0.05 if each.get("is_back") else 1.0
        return share * (float(each["area"] * sum(each["emission"])) if tuning.picks_by_power else 1.0)

    def emitter_of(each: Plugin) -> Plugin:
        if not any(each["emission"]):
            return {}
        weight = weight_of(each) / sum(map(weight_of, glowing))
        return {"emitter": {"type": "area", "radiance": rgb(each["emission"]), "sampling_weight": weight}}

    plugins: list[Plugin] = []
    for mesh in scene["meshes"]:
        shape = {"type": "ply", "filename": str(folder / mesh["file"]), "face_normals": True, "bsdf": bsdf_of(mesh)}
        plugins.append(shape | emitter_of(mesh))
    for rect in scene["rects"]:
        black = {"type": "diffuse", "reflectance": rgb([0, 0, 0])}
        shape = {"type": "rectangle", "to_world": mi.ScalarTransform4f(rect["to_world"]), "bsdf": black}
        plugins.append(shape | emitter_of(rect))
    if any(scene["dome"]):
        plugins.append({"type": "constant", "radiance": rgb(scene["dome"])})
    return plugins


class MitsubaScene:
    def __init__(self, file: Path, tuning: Tuning) -> None:
        scene = json.loads(file.read_text())
        camera = scene["camera"]
        film = {"type": "hdrfilm", "width": scene["width"], "height": scene["height"], "rfilter": {"type": "box"}}
        description = {
            "type": "scene",
            "integrator": {"type": "path", "max_depth": scene["bounces"] + 1, "rr_depth": tuning.rr_depth},
            "sensor": {
                "type": "perspective",
                "to_world": mi.ScalarTransform4f(camera["to_world"]),
                "fov": camera["fov"],
                "fov_axis": "y",
                "near_clip": camera["near"],
                "far_clip": camera["far"],
                "film": film,
                "sampler": {"type": tuning.sampler},
            },
        }
        parts = {f"part{index}": part for index, part in enumerate(shapes_and_lights(scene, file.parent, tuning))}
        self._scene = mi.load_dict(description | parts)

    def render(self, samples: int, seed: int) -> tuple[Picture, float]:
        """With the milliseconds that its kernels ran, which leaves out tracing and compiling them."""
        dr.kernel_history_clear()
        start = time.perf_counter()
        with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
            picture = np.array(mi.render(self._scene, spp=samples, seed=seed))
        # A scalar variant has no kernels.
        kernels = [kernel["execution_time"] for kernel in dr.kernel_history()]
        return picture, sum(kernels) if kernels else (time.perf_counter() - start) * 1000
