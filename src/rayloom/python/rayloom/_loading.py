"""Ctrl-C while a compiled module or a stage loads."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TypeVar

Loaded = TypeVar("Loaded")


@contextlib.contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """For importing a compiled module: nanobind crashes over one that is made, and dropped before it is filled."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def interruptibly(load: Callable[[], Loaded]) -> Loaded:
    """OpenUSD cannot be stopped. So after a `KeyboardInterrupt`, `load` runs on in the background, for nothing."""
    if threading.current_thread() is not threading.main_thread():
        return load()
    outcome: Future[Loaded] = Future()

    def work() -> None:
        try:
            outcome.set_result(load())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=work, name="rayloom-load", daemon=True)
    try:
        thread.start()
    except RuntimeError:  # Python is exiting, or has no memory for a thread.
        return load()
    # In steps, since a signal that another thread receives does not wake this one.
    while thread.is_alive():
        thread.join(0.1)
    return outcome.result()
