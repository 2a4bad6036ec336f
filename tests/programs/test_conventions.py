"""The demo in other units, with another axis up, and far from the origin."""

from pathlib import Path

import numpy as np
import pytest

DEMO = (Path(__file__).resolve().parents[2] / "examples/demo.usda").read_text()
WORLD = 'def Xform "World"\n{'


def under(operation):
    return DEMO.replace(WORLD, f'{WORLD}\n{operation}\nuniform token[] xformOpOrder = ["{operation.split()[1]}"]')


FORMS = {
    "z up": under("double xformOp:rotateX = 90").replace('upAxis = "Y"', 'upAxis = "Z"'),
    "centimetres": under("double3 xformOp:scale = (100, 100, 100)").replace("upAxis", "metersPerUnit = 0.01\nupAxis"),
    "100 km away": under("double3 xformOp:translate = (100000.1, 300.2, -100000.3)"),
    "100 km of centimetres away": under("double3 xformOp:translate = (1e7, 1e7, 1e7)"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_picture_is_the_same(run, read_png, tmp_path, form):
    def render(name, text):
        (tmp_path / f"{name}.usda").write_text(text)
        run("rayloom", "render", f"{name}.usda", "-o", f"{name}.png", "--size", "64x36", "--spp", 256, "--refine", 1)
        pixel = read_png(tmp_path / f"{name}.png")
        return np.array([[pixel((x + 0.5) / 64, (y + 0.5) / 36) for x in range(64)] for y in range(36)])

    difference = render("other", FORMS[form]) - render("plain", DEMO)
    blocks = difference.reshape(6, 6, 8, 8, 3).mean((1, 3))
    assert np.abs(blocks).max() < 3 and abs(difference.mean()) < 0.2
