"""Carries out a render job: here, or spread over Dask workers, which send back the bytes of the files."""

import contextlib
import itertools
import os
import uuid
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from . import _worker
from ._errors import ArgumentError, Error
from ._job import Job, write_file
from ._loading import interruptibly

# How long a scheduler that does not answer is waited for.
PATIENCE_SECONDS = 30


Warn = Callable[[str], None]


def run(
    arguments: dict[str, Any], scheduler: Any, workers: int | None, warn: Warn, warn_of_fallback: Warn
) -> Iterator[Path]:
    """Yields each file as it is written. `arguments` are those of `rayloom.render`."""
    if workers is not None and (scheduler is not None or workers < 1):
        raise ArgumentError("workers must be 1 or more, and does not go with scheduler")
    job = interruptibly(lambda: Job(arguments))
    frames = job.pending_frames()
    if not frames:
        return
    seen: set[str] = set()
    fallbacks = {""}
    with contextlib.ExitStack() as stack:
        results: Iterator[_worker.Done]
        if scheduler is None and workers is None:
            interruptibly(job.load)
            if fallback := job.fallback_warning():
                warn_of_fallback(fallback)
            results = (_worker.Done(frame, job.render(frame), job.take_warnings()) for frame in frames)
        else:
            client = stack.enter_context(_connect(scheduler, workers))
            order = _worker.Order(uuid.uuid4().hex, arguments, Path.cwd(), takes_gpus_in_turn=workers is not None)
            results = stack.enter_context(contextlib.closing(_spread(client, order, frames, job.separable_samples())))
        for done in results:
            if done.fallback not in fallbacks:
                fallbacks.add(done.fallback)
                warn_of_fallback(done.fallback)
            for warning in dict.fromkeys(warning for warning in done.warnings if warning not in seen):
                warn(warning)
            seen.update(done.warnings)
            job.check_strict(len(seen))
            write_file(job.output_for(done.frame), done.content)
            yield Path(os.fsdecode(job.output_for(done.frame)))


@contextlib.contextmanager
def _connect(scheduler: Any, workers: int | None) -> Iterator[Any]:
    try:
        from distributed import Client

        from ._local_cluster import local_cluster
    except ImportError as error:
        raise Error("spreading a render needs Dask: install the packages 'distributed' and 'cryptography'") from error
    if isinstance(scheduler, Client):
        yield scheduler
        return
    with contextlib.ExitStack() as stack:
        try:
            if scheduler is None:
                scheduler = stack.enter_context(local_cluster(workers or 1))
            client = stack.enter_context(Client(scheduler, timeout=PATIENCE_SECONDS, set_as_default=False))
        except (ImportError, OSError, ValueError) as error:
            raise Error(f"cannot reach the Dask cluster {scheduler or 'on this machine'}: {error}") from error
        yield client


def _spread(
    client: Any, order: _worker.Order, frames: list[float], samples: int
) -> Generator[_worker.Done, None, None]:
    from distributed import KilledWorker, as_completed

    # A cluster that grows on demand may have no worker yet.
    workers = max(1, len(client.nthreads()))
    parts = max(1, min(samples, workers // len(frames)))
    edges = [samples * part // parts for part in range(parts + 1)]

    def submit(frame: float) -> Any:
        if parts == 1:
            return client.submit(_worker.render, order, frame, pure=False, priority=-next(turn))
        shares = [
            client.submit(_worker.render_samples, order, frame, range(*run), pure=False)
            for run in itertools.pairwise(edges)
        ]
        return client.submit(_worker.complete, order, frame, shares, pure=False)

    turn = itertools.count()
    waiting = iter(frames)
    # Only so many at once, so that finished frames do not pile up on the workers.
    running = as_completed([submit(frame) for frame in itertools.islice(waiting, 4 * workers + 60)], loop=client.loop)
    try:
        for future in running:
            done = future.result()
            running.update([submit(frame) for frame in itertools.islice(waiting, 1)])
            yield done
    except KilledWorker as error:
        raise Error(f"several workers died on one frame: {error}") from error
    finally:
        with contextlib.suppress(OSError):
            client.cancel(list(running.futures))
            client.run(_worker.unload, order.key, on_error="ignore")
