import importlib
import os
from types import SimpleNamespace

import numpy as np
import pytest

import rayloom

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
HAS_GPU = len(rayloom.devices()) > 1


@pytest.fixture(params=["cpu", "cuda"] if HAS_GPU else ["cpu"])
def device(request):
    return request.param


@pytest.fixture
def torch_on_gpu():
    if not HAS_GPU:
        pytest.skip("needs a GPU")
    return pytest.importorskip("torch")


@pytest.fixture(params=["numpy", "torch", "cupy", "jax.numpy"])
def library(request, device):
    """`put` makes one of its arrays, on the scene's device if it can, and `get` makes a NumPy array of one."""
    name = request.param
    if name == "cupy" and device == "cpu":
        pytest.skip("CuPy has no arrays on the host")
    module = pytest.importorskip(name)
    if name == "torch":
        return SimpleNamespace(put=lambda values: module.as_tensor(values).to(device), get=lambda a: a.cpu().numpy())
    if name == "jax.numpy":
        jax = importlib.import_module("jax")
        return SimpleNamespace(put=lambda values: jax.device_put(values, jax.devices(device)[0]), get=np.asarray)
    return SimpleNamespace(put=module.asarray, get=module.asnumpy if name == "cupy" else np.asarray)
