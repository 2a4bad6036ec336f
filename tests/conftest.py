import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]
BUILD = CHECKOUT / "build/dev"

SCENE = """#usda 1.0
(
    startTimeCode = 1
    endTimeCode = 3
)
def Camera "Front" {
    float focalLength = 25
    float horizontalAperture = 20
    float verticalAperture = 20
    double3 xformOp:translate = (0, 0, 10)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def Cube "Red" {
    color3f[] primvars:displayColor = [(0.8, 0, 0)]
    double3 xformOp:translate.timeSamples = {1: (-2, 2, 0), 3: (-2, -2, 0)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
def Cube "Green" {
    color3f[] primvars:displayColor = [(0, 0.8, 0)]
    double3 xformOp:translate = (2, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
"""


@pytest.fixture
def scene(tmp_path):
    """Two cubes and a camera, with no light."""
    file = tmp_path / "scene.usda"
    file.write_text(SCENE)
    return file


@pytest.fixture
def run(tmp_path):
    """Runs a program in the test's folder, with the built programs and plugin to hand."""
    environment = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    environment["PATH"] = f"{BUILD / 'bin'}:{environment['PATH']}"
    environment["PXR_PLUGINPATH_NAME"] = f"{BUILD}/plugin/usd/hdRayloom/resources/"
    environment["PYTHONPATH"] = f"{BUILD}/lib/python"
    environment["HOME"] = str(tmp_path)

    def run_program(*command, status=0, **options):
        words = [str(word) for word in command]
        result = subprocess.run(
            words, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300, **options
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run_program


@pytest.fixture
def read_png():
    """Gives a function from (x, y), each from 0 to 1 and with y down, to 8-bit RGB."""
    from PySide6.QtGui import QImage

    def read(file):
        image = QImage(str(file))
        assert not image.isNull()
        return lambda x, y: image.pixelColor(int(x * image.width()), int(y * image.height())).getRgb()[:3]

    return read
