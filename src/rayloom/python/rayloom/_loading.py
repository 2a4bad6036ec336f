"""OpenUSD cannot be stopped while it reads a stage, and Ctrl-C should not have to wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Loaded = TypeVar("Loaded")


def interruptibly(load: Callable[[], Loaded]) -> Loaded:
    """After a `KeyboardInterrupt`, `load` runs on to its end on another thread, and its result is dropped."""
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
