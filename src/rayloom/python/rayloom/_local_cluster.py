"""The Dask cluster of `--workers`."""

import _ssl
import contextlib
import ctypes
import logging
import signal
import ssl
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import resource_tracker
from typing import Any

from distributed import Nanny, Scheduler, Security, SpecCluster, Worker


class _WithoutHttp:
    """Dask has no option for it: even with no dashboard, it serves its state over plain HTTP to anyone."""

    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        pass


class _Scheduler(_WithoutHttp, Scheduler):  # type: ignore[misc]
    pass


class _Worker(_WithoutHttp, Worker):  # type: ignore[misc]
    pass


class _Socket(ssl.SSLSocket):
    """CPython leaves a closed connection's error in OpenSSL's queue, where it would break a sound connection."""

    _clear_errors = getattr(ctypes.CDLL(getattr(_ssl, "__file__", None)), "ERR_clear_error", staticmethod(lambda: None))

    def read(self, *arguments: Any) -> Any:
        self._clear_errors()
        return super().read(*arguments)

    def send(self, *arguments: Any) -> int:
        self._clear_errors()
        return super().send(*arguments)


class _Security(Security):  # type: ignore[misc]
    def get_connection_args(self, role: str) -> Any:
        return self._with_our_sockets(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> Any:
        return self._with_our_sockets(super().get_listen_args(role))

    @staticmethod
    def _with_our_sockets(arguments: Any) -> Any:
        arguments["ssl_context"].sslsocket_class = _Socket
        return arguments


def _start(workers: int) -> Any:
    # A terminal sends Ctrl-C to the workers too, and it is for us to end them. They inherit this thread's mask, which
    # starting the tracker later would undo.
    resource_tracker.ensure_running()
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    # Whoever can reach a scheduler can run code on it, and that includes this machine's other users.
    security = _Security.temporary()
    listening = {"host": "127.0.0.1", "protocol": "tls://", "security": security}
    each = {"worker_class": _Worker, "nthreads": 1, "memory_limit": 0, "silence_logs": logging.CRITICAL}
    return SpecCluster(
        scheduler={"cls": _Scheduler, "options": {**listening, "port": 0, "dashboard": False}},
        workers={number: {"cls": Nanny, "options": {**listening, **each}} for number in range(workers)},
        security=security,
        silence_logs=logging.CRITICAL,
    )


@contextlib.contextmanager
def local_cluster(workers: int) -> Iterator[Any]:
    starter = ThreadPoolExecutor(1)
    starting = starter.submit(_start, workers)
    starter.shutdown(wait=False)
    try:
        yield starting.result()
    finally:
        # After a Ctrl-C, this waits until there is a whole cluster to close.
        if starting.exception() is None:
            starting.result().close()
