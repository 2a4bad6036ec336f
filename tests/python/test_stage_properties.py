"""Random stages against OpenUSD's own answers. `RAYLOOM_CASES=2000` makes a long run."""

import os
from typing import NamedTuple

import numpy as np
import pytest

import rayloom

pytest.importorskip("pxr", reason="needs OpenUSD's Python modules")
from pxr import Gf, Usd, UsdGeom, UsdShade
from random_stages import FACES, RandomStage

pytestmark = pytest.mark.filterwarnings("ignore::rayloom.SceneWarning")
REACH = 2e-3
DEFINED = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier)


class Face(NamedTuple):
    path: str
    color: tuple
    point: np.ndarray
    normal: np.ndarray


def bound_color(prim):
    # Each purpose falls back on the all-purpose binding by itself.
    for purpose in ("full", "preview"):
        material, binding = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(purpose)
        if material:
            return tuple(material.ComputeSurfaceSource()[0].GetInput("diffuseColor").Get())
        if binding:
            break
    return (0.18, 0.18, 0.18)


def faces_of(mesh, matrix, time):
    points = np.array([matrix.Transform(Gf.Vec3d(point)) for point in mesh.ComputePointsAtTime(time, time)])
    subsets = UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets()
    for face, corners in enumerate(FACES):
        owner = next((subset for subset in subsets if face in subset.GetIndicesAttr().Get(time)), mesh)
        a, b, _, d = points[list(corners)]
        normal = np.cross(b - a, d - a)
        point = a + 0.3 * (b - a) + 0.6 * (d - a)
        yield Face(str(mesh.GetPath()), bound_color(owner.GetPrim()), point, normal / np.linalg.norm(normal))


def expected_faces(stage, time):
    cache = UsdGeom.XformCache(time)

    def visit(prim, to_world, purpose):
        """`to_world` gives the matrices of a prim at or below this one."""
        if imageable := UsdGeom.Imageable(prim):
            if imageable.GetVisibilityAttr().Get(time) == "invisible":
                return
            purpose = imageable.GetPurposeAttr().Get() if imageable.GetPurposeAttr().HasAuthoredValue() else purpose
        if (mesh := UsdGeom.Mesh(prim)) and purpose in ("default", "render"):
            for matrix in to_world(prim):
                yield from faces_of(mesh, matrix, time)
        if not (instancer := UsdGeom.PointInstancer(prim)):
            for child in prim.GetFilteredChildren(DEFINED):
                yield from visit(child, to_world, purpose)
            return
        own = instancer.ComputeInstanceTransformsAtTime(time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask)
        shown = instancer.ComputeMaskAtTime(time) or [True] * len(own)
        chosen = instancer.GetProtoIndicesAttr().Get(time)
        for index, target in enumerate(instancer.GetPrototypesRel().GetForwardedTargets()):
            if not (root := stage.GetPrimAtPath(target)) or not root.IsActive():
                continue
            places = [
                own[i] * outer for outer in to_world(prim) for i in range(len(own)) if shown[i] and chosen[i] == index
            ]

            def in_instances(below, root=root, places=places):
                return [cache.ComputeRelativeTransform(below, root.GetParent())[0] * place for place in places]

            yield from visit(root, in_instances, purpose)

    return list(visit(stage.GetPrimAtPath("/World"), lambda prim: [cache.GetLocalToWorldTransform(prim)], "default"))


def check(scene, stage, time):
    """Gives the distances of the hits."""
    faces = expected_faces(stage, Usd.TimeCode(time))
    drawn = sorted(scene.path_of(each) for each in scene.objects_under("/"))
    assert drawn == sorted(face.path for face in faces[:: len(FACES)])
    if not faces:
        return []
    points, normals = np.array([face.point for face in faces]), np.array([face.normal for face in faces])
    origins = points + REACH * normals
    hits = scene.intersect(origins, -normals, t_max=2 * REACH)
    renderer = rayloom.Renderer(scene, (1, 1), outputs=["albedo"], fov=0.01, far=2 * REACH)
    colors = renderer.render(rayloom.look_at(origins, points)).albedo[:, 0, 0]
    for face, hit, t, color in zip(faces, hits.object, hits.t, colors, strict=True):
        assert hit >= 0, face
        # Resets put instances on top of each other, and faces cross.
        near = np.abs(((face.point - points) * normals).sum(-1)) < 2 * REACH
        near &= np.linalg.norm(face.point - points, axis=-1) < 5
        there = [faces[i] for i in np.flatnonzero(near)]
        assert any(each.path == scene.path_of(hit) and np.allclose(each.color, color, atol=1e-6) for each in there), (
            face
        )
        assert len(there) > 1 or abs(t - REACH) < 2e-4, face
    return hits.t.tolist()


@pytest.mark.parametrize("seed", range(int(os.environ.get("RAYLOOM_CASES", "40"))))
def test_hits_have_the_paths_materials_and_positions_that_usd_gives_at_each_time_and_after_each_edit(seed):
    random = RandomStage(seed)
    stage = random.stage
    sequence = rayloom.open(stage, time=1)
    for time in (1, 1.5, 3.25, 4):
        sequence.set_time(time)
        alone = rayloom.open(stage, time=time)
        assert check(sequence, stage, time) == pytest.approx(check(alone, stage, time), abs=1e-4)
    for _ in range(4):
        random.edit()
        check(sequence, stage, 4)
