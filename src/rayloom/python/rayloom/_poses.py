import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0)) -> NDArray[np.float64]:
    """The 4x4 pose of a camera or a light at `eye`, with its -Z axis towards `target`.

    The arguments are (..., 3) and broadcast, which gives (..., 4, 4).
    """
    eye, target, up = np.broadcast_arrays(*(np.asarray(each, dtype=np.float64) for each in (eye, target, up)))
    if eye.shape[-1:] != (3,) or not np.any(eye != target, axis=-1).all():
        raise ArgumentError("eye, target and up must be (..., 3), and eye must differ from target")
    back = _unit(eye - target)
    right = np.cross(up, back)
    # Straight up or down, any direction across will do.
    across = np.cross(back, np.eye(3)[2 - np.argmin(np.abs(back[..., ::-1]), axis=-1)])
    right = _unit(np.where(np.linalg.norm(right, axis=-1, keepdims=True) > 1e-9, right, across))
    pose = np.zeros((*eye.shape[:-1], 4, 4))
    pose[..., :3, :] = np.stack([right, np.cross(back, right), back, eye], axis=-1)
    pose[..., 3, 3] = 1
    return pose


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
