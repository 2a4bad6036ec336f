"""What differs between array libraries. None is imported until one of its arrays comes by."""

import functools
import importlib
from typing import Any

import numpy as np

from ._errors import ArgumentError, OutOfMemoryError

# A `cudaStream_t`, and whatever keeps it alive.
Stream = tuple[int, object]

_DLPACK_CUDA = (2, 13)
_DLPACK_DEFAULT_STREAM = 1


class Library:
    """Any library with DLPack. Its streams are its own affair, so a call waits for its work before it returns."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def export(self, array: Any) -> object:
        on_gpu = array.__dlpack_device__()[0] in _DLPACK_CUDA
        return array.__dlpack__(stream=_DLPACK_DEFAULT_STREAM) if on_gpu else array.__dlpack__()

    def stream(self, gpu: int) -> Stream | None:
        return None

    def adopt(self, result: Any) -> object:
        return self.module.from_dlpack(result) if hasattr(self.module, "from_dlpack") else result


class _NumPy(Library):
    def export(self, array: Any) -> object:
        values = np.asarray(array)
        if values.dtype.kind not in "biuf":
            raise TypeError(f"it holds {values.dtype}")
        if values.dtype.isnative and values.flags.aligned and values.itemsize <= 8:
            return values
        return values.astype(values.dtype.newbyteorder("=") if values.itemsize <= 8 else np.float64)

    def adopt(self, result: Any) -> object:
        return np.asarray(result)


class _Torch(Library):
    """`__dlpack__` and `current_stream` would take half of the time of a small query."""

    def export(self, array: Any) -> object:
        return self.module.utils.dlpack.to_dlpack(array.resolve_neg() if array.is_neg() else array)

    def stream(self, gpu: int) -> Stream:
        return self.module._C._cuda_getCurrentRawStream(gpu), None

    def adopt(self, result: Any) -> object:
        return self.module.from_dlpack(result.__dlpack__())


class _CuPy(Library):
    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=-1)

    def stream(self, gpu: int) -> Stream:
        stream = self.module.cuda.get_current_stream(gpu)
        return stream.ptr, stream


NUMPY = _NumPy(np)


@functools.cache
def _named(package: str) -> Library:
    if package == "numpy":
        return NUMPY
    module = importlib.import_module("jax.numpy" if package in ("jax", "jaxlib") else package)
    return {"torch": _Torch, "cupy": _CuPy}.get(package, Library)(module)


@functools.cache
def _library_of(kind: type) -> Library:
    sources = [base for base in kind.__mro__ if "__dlpack__" in vars(base)]
    return _named(sources[-1].__module__.partition(".")[0]) if sources else NUMPY


def on_device(library: str) -> Library:
    if library not in ("torch", "cupy", "jax"):
        raise ArgumentError(f"library is '{library}', not one of cupy, jax, torch")
    return _named(library)


def export(name: str, value: object) -> tuple[object, Library]:
    """Gives a DLPack capsule or a NumPy array."""
    kind: type = type(value)
    library = _library_of(kind)
    try:
        return library.export(value), library
    except MemoryError as error:
        raise OutOfMemoryError(f"out of memory on the CPU, converting {name}") from error
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"{name} cannot be read as an array of numbers: {error}") from error
