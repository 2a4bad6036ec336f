"""Carries out a render job: here, or spread over Dask workers, which send back the bytes of the files."""

import contextlib
import itertools
import logging
import uuid
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from . import _worker
from ._errors import ArgumentError, Error
from ._job import Job, write_file

# How long a scheduler that does not answer is waited for.
PATIENCE_SECONDS = 30


def run(arguments: dict[str, Any], scheduler: Any, workers: int | None, warn: Callable[[str], None]) -> Iterator[Path]:
    """Yields each file as it is written. `arguments` are those of `rayloom.render`."""
    if workers is not None and (scheduler is not None or workers < 1):
        raise ArgumentError("workers must be 1 or more, and does not go with scheduler")
    job = Job(arguments)
    frames = job.pending_frames()
    seen: set[str] = set()
    with contextlib.ExitStack() as stack:
        results: Iterator[_worker.Done]
        if not frames or (scheduler is None and workers is None):
            results = (_worker.Done(frame, job.render(frame), job.take_warnings()) for frame in frames)
        else:
            client = stack.enter_context(_connect(scheduler, workers))
            order = _worker.Order(uuid.uuid4().hex, arguments, Path.cwd(), takes_gpus_in_turn=workers is not None)
            results = stack.enter_context(contextlib.closing(_spread(client, order, frames, job.separable_samples())))
        for done in results:
            for warning in dict.fromkeys(warning for warning in done.warnings if warning not in seen):
                warn(warning)
            seen.update(done.warnings)
            job.check_strict(len(seen))
            write_file(job.output_for(done.frame), done.content)
            yield job.output_for(done.frame)


@contextlib.contextmanager
def _connect(scheduler: Any, workers: int | None) -> Iterator[Any]:
    try:
        from distributed import Client, LocalCluster, Security
    except ImportError as error:
        raise Error("spreading a render needs Dask: install the packages 'distributed' and 'cryptography'") from error
    if isinstance(scheduler, Client):
        yield scheduler
        return
    with contextlib.ExitStack() as stack:
        try:
            if scheduler is None:
                # Whoever can reach a scheduler can run code on it, and that includes this machine's other users.
                local = LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    memory_limit=0,
                    host="127.0.0.1",
                    security=Security.temporary(),
                    dashboard_address=None,
                    silence_logs=logging.CRITICAL,
                )
                scheduler = stack.enter_context(local)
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
