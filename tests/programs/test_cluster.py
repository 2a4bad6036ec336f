"""Renders that are spread over real Dask workers, against those of one process."""

import os
import signal
import threading
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster, get_task_stream

import rayloom

FLAGS = ("--size", "48x32", "--spp", 8, "--device", "cpu")
OPTIONS = {"size": (48, 32), "spp": 8, "device": "cpu"}


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as connected:
        yield connected


def contents(folder, pattern):
    return [file.read_bytes() for file in sorted(folder.glob(pattern))]


def test_a_sequence_on_a_cluster_has_the_bytes_of_one_process(run, scene, tmp_path, client):
    hidden = 'def Sphere "Late" {\n token visibility.timeSamples = {1: "invisible", 2: "inherited"}\n}'
    scene.write_text(scene.read_text() + hidden)
    common = ("rayloom", "render", scene.name, "--frames", "1:3:0.25", "--aov", "depth,object,motion", *FLAGS)
    run(*common, "-o", "alone#.exr")
    run(*common, "-o", "spread#.exr", "--scheduler", client.scheduler.address)
    assert len(set(contents(tmp_path, "alone*"))) == 9
    assert contents(tmp_path, "spread*") == contents(tmp_path, "alone*")


def test_a_sequence_survives_a_worker_that_is_killed_midway(scene, tmp_path, client):
    options = {**OPTIONS, "spp": 256, "frames": (1, 3, 0.0625)}
    victim = next(iter(client.run(os.getpid).values()))
    written_at_the_kill = []

    def kill_midway():
        deadline = time.monotonic() + 60
        while len(list(tmp_path.glob("spread*"))) < 4 and time.monotonic() < deadline:
            time.sleep(0.002)
        os.kill(victim, signal.SIGKILL)
        written_at_the_kill.extend(tmp_path.glob("spread*"))

    killer = threading.Thread(target=kill_midway)
    killer.start()
    files = rayloom.render(scene, tmp_path / "spread#.png", scheduler=client, **options)
    killer.join()
    rayloom.render(scene, tmp_path / "alone#.png", **options)
    assert len(written_at_the_kill) < len(files) == 33
    assert contents(tmp_path, "spread*") == contents(tmp_path, "alone*")
    client.wait_for_workers(2, timeout=60)


def test_a_frame_split_by_samples_is_the_whole_frame_up_to_rounding(run, scene, tmp_path, client):
    options = {**OPTIONS, "spp": 9, "aov": ["depth"]}
    with get_task_stream(client) as tasks:
        rayloom.render(scene, tmp_path / "split.exr", scheduler=client, **options)
    rayloom.render(scene, tmp_path / "whole.exr", **options)
    assert sum("render_samples" in str(task["key"]) for task in tasks.data) == 2

    def channels(name):
        """As one plain tile, a file ends in its rows of A, B, G, R and Z."""
        run("exrmaketiled", "-z", "none", "-t", 48, 32, name, "plain.exr")
        return np.frombuffer((tmp_path / "plain.exr").read_bytes()[-32 * 5 * 48 * 4 :], "<f4").reshape(32, 5, 48)

    whole = channels("whole.exr")
    assert len(np.unique(whole[:, 3])) > 20 and whole[:, 4].min() == pytest.approx(9)
    np.testing.assert_allclose(channels("split.exr"), whole, rtol=3e-7)


def test_workers_starts_a_cluster_and_skip_existing_resumes(run, scene, tmp_path):
    common = ("rayloom", "render", scene, "--frames", "1:3", *FLAGS)
    run(*common, "-o", "alone#.png")
    for name, more in (("here", ()), ("spread", ("--workers", 2))):
        (tmp_path / f"{name}2.png").write_text("kept" * 9)
        assert run(*common, "-o", f"{name}#.png", "--skip-existing", *more).stderr.count("Wrote") == 2
        first, _, last = contents(tmp_path, "alone*")
        assert contents(tmp_path, f"{name}*") == [first, b"kept" * 9, last]
        assert "already" in run(*common, "-o", f"{name}#.png", "--skip-existing", *more).stderr


def test_what_goes_wrong_on_a_worker_comes_back_as_one_message(run, scene, tmp_path, client):
    spread = ("rayloom", "render", scene, "-o", "out.png", "--scheduler", client.scheduler.address)
    message = run(*spread, "--device", "cuda:99", status=1).stderr
    assert message.startswith("rayloom: error: device 'cuda:99'") and message.count("\n") == 1
    scene.write_text(scene.read_text() + 'def Teapot "Odd" {}')
    assert run(*spread, *FLAGS, "--strict", status=1).stderr.count("/Odd") == 1
    assert not (tmp_path / "out.png").exists()
    run(*spread, "--workers", 2, status=2)
    with pytest.raises(rayloom.ArgumentError, match="--spp"):
        rayloom.render(scene, tmp_path / "out.png", spp=0)
