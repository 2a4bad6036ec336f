"""The library neither crashes nor hangs the Python program that hosts it."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import rayloom

Run = Callable[..., Any]
Program = Callable[..., Any]

# A hang ends in the alarm.
PRELUDE = """
import gc, os, signal, sys, threading, time, warnings
import numpy as np
import rayloom

signal.alarm(120)
signal.signal(signal.SIGINT, signal.default_int_handler)
POSE = rayloom.look_at((2, 0, 10), (2, 0, 0))

def from_arrays(device="cpu"):
    scene = rayloom.Scene(device)
    scene.add_object(scene.add_mesh([(0, -1, 1), (4, -1, 1), (2, 1, 1)], [(0, 1, 2)]))
    return scene

def from_usd(device="cpu"):
    return rayloom.open("scene.usda", device=device)

def works(scene):
    depth = rayloom.Renderer(scene, (65, 65), samples=2).render(POSE).depth[32, 32, 0]
    return scene.intersect(np.tile((2, 0, 10), (9999, 1)), (0, 0, -1)).t.max() == 9 and abs(depth - 9) < 1e-4

def render_for_ever(scene):
    worker = threading.Thread(target=rayloom.Renderer(scene, (8, 8), samples=2**30).render, args=[POSE], daemon=True)
    worker.start()
    while time.clock_gettime(time.pthread_getcpuclockid(worker.ident)) < 0.05:
        time.sleep(0.01)

def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        work()
        sys.exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7

def refuses(call, words):
    try:
        call()
    except rayloom.Error as error:
        assert words in str(error), error
    else:
        raise AssertionError("it was not refused")
