"""Ray queries and pictures of scenes made from arrays or OpenUSD, on a GPU or a CPU."""

from ._errors import ArgumentError, Error, OutOfMemoryError, SceneWarning
from ._files import open, render
from ._loading import ctrl_c_deferred as _ctrl_c_deferred
from ._poses import look_at

with _ctrl_c_deferred():
    from ._core import Frame, Hits, Renderer, Scene, devices
    from ._core import version as __version__

__all__ = [
    "ArgumentError",
    "Error",
    "Frame",
    "Hits",
    "OutOfMemoryError",
    "Renderer",
    "Scene",
    "SceneWarning",
    "__version__",
    "devices",
    "look_at",
    "open",
    "render",
]
