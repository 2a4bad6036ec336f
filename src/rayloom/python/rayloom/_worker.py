"""What a Dask worker does. It keeps the scene of its latest order loaded."""

import contextlib
import threading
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
    samples: int = 0


_loaded: dict[str, Job] = {}
_lock = threading.Lock()


@contextlib.contextmanager
def _job_for(order: Order) -> Iterator[Job]:
    from distributed import get_worker

    with _lock:
        if order.key not in _loaded:
            _loaded.clear()
            job = Job(order.arguments, order.folder)
            gpus = devices()[:-1]
            if order.takes_gpus_in_turn and gpus and job.device in ("auto", "cuda"):
                job.device = gpus[int(str(get_worker().name)) % len(gpus)]
            _loaded[order.key] = job
        yield _loaded[order.key]


def unload(key: str) -> None:
    _loaded.pop(key, None)


def render(order: Order, frame: float) -> Done:
    with _job_for(order) as job:
        return Done(frame, job.render(frame), job.take_warnings())


def render_samples(order: Order, frame: float, samples: range) -> Done:
    with _job_for(order) as job:
        return Done(frame, job.render_samples(frame, samples.start, len(samples)), job.take_warnings(), len(samples))


def complete(order: Order, frame: float, shares: list[Done]) -> Done:
    total = sum(np.frombuffer(share.content, np.float32) * np.float64(share.samples) for share in shares)
    color = np.asarray(total / sum(share.samples for share in shares), dtype=np.float32)
    warnings = [warning for share in shares for warning in share.warnings]
    with _job_for(order) as job:
        return Done(frame, job.complete(frame, color.tobytes()), warnings + job.take_warnings())