"""

needs_gpu = pytest.mark.skipif(rayloom.devices() == ["cpu"], reason="needs a GPU")


@pytest.fixture
def program(run: Run, scene: Path) -> Program:
    def run_text(text: str, *before: str, status: int = 0) -> Any:
        return run(*before, sys.executable, "-c", PRELUDE + textwrap.dedent(text), status=status)

    return run_text


@pytest.mark.parametrize(
    "opened",
    [
        "Open('scene.usda')",
        "Open(Sdf.Layer.FindOrOpen('scene.usda'), sessionLayer=None)",
        "OpenMasked('scene.usda', Usd.StagePopulationMask(['/Green']))",
    ],
)
def test_a_stage_lives_as_long_as_its_caller_or_its_scene_holds_it(program: Program, opened: str) -> None:
    program(f"""
        from pxr import Sdf, Usd
        stage = Usd.Stage.{opened}
        for _ in range(2):
            assert works(rayloom.open(stage, device="cpu"))
            gc.collect()
            assert stage.GetPrimAtPath("/Green")
        scene = rayloom.open(stage, device="cpu")
        del stage
        gc.collect()
        scene.set_time(2)
        assert works(scene)
        del scene
        gc.collect()
        deadline = time.monotonic() + 30
        while Sdf.Layer.Find("scene.usda") and time.monotonic() < deadline:
            time.sleep(0.01)
        assert not Sdf.Layer.Find("scene.usda")
    """)


@pytest.mark.parametrize("make", ["from_arrays", "from_usd"])
def test_a_forked_child_can_use_drop_or_replace_a_cpu_scene(program: Program, make: str) -> None:
    program(f"""
        held = [{make}()]
        assert works(held[0])
        def use():
            assert works(held[0])
        def replace():
            held[0] = {make}()
            use()
        for work in (use, held.clear, replace, lambda: None):
            in_child(work)
        use()
    """)


@needs_gpu
@pytest.mark.parametrize("make", ["from_arrays", "from_usd"])
def test_a_forked_child_is_told_that_it_has_no_gpu(program: Program, make: str) -> None:
    program(f"""
        scene = {make}("cuda")
        held = [scene, rayloom.Renderer(scene, (1024, 1024), samples=1)]
        del scene
        held[1].render(POSE)
        def replace():
            refuses(lambda: works(held[0]), "spawn")
            refuses(lambda: {make}("cuda"), "spawn")
            with warnings.catch_warnings(record=True) as seen:
                held[:] = [{make}("auto")]
            assert works(held[0]) and "spawn" in str(seen[0].message)
        for work in (held.clear, replace, lambda: None):
            in_child(work)
        assert works(held[0])
    """)


def test_a_scene_that_was_in_use_at_the_fork_is_refused_in_the_child(program: Program) -> None:
    program("""
        scene = from_arrays()
        idle = [rayloom.Renderer(scene)]
        render_for_ever(scene)
        in_child(lambda: (refuses(lambda: works(scene), "another thread"), idle.clear()))
    """)


@pytest.mark.parametrize("device", rayloom.devices()[-2:])
def test_a_program_ends_with_its_own_status_while_threads_are_at_work(program: Program, device: str) -> None:
    result = program(
        f"""
        device = "{device}"
        shared = from_arrays(device)
        idle = rayloom.Renderer(shared)
        works(from_usd(device))
        jobs = [
            lambda: works(shared),
            lambda: rayloom.Renderer(from_arrays(device), (8, 8), samples=2**30).render(POSE),
            lambda: works(from_usd(device)),
            lambda: rayloom.render("scene.usda", "out.png", size=(8, 8), spp=2**30, device=device),
        ]
        def repeat(job):
            while True:
                job()
        for job in jobs:
            threading.Thread(target=repeat, args=[job], daemon=True).start()
        time.sleep(0.5)
        sys.exit(5)
        """,
        status=5,
    )
    assert result.stderr == ""


def test_an_exit_handler_can_still_wait_for_a_thread(run: Run, scene: Path) -> None:
    first = "import atexit\natexit.register(lambda: (go.set(), worker.join()))\n"
    last = "go = threading.Event()\n"
    last += "worker = threading.Thread(target=lambda: print(go.wait() and works(from_arrays())), daemon=True)\n"
    assert run(sys.executable, "-c", first + PRELUDE + last + "worker.start()").stdout == "True\n"


@pytest.mark.parametrize("mode", ["path", "restir"])
@pytest.mark.parametrize(
    "call",
    [
        "rayloom.Renderer(scene, (8, 8), mode, samples=2**30).render(POSE)",
        "rayloom.render('scene.usda', 'out.png', size=(8, 8), spp=2**30, mode=mode)",
    ],
)
def test_ctrl_c_ends_a_render_and_leaves_the_scene_whole(program: Program, call: str, mode: str) -> None:
    result = program(f"""
        scene, mode = from_usd(), "{mode}"
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(works(scene))
    """)
    assert result.stdout == "True\n"


def test_ctrl_c_ends_the_wait_for_another_threads_turn(program: Program) -> None:
    result = program("""
        scene = from_arrays()
        render_for_ever(scene)
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            works(scene)
        except KeyboardInterrupt:
            print("interrupted")
    """)
    assert result.stdout == "interrupted\n"


@pytest.mark.parametrize("call", ["from_usd()", "rayloom.render('scene.usda', 'out.png')"])
def test_ctrl_c_does_not_wait_for_a_stage_that_never_loads(program: Program, scene: Path, call: str) -> None:
    """Opening a pipe that nobody writes to never returns."""
    result = program(f"""
        os.remove("scene.usda")
        os.mkfifo("scene.usda")
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {call}
        except KeyboardInterrupt:
            print(works(from_arrays()))
    """)
    assert result.stdout == "True\n"


@pytest.mark.parametrize("call", ["from_usd()", "rayloom.render('scene.usda', 'out.png', size=(8, 8))"])
def test_ctrl_c_while_a_compiled_module_loads_is_a_keyboard_interrupt(program: Program, call: str) -> None:
    result = program(f"""
        from importlib.machinery import ExtensionFileLoader
        create = ExtensionFileLoader.create_module
        def create_and_interrupt(loader, spec):
            module = create(loader, spec)
            if spec.name.startswith("rayloom."):
                signal.raise_signal(signal.SIGINT)
            return module
        ExtensionFileLoader.create_module = create_and_interrupt
        try:
            {call}
        except KeyboardInterrupt:
            print("interrupted")
    """)
    assert result.stdout == "interrupted\n"


def test_too_little_host_memory_is_our_error_and_leaves_the_scene_whole(program: Program) -> None:
    program("""
        import resource
        scene = from_arrays()
        works(scene)
        many = 6_000_000
        points, triangles = np.zeros((many, 3), "f4"), np.arange(many, dtype="i4").reshape(-1, 3)
        calls = [
            lambda: scene.add_mesh(points, triangles),
            lambda: scene.intersect(np.broadcast_to(points[0], (50 * many, 3)), (0, 0, 1)),
            lambda: scene.intersect(np.broadcast_to(np.zeros(3, ">f8"), (50 * many, 3)), (0, 0, 1)),
            lambda: rayloom.Renderer(scene, (8000, 8000)).render(POSE),
        ]
        limits = resource.getrlimit(resource.RLIMIT_AS)
        mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + 30 * 2**20, limits[1]))
        for call in calls:
            refuses(call, "out of memory")
        resource.setrlimit(resource.RLIMIT_AS, limits)
        assert works(scene)
    """)


@pytest.fixture
def old_driver(tmp_path: Path) -> tuple[str, str]:
    """What to put before a command, so that it finds a driver for CUDA 12.4."""
    source = 'extern "C" int cuDriverGetVersion(int* version) { *version = 12040; return 0; }'
    library = tmp_path / "libcuda.so.1"
    compile_it = [
        os.environ["CXX"],
        "-shared",
        "-fPIC",
        "-Wl,-soname,libcuda.so.1",
        "-x",
        "c++",
        "-",
        "-o",
        str(library),
    ]
    subprocess.run(compile_it, input=source, text=True, check=True)
    return "env", f"LD_PRELOAD={library}"


def test_auto_says_why_it_passes_over_a_driver(run: Run, program: Program, old_driver: tuple[str, str]) -> None:
    listed = run(*old_driver, "rayloom", "devices")
    if "no CUDA support" in listed.stderr:
        pytest.skip("needs a build with CUDA")
    reason = "only one for CUDA 12.4"
    assert reason in listed.stderr and listed.stdout.startswith("cpu")
    render = ("rayloom", "render", "scene.usda", "-o", "out.png", "--size", "8x8", "--strict")
    for more in ((), ("--workers", 2)):
        assert run(*old_driver, *render, *more).stderr.count(reason) == 1
    assert "GPU" not in run(*old_driver, *render, "--device", "cpu").stderr
    record = ("usdrecord", "--disableGpu", "--renderer", "Rayloom", "--imageWidth", 8, "scene.usda", "host.png")
    assert run(*old_driver, *record).stderr.count(reason) == 1
    text = """
        warnings.simplefilter("always")
        warnings.simplefilter("error", rayloom.SceneWarning)
        for device in ("auto", "cpu"):
            from_arrays(device), from_usd(device)
            rayloom.render("scene.usda", "out.png", size=(8, 8), strict=True, device=device)
    """
    assert program(text, *old_driver).stderr.count(reason) == 3
    assert program(text, *old_driver, "CUDA_VISIBLE_DEVICES=").stderr == ""
