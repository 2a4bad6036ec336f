"""What a Dask worker does. It keeps the scene of its latest order loaded."""

import contextlib
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ._core import devices
from ._job import Job


@dataclass(frozen=True)
class Order:
    key: str
    arguments: dict[str, Any]
    # What a relative path to the scene starts from.
    folder: Path
    takes_gpus_in_turn: bool


@dataclass(frozen=True)
class Done:
    frame: float
    # A file or, for a share of the samples, linear RGBA.
    content: bytes
    warnings: list[str]
    # Why the worker has passed over a GPU, if it has.
    fallback: str = ""
    samples: int = 0


_loaded: dict[str, Job] = {}
# The latest orders that are over, whose tasks may still be starting.
_ended: deque[str] = deque(maxlen=64)
_lock = threading.Lock()


@contextlib.contextmanager
def _job_for(order: Order) -> Iterator[Job]:
    from distributed import get_worker

    with _lock:
        if (job := _loaded.get(order.key)) is None:
            _loaded.clear()
            job = Job(order.arguments, order.folder)
            gpus = devices()[:-1]
            if order.takes_gpus_in_turn and gpus and job.device in ("auto", "cuda"):
                job.device = gpus[int(str(get_worker().name)) % len(gpus)]
            _loaded[order.key] = job
        if order.key in _ended:
            unload(order.key)
        yield job


def unload(key: str) -> None:
    """Also ends a render in work: Dask cannot."""
    _ended.append(key)
    if job := _loaded.pop(key, None):
        job.cancel()


def render(order: Order, frame: float) -> Done:
    with _job_for(order) as job:
        return Done(frame, job.render(frame), job.take_warnings(), job.fallback_warning())


def render_samples(order: Order, frame: float, samples: range) -> Done:
    with _job_for(order) as job:
        color = job.render_samples(frame, samples.start, len(samples))
        return Done(frame, color, job.take_warnings(), job.fallback_warning(), len(samples))


def complete(order: Order, frame: float, shares: list[Done]) -> Done:
    total = sum(np.frombuffer(share.content, np.float32) * np.float64(share.samples) for share in shares)
    color = np.asarray(total / sum(share.samples for share in shares), dtype=np.float32)
    warnings = [warning for share in shares for warning in share.warnings]
    with _job_for(order) as job:
        return Done(
            frame,
            job.complete(frame, color.tobytes()),
            warnings + job.take_warnings(),
            max(share.fallback for share in shares),
        )
