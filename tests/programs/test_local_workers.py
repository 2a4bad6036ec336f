"""The processes that `--workers` starts."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
import pytest

BUILD = Path(__file__).resolve().parents[2] / "build/dev"
WORKERS = 2


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def workers_of(command: psutil.Popen) -> list[psutil.Process]:
    return [child for child in command.children() if "spawn_main" in " ".join(child.cmdline())]


def listening(process: psutil.Process) -> list[str]:
    return [each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN]


def are_rendering(command: psutil.Popen) -> bool:
    """Once it listens, a worker takes time only for a task."""
    workers = [worker for worker in workers_of(command) if listening(worker)]
    if len(workers) < WORKERS:
        return False
    before = {worker: worker.cpu_times().user for worker in workers}
    wait_until(lambda: all(worker.cpu_times().user > before[worker] + 1 for worker in workers))
    return True


@pytest.fixture
def command(scene: Path, tmp_path: Path) -> Iterator[psutil.Popen]:
    """A render that never ends, in a process group of its own, as a shell would start it."""
    words = ["render", scene, "-o", tmp_path / "f#.png", "--frames", "1:3", "--size", "8x8", "--spp", 2**30]
    process = psutil.Popen(
        [str(word) for word in (BUILD / "bin/rayloom", *words, "--device", "cpu", "--workers", WORKERS)],
        env={**os.environ, "PYTHONPATH": f"{BUILD}/lib/python"},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    yield process
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def test_each_process_listens_on_its_own_dask_ports_alone(command: psutil.Popen) -> None:
    wait_until(lambda: are_rendering(command))
    # The scheduler, and a nanny for each worker.
    assert listening(command) == ["127.0.0.1"] * (1 + WORKERS)
    assert [listening(worker) for worker in workers_of(command)] == [["127.0.0.1"]] * WORKERS


@pytest.mark.parametrize("moment", [workers_of, are_rendering])
def test_ctrl_c_ends_them_all_with_one_message(command: psutil.Popen, moment: Callable[[psutil.Popen], object]) -> None:
    wait_until(lambda: moment(command))
    os.killpg(command.pid, signal.SIGINT)
    # The pipe closes only when the last process that has it is gone.
    assert command.communicate(timeout=120)[1] == "rayloom: error: interrupted\n"
    assert command.returncode == 1
