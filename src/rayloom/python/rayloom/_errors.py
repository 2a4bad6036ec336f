import warnings


class Error(RuntimeError):
    """What Rayloom raises. The message names the input and the cause."""


class ArgumentError(Error, ValueError):
    """An argument has the wrong shape, type, device or value."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has too little memory. The scene is still whole."""


class SceneWarning(UserWarning):
    """Part of a USD stage is left out or not supported."""


def warn(message: str) -> None:
    warnings.warn(message, SceneWarning, stacklevel=2)


def warn_of_fallback(message: str) -> None:
    """Not a `SceneWarning`, which programs make an error to be strict about the scene."""
    if message:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
