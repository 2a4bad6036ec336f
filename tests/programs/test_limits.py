"""Input past the limits of docs/usd.md, and a process that runs out of memory or is killed."""

import os
import resource
import signal
import struct
import zipfile
import zlib

import pytest
from pxr import Sdf
from test_bad_files import TEXTURED

RENDER = ("rayloom", "render", "scene.usda", "-o", "out.png", "--device", "cpu", "--size", "8x8", "--spp", 1)


def capped(data_bytes=2**31):
    """Too little memory and time to make any of what these stages ask for."""

    def apply():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # Each thread's stack counts too.
        resource.setrlimit(resource.RLIMIT_DATA, (data_bytes, data_bytes))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return apply


def instancers(name, count, levels):
    text = 'def Sphere "P" {}'
    for level in range(levels, 0, -1):
        text = f"""def PointInstancer "{name if level == 1 else "P"}" {{
            rel prototypes = </{name}{"/P" * level}>
            int[] protoIndices = {[0] * count}
            point3f[] positions = {[(0, 0, 0)] * count}
            {text}
        }}
        """
    return text


def cage(name, faces):
    return f"""def Mesh "{name}" {{
        int[] faceVertexCounts = {[4] * faces}
        int[] faceVertexIndices = {[0, 1, 2, 3] * faces}
        point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    }}
    """


def grey_png(side, rows):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    texels = chunk(b"IDAT", zlib.compress(bytes(rows * (1 + side // 8)), 1))
    return b"\x89PNG\r\n\x1a\n" + header + texels + chunk(b"IEND", b"")


TOO_DEEP = 'def "A" {\n' * 100_000 + "}\n" * 100_000
PAST_A_LIMIT = {
    "scene.usda': its brackets nest more than 2000": (TOO_DEEP, ()),
    "/A: prims nest more than 1000": ('def "A" {\n' * 1500 + "}\n" * 1500, ()),
    "/A: point instancers nest more than 64": (instancers("A", 1, 400), ()),
    "/A/P/P/P: it is left out: it has 1000000000 instances": (instancers("A", 1000, 3), ("--strict",)),
    "the stage has 375000000 instances in all": ("".join(instancers(name, 500, 3) for name in "ABC"), ()),
    "subdivision would give the stage": ("".join(cage(f"S{i}", 100) for i in range(100)), ("--refine", 8)),
    "it is 40000x40000, and the limit is 32768": (TEXTURED.replace("FILE", "huge.png"), ("--strict",)),
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_what_is_past_a_limit_is_refused_before_it_is_made(run, scene, tmp_path, cause):
    text, options = PAST_A_LIMIT[cause]
    scene.write_text("#usda 1.0\n" + text)
    (tmp_path / "huge.png").write_bytes(grey_png(40_000, 1))
    assert cause in run(*RENDER, *options, status=1, preexec_fn=capped()).stderr


ARCS = {
    "sublayer": "(subLayers = [@FILE@ (offset = 1)])",
    "reference": 'def "R" (references = @FILE@</A>) {}',
    "payload": 'def "R" (prepend payload = @@@./FILE@@@</A>) {}',
    "variant": """def "R" (variantSets = "v"; variants = {string v = "a"}) {
        variantSet "v" = { "a" (references = @FILE@</A>) {} }
    }""",
}


@pytest.mark.parametrize("between", ["usda", "usdc"])
@pytest.mark.parametrize("arc", ARCS)
def test_brackets_are_limited_in_the_files_that_a_stage_leads_to(run, scene, tmp_path, arc, between):
    (tmp_path / "très deep.usd").write_text("#usda 1.0\n" + TOO_DEEP)
    layer = Sdf.Layer.CreateAnonymous()
    layer.ImportFromString("#usda 1.0\n" + ARCS[arc].replace("FILE", "../très deep.usd"))
    layer.Export(str(tmp_path / "parts" / f"between.{between}"))
    scene.write_text(f"#usda 1.0\n(subLayers = [@parts/between.{between}@])")
    assert "très deep.usd': its brackets nest more than 2000" in run(*RENDER, status=1, preexec_fn=capped()).stderr


@pytest.mark.parametrize("asset", ["deep.usdz", "deep.usdz[a.usda]"])
def test_brackets_are_limited_in_a_package(run, scene, tmp_path, asset):
    with zipfile.ZipFile(tmp_path / "deep.usdz", "w") as package:
        package.writestr("a.usda", "#usda 1.0\n" + TOO_DEEP)
    scene.write_text("#usda 1.0\n" + ARCS["reference"].replace("FILE", asset))
    assert "deep.usdz[a.usda]': its brackets nest" in run(*RENDER, status=1, preexec_fn=capped()).stderr


def test_damage_and_cycles_in_a_variant_that_is_not_chosen_go_unmentioned(run, scene, tmp_path):
    (tmp_path / "cut.usdc").write_bytes(b"PXR-USDC")
    (tmp_path / "cut.usdz").write_bytes(b"PK\3\4")
    (tmp_path / "loop").symlink_to(".")
    unused = "[@cut.usdc@, @cut.usdz@, @gone.usda@, @bare@, @loop/scene.usda@, @loop/loop/scene.usda@]"
    before = run(*RENDER).stderr
    scene.write_text(scene.read_text() + ARCS["variant"].replace('v = "a"', 'v = "b"').replace("@FILE@</A>", unused))
    assert run(*RENDER, "--strict", preexec_fn=capped()).stderr == before


def test_brackets_in_text_and_comments_do_not_count(run, scene):
    many = "([{" * 1000
    strings = [f'"\\"{many}"', f"'{many}'", f'"""a"\n{many}"""']
    prim = "".join(f"string s{i} = {each}\n" for i, each in enumerate(strings)) + f"asset a = @{many}@\n"
    scene.write_text(f'{scene.read_text()}# {many}\n// {many}\n/* {many} */\ndef "Notes" {{\n{prim}}}\n')
    assert "Wrote" in run(*RENDER).stderr


@pytest.mark.parametrize(
    "text",
    [TEXTURED.replace("FILE", "large.png"), "#usda 1.0\n" + instancers("A", 400, 3)],
    ids=["texture", "instances"],
)
def test_running_out_of_memory_fails_the_render_and_keeps_the_old_picture(run, scene, tmp_path, text):
    scene.write_text(text)
    (tmp_path / "large.png").write_bytes(grey_png(32_000, 32_000))
    (tmp_path / "out.png").write_text("the old picture")
    assert "error: out of memory" in run(*RENDER, status=1, preexec_fn=capped(2**29)).stderr
    assert (tmp_path / "out.png").read_text() == "the old picture"


def test_a_failure_of_the_delegate_is_a_warning_to_its_host(run, scene):
    scene.write_text(scene.read_text() + "".join(instancers(name, 500, 3) for name in "ABC"))
    result = run("usdrecord", "--disableGpu", "--renderer", "Rayloom", "--camera", "Front", scene, "out.png")
    assert "Rayloom cannot render: the stage has 375000002 instances" in result.stderr


def test_a_kill_in_the_middle_of_a_write_leaves_the_old_file_and_nothing_else(run, scene, tmp_path):
    def die_at_the_50th_byte():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    (tmp_path / "out.png").write_text("the old picture")
    run(*RENDER, status=-signal.SIGXFSZ, preexec_fn=die_at_the_50th_byte)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.png", "scene.usda"]
    assert (tmp_path / "out.png").read_text() == "the old picture"
