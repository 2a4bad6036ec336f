"""How arrays come and go: types, layouts, errors, lifetimes, threads and streams."""

import gc
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import CUBE, DOWN, SQUARE, moved, rays, scene_of, soup

import rayloom

ORIGINS = np.array([(0, 0, 1), (0, 0, 2), (5, 0, 3), (0, 0, 4)], dtype=np.float32)
T = [1, 2, np.inf, 4]


def unaligned(values):
    packed = np.zeros(len(values), dtype=[("flag", "u1"), ("point", "f4", 3)])
    packed["point"] = values
    return packed["point"]


LAYOUTS = {
    **{kind: lambda a, kind=kind: a.astype(kind) for kind in ("f2", "f8", "g", ">f4", "i1", "u2", "i8", ">u8")},
    "columns first": np.asfortranarray,
    "every other row": lambda a: np.repeat(a, 2, axis=0)[::2],
    "part of wider rows": lambda a: np.hstack([a + 7, a])[:, 3:],
    "rows backwards": lambda a: a[::-1].copy()[::-1],
    "columns backwards": lambda a: a[:, ::-1].copy()[:, ::-1],
    "read-only": lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    "unaligned": unaligned,
    "list": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_type_and_layout_reads_the_same(device, layout):
    change = LAYOUTS[layout]
    scene = scene_of(device, (change(SQUARE[0].astype(np.float32) + 1), np.asfortranarray(SQUARE[1], ">u2")))
    assert_array_equal(scene.intersect(change(ORIGINS + 1), DOWN).t, T)


def test_tensors_of_any_type_and_layout_read_the_same(device):
    torch = pytest.importorskip("torch")
    origins, scene = torch.from_numpy(ORIGINS).to(device), scene_of(device)
    views = [origins.t().contiguous().t(), torch.cat([origins + 7, origins], 1)[:, 3:], (-origins)._neg_view()]
    views += [origins.clone().requires_grad_(), torch.nn.Parameter(origins), origins.cpu()]
    for each in [*views, *(origins.to(kind) for kind in (torch.bfloat16, torch.half, torch.double, torch.long))]:
        assert scene.intersect(each, torch.tensor(DOWN, device=device).expand(4, 3)).t.tolist() == T


BAD_CALLS = {
    r"origins has the shape \(4, 2\)": lambda s: s.intersect(np.zeros((4, 2)), DOWN),
    r"directions has the shape \(5, 3\).*\(4,\)": lambda s: s.intersect(ORIGINS, np.ones((5, 3))),
    r"t_max has the shape \(3,\)": lambda s: s.occluded(ORIGINS, DOWN, t_max=[1, 2, 3]),
    "mask must hold integers": lambda s: s.count_hits(ORIGINS, DOWN, mask=0.5),
    "origins cannot be read": lambda s: s.intersect("here", DOWN),
    "directions cannot be read": lambda s: s.intersect(ORIGINS, ORIGINS * 1j),
    "points cannot be read": lambda s: s.add_mesh([(0, 0, 0), (1, 1)], []),
    "at most .* rays": lambda s: s.intersect(np.zeros((100_000, 1, 3)), np.zeros((100_000, 3))),
    "triangles has the index 4 in row 1, but there are 4": lambda s: s.add_mesh(SQUARE[0], [(0, 1, 2), (2, 4, 0)]),
    "triangles has the index -1 ": lambda s: s.add_mesh(SQUARE[0], [(0, 1, -1)]),
    "triangles has the index 4294967296 ": lambda s: s.add_mesh(SQUARE[0], [(0, 1, 2**32)]),
    "triangles must hold integers": lambda s: s.add_mesh(SQUARE[0], [(0, 1, 2.5)]),
    r"uvs has the shape \(3, 2\)": lambda s: s.add_mesh(*SQUARE, uvs=np.zeros((3, 2))),
    r"points has the shape \(8, 3\), and must have \(4, 3\)": lambda s: s.set_points(0, CUBE[0]),
    "no mesh with id 7": lambda s: s.add_object(7),
    "no material with id 7": lambda s: s.add_object(0, material=7),
    "no object with id 7": lambda s: s.remove_object(7),
    "object is -1": lambda s: s.set_transform(-1, moved()),
    "transform must be finite.*transpose": lambda s: s.set_transform(0, moved(z=-3).T),
    r"transform has the shape \(3, 3\)": lambda s: s.add_object(0, np.eye(3)),
    "matrix 1 of transforms must be finite": lambda s: s.set_transforms([0, 0], [moved(9), moved(np.nan)]),
    "objects has the index 7 in row 1": lambda s: s.set_transforms([0, 7], [moved(9), moved()]),
    r"transforms has the shape \(2, 4, 4\), and must have \(1, 4, 4\)": lambda s: s.set_transforms([0], [moved()] * 2),
    r"roughness has the shape \(3,\)": lambda s: s.add_material(roughness=(1, 1, 1)),
    r"color has the shape \(2, 2, 5\)": lambda s: s.add_material(np.ones((2, 2, 5))),
    "kind is 'spot', not one of": lambda s: s.add_light("spot"),
    "no light with id 0": lambda s: s.remove_light(0),
    "one of outputs is 'colour'": lambda s: rayloom.Renderer(s, outputs=["colour"]),
    "cannot render 0x5 pixels": lambda s: rayloom.Renderer(s, (0, 5)),
    "cameras must be a pose": lambda s: rayloom.Renderer(s).render(),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_argument_is_named_and_changes_nothing(device, message):
    scene = scene_of(device)
    with pytest.raises(rayloom.ArgumentError, match=message):
        BAD_CALLS[message](scene)
    assert_array_equal(scene.intersect(ORIGINS, DOWN).t, T)


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(rayloom.Error, match="'cuda:99' is not available"):
        rayloom.Scene("cuda:99")


def test_results_outlive_the_scene_and_later_queries(device, library):
    scene = scene_of(device)
    hits = scene.intersect(library.put(ORIGINS), DOWN)
    t = scene.intersect(library.put(ORIGINS), DOWN).t
    scene.intersect(library.put(ORIGINS + 1), DOWN)
    del scene
    gc.collect()
    scene_of(device).intersect(library.put(ORIGINS + 1), DOWN)
    assert_array_equal(library.get(hits.t), T)
    del hits
    assert_array_equal(library.get(t), T)


def test_other_threads_run_during_a_query_and_may_share_the_scene():
    random = np.random.default_rng(4)
    scene, batch = scene_of("cpu", soup(random, 5000)), rays(random, 200_000)
    expected = scene.intersect(*batch).t
    span = []
    worker = threading.Thread(
        target=lambda: span.extend([time.monotonic(), scene.count_hits(*batch), time.monotonic()])
    )
    worker.start()
    ticks = []
    while worker.is_alive():
        ticks.append(time.monotonic())
        time.sleep(0.001)
    start, _, end = span
    assert any(start + (end - start) / 4 < tick < end - (end - start) / 4 for tick in ticks)

    def edit_and_query(index):
        scene.remove_object(scene.add_object(0, moved(100 + index)))
        return scene.intersect(batch[0][:2000], batch[1][:2000]).t

    with ThreadPoolExecutor(4) as pool:
        for t in pool.map(edit_and_query, range(16)):
            np.testing.assert_allclose(t, expected[:2000], rtol=1e-5)


def test_work_follows_a_stream_with_no_synchronise(torch_on_gpu):
    torch = torch_on_gpu
    scene = scene_of("cuda")
    origins, down = torch.zeros(100_000, 3, device="cuda"), torch.tensor(DOWN, device="cuda")
    points = torch.tensor(SQUARE[0], dtype=torch.float32, device="cuda")
    streams = [torch.cuda.Stream(), torch.cuda.Stream()]
    for step in range(1, 7):
        stream = streams[step % 2]
        stream.wait_stream(torch.cuda.default_stream())
        with torch.cuda.stream(stream):
            # The arguments are written only after a wait that outlasts the calls by far.
            torch.cuda._sleep(50_000_000)
            points[:, 2] = -step
            scene.set_points(0, points)
            scene.commit()
            torch.cuda._sleep(50_000_000)
            origins[:, 2] = step
            mean = scene.intersect(origins, down).t.mean()
            assert step == 1 or not stream.query(), "only the loading of a kernel may wait"
            assert mean.item() == pytest.approx(2 * step)


def test_work_follows_a_cupy_stream_that_is_then_dropped(torch_on_gpu):
    cupy = pytest.importorskip("cupy")
    scene = scene_of("cuda")
    for step in range(1, 4):
        with cupy.cuda.Stream(non_blocking=True):
            origins = cupy.zeros((4_000_000, 3), "f4")
            for _ in range(100):
                origins[:, 2] += step
            t = scene.intersect(origins, torch_on_gpu.tensor(DOWN, device="cuda") if step == 2 else DOWN).t
            assert float(t.min()) == 100 * step
        gc.collect()


def test_a_scene_may_go_while_its_work_is_queued(torch_on_gpu):
    torch = torch_on_gpu
    origins = torch.from_numpy(ORIGINS).cuda()
    kept = scene_of("cuda").intersect(origins, DOWN).t
    for _ in range(5):
        scene = scene_of("cuda")
        scene.commit()
        torch.cuda._sleep(20_000_000)
        scene.intersect(origins, DOWN)
        del scene
        assert kept.tolist() == T


def test_an_array_on_another_device_is_named(torch_on_gpu):
    with pytest.raises(rayloom.ArgumentError, match="directions is on cuda:0, but the scene is on cpu"):
        scene_of("cpu").intersect(ORIGINS, torch_on_gpu.ones(3, device="cuda"))


def test_running_out_of_device_memory_raises_and_leaves_the_scene_usable(torch_on_gpu):
    torch = torch_on_gpu
    scene = scene_of("cuda")
    many = torch.zeros(3, device="cuda").expand(1_000_000_000, 3)
    ballast = torch.empty(torch.cuda.mem_get_info()[0] - (2 << 30), dtype=torch.uint8, device="cuda")
    with pytest.raises(rayloom.OutOfMemoryError):
        scene.intersect(many, DOWN, surface=True)
    with pytest.raises(rayloom.OutOfMemoryError):
        rayloom.Renderer(scene, (16384, 16384)).render(moved(z=3))
    assert_array_equal(scene.intersect(ORIGINS, DOWN).t, T)
    del ballast
    torch.cuda.empty_cache()
