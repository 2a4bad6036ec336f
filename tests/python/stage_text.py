"""Stages written out as text, and what is seen of them from above."""

import warnings

import numpy as np
import pytest

import rayloom

SUN = 'def DistantLight "Sun" {\nfloat inputs:intensity = 3.14159\nbool inputs:normalize = 1\nBODY\n}\n'
CUBE = """int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
int[] faceVertexIndices = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]
"""
CORNERS = np.array([(x, y, z) for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)], float)


def array(rows):
    return str([tuple(row) for row in np.asarray(rows, float).tolist()])


def at(x, y=0, z=0):
    return f'\ndouble3 xformOp:translate = ({x}, {y}, {z})\nuniform token[] xformOpOrder = ["xformOp:translate"]\n'


def prim(kind, name, body="", metadata=""):
    return f'def {kind} "{name}" (\n{metadata}\n) {{\n{body}\n}}\n'


def instance(name, target, body=""):
    return prim("Xform", name, body, f"instanceable = true\nreferences = <{target}>")


def card(name, body="", material=None, schemas=()):
    """A square from -1 to 1 that faces +Z."""
    body += f"\nrel material:binding = <{material}>" if material else ""
    body += """
    int[] faceVertexCounts = [4]
    int[] faceVertexIndices = [0, 1, 2, 3]
    point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    uniform token subdivisionScheme = "none"
    """
    return prim("Mesh", name, body, f"prepend apiSchemas = {['MaterialBindingAPI', *schemas]}")


def material(path, color=(1, 1, 1), inputs=""):
    shader = f'uniform token info:id = "UsdPreviewSurface"\ncolor3f inputs:diffuseColor = {color}\n{inputs}\n'
    body = f"token outputs:surface.connect = <{path}/Surface.outputs:surface>\n"
    body += prim("Shader", "Surface", shader + "float inputs:ior = 1\ntoken outputs:surface")
    return prim("Material", path.rpartition("/")[2], body)


def sun(body=""):
    """White Lambert that faces it is 1."""
    return SUN.replace("BODY", body)


def stage_of(text, metadata=""):
    usd = pytest.importorskip("pxr.Usd", reason="needs OpenUSD's Python modules")
    stage = usd.Stage.CreateInMemory()
    stage.GetRootLayer().ImportFromString(f"#usda 1.0\n(\n{metadata}\n)\n{text}")
    return stage


def load(text, metadata="", **options):
    """Gives the scene and its warnings."""
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        scene = rayloom.open(stage_of(text, metadata), **options)
    return scene, [str(each.message) for each in seen]


def clean(text, metadata="", **options):
    scene, said = load(text, metadata, **options)
    assert not said
    return scene


def seen(scene, x=0, y=0, what="color", samples=16):
    renderer = rayloom.Renderer(scene, (1, 1), outputs=[what], fov=0.01, samples=samples)
    return getattr(renderer.render(rayloom.look_at((x, y, 10), (x, y, 0))), what)[0, 0, :3]
