import hashlib
import json
import re
from pathlib import Path
from unittest.mock import Mock

import kernels
import pytest
import regpress
import triton
from kernels import product, scale
from regpress.testing import assert_budget
from running import import_file, mock_capture, regpress_command
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

MATRICES = ("*fp16", "*fp16", "*fp16", 4096)
DOT_LINE = Path(kernels.__file__).read_text().splitlines().index("        total = tl.dot(left, right, total)") + 1

# With 4 warps, each thread keeps 32 sums, which spill under a cap of 32 registers. No warp adds another's.
SUMS = """\
import triton
import triton.language as tl
{decorator}
@triton.jit
def sums(source, target, n, WIDTH: tl.constexpr):
    total = tl.zeros((WIDTH,), tl.float32)
    for k in range(n):
        total += tl.load(source + k * WIDTH + tl.arange(0, WIDTH))
    tl.store(target + tl.arange(0, WIDTH), {result})

def launch(x, y, warps, **more):  # größer
    {launch}
"""


def cached_sums(folder, monkeypatch, launch, decorator="", result="total", newline="\n"):
    """Compiles the kernel into a cache of its own, as a launch would. Returns its file."""
    file = folder / "sums.py"
    file.write_text(SUMS.format(decorator=decorator, launch=launch, result=result), newline=newline)
    module = import_file(file)
    monkeypatch.setenv("TRITON_CACHE_DIR", str(folder / "cache"))
    function = module.sums.fn if decorator else module.sums
    signature = {"source": "*fp32", "target": "*fp32", "n": "i32", "WIDTH": "constexpr"}
    aligned = {(at,): [["tt.divisibility", 16]] for at in range(2)}
    source = ASTSource(function, signature, {"WIDTH": 4096}, aligned)
    triton.compile(source, target=GPUTarget("cuda", 90, 32), options={"maxnreg": 32})
    return file


def apply_edits(folder):
    return regpress_command("tune", folder / "cache", "--source-root", folder, "--try", "num_warps=16", "--apply")


@pytest.mark.parametrize(("gpu", "lanes"), [("a100", 32), ("h100", 32), ("gfx942", 64), ("gfx1100", 32)])
def test_the_accumulator_is_spread_over_all_threads(gpu, lanes):
    (kernel,) = regpress.explain(product, *MATRICES, M=128, N=64, K=16, gpu=gpu).kernels
    tile = kernel.tile_peak.tiles[0]
    assert (tile.name, tile.shape, tile.type, tile.line) == ("total", [128, 64], "float32", DOT_LINE)
    assert tile.loop_carried
    assert tile.registers == 128 * 64 // (4 * lanes) <= kernel.peak_live
    assert kernel.occupancy.block == 4 * lanes
    assert sum(it.registers for it in kernel.holders) == kernel.peak_live


@pytest.mark.parametrize(("gpu", "rows"), [("h100", 128), ("gfx942", 512)])
def test_a_spill_is_explained_in_pythons_words(gpu, rows):
    result = regpress.explain(product, *MATRICES, M=rows, N=256, K=16, gpu=gpu)
    finding = result.kernels[0].findings[0]
    assert (finding.id, finding.line) == ("large-tiles", DOT_LINE)
    assert f"`total`, {rows}×256 float32 over 4 warps" in finding.evidence
    assert "num_warps" in finding.fix
    assert not re.search("launch_bounds|pragma|waves_per_eu", str(result))


def test_a_fix_has_the_figures_of_compiling_it():
    call = regpress.Call(product, *MATRICES, M=128, N=256, K=16)
    tried = regpress.explain(call, gpu="h100", edits=True).kernels[0].findings[0].tried
    assert tried.edits == ["num_warps=8 among the arguments of the launch"]
    (direct,) = regpress.report(call, num_warps=8, gpu="h100").kernels
    assert not direct.spills_to_memory
    assert (tried.after.registers, tried.after.occupancy) == (direct.registers, direct.occupancy)


def test_a_block_size_is_halved_only_if_it_is_named():
    call = regpress.Call(product, *MATRICES, M=64, N=64, K=1024, num_stages=1)
    assert regpress.explain(call, gpu="h100", edits=True).kernels[0].findings[0].tried is None
    tried = regpress.explain(call, gpu="h100", sizes=["K"]).kernels[0].findings[0].tried
    assert (tried.edits, tried.patch) == (["K=512 among the arguments of the launch"], "")
    assert tried.after.occupancy.launches


def test_a_pipeline_that_does_not_fit_gets_fewer_stages():
    (kernel,) = regpress.explain(product, *MATRICES, M=64, N=64, K=256, num_stages=5, gpu="h100", edits=True).kernels
    assert not kernel.occupancy.launches
    assert kernel.findings[0].id == "deep-pipeline"
    assert kernel.findings[0].tried.edits == ["num_stages=3 among the arguments of the launch"]


def test_a_compiled_kernel_and_a_signature_give_the_same_code():
    signature = {"source": "*fp32", "target": "*fp32", "factor": "fp32"}
    aligned = {(at,): [["tt.divisibility", 16]] for at in range(2)}
    source = ASTSource(scale, signature | {"SIZE": "constexpr"}, {"SIZE": 1024}, aligned)
    compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32))
    ours = regpress.report(scale, signature=signature, SIZE=1024, gpu="h100")
    assert ours.json["kernels"][0]["code_hash"] == regpress.report(compiled).json["kernels"][0]["code_hash"]
    assert regpress.predict(compiled, grid=4096).kernels[0].bottleneck == "memory"


def test_diff_sees_a_larger_tile():
    old, new = (regpress.Call(product, *MATRICES, M=128, N=columns, K=16) for columns in (64, 256))
    assert [it.status for it in regpress.diff(old, new, gpu="h100").kernels] == ["regressed"]


def test_budgets():
    small, large = (regpress.report(product, *MATRICES, M=128, N=it, K=16, gpu="h100") for it in (64, 256))
    assert_budget(small, min_occupancy=12.5, max_registers=200, max_shared_bytes=48 << 10)
    assert_budget(large, spills=True)
    with pytest.raises(AssertionError, match="product on sm_90a: it spills"):
        assert_budget(large)
    with pytest.raises(AssertionError, match=r"(?s)must be at least 90%.*registers, and may have 8.*and may have 16"):
        assert_budget(small, min_occupancy=90, max_registers=8, max_shared_bytes=16)


def pruned(function, arguments, configs, **options):
    tuner = triton.autotune(list(configs), key=[], prune_configs_by=regpress.triton.prune("h100", **options))(function)
    tuner.nargs = dict(zip(function.arg_names, arguments, strict=False))
    return tuner.prune_configs({"grid": (1,), "warmup": False})


def test_the_pruner_drops_what_cannot_launch_or_must_spill():
    def config(rows, columns, inner, **options):
        return triton.Config({"M": rows, "N": columns, "K": inner}, **options)

    fits, spills, spread = config(128, 64, 16), config(128, 256, 16), config(128, 256, 16, num_warps=8)
    too_deep = config(64, 64, 256, num_stages=5)

    def kept(*configs):
        return pruned(product, MATRICES, configs)

    assert kept(fits, spills, spread, too_deep) == [fits, spread]
    assert kept(spills, too_deep) == [spills]
    assert kept(too_deep) == [too_deep]


def test_each_configuration_of_an_autotuner_gets_a_row():
    configs = [triton.Config({"SIZE": 256}, num_warps=2), triton.Config({"SIZE": 1024}, num_warps=8)]
    result = regpress.report(triton.autotune(configs, key=[])(scale), "*fp32", "*fp32", 2.0, gpu="gfx942")
    assert sorted(it.occupancy.block for it in result.kernels) == [128, 512]


def test_mistakes_are_named(monkeypatch):
    with pytest.raises(TypeError, match="scale needs a value or a type for factor, SIZE"):
        regpress.report(scale, "*fp32", "*fp32", gpu="h100")
    with pytest.raises(regpress.Error, match='name one, as in gpu="h100"'):
        regpress.report(scale, "*fp32", "*fp32", 2.0, 256)
    monkeypatch.setattr(triton, "__version__", "3.1.0")
    with pytest.raises(regpress.Error, match=r"Triton 3\.1\.0 is not supported, only 3\.5 and 3\.6"):
        regpress.report(scale, "*fp32", "*fp32", 2.0, 256, gpu="h100")


def test_the_launch_is_patched_in_the_files_own_style(tmp_path, monkeypatch):
    launch = "sums[(1,)](\n        x, y, 8,\n        WIDTH=4096,\n    )"
    file = cached_sums(tmp_path, monkeypatch, launch, newline="\r\n")
    before = file.read_bytes()
    assert "Patched" in apply_edits(tmp_path).stdout
    assert file.read_bytes() == before.replace(b"4096,", b"4096,\r\n        num_warps=16,")
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_explain_lifts_a_cap_that_forces_spills(tmp_path, monkeypatch):
    file = cached_sums(tmp_path, monkeypatch, "sums[(1,)](x, y, 8, 4096, maxnreg=32)")
    assert (
        "Raise maxnreg" in regpress_command("explain", tmp_path / "cache", "--source-root", tmp_path, "--apply").stdout
    )
    assert int(re.search(r"maxnreg=(\d+)\)", file.read_text())[1]) > 32


def test_an_autotuner_gets_a_new_configuration(tmp_path, monkeypatch):
    decorator = '@triton.autotune([triton.Config({"WIDTH": 4096}), triton.Config({}, num_warps=2)], key=[])'
    file = cached_sums(tmp_path, monkeypatch, "sums[(1,)](x, y, 8)", decorator)
    apply_edits(tmp_path)
    assert '4096}), triton.Config({"WIDTH": 4096}, num_warps=16), triton.Config({}, num_warps=2)]' in file.read_text()


@pytest.mark.parametrize(
    ("launch", "result", "reason"),
    [
        ("sums[(1,)](x, y, 8, 4096, num_warps=warps)", "total", "computes num_warps"),
        ("sums[(1,)](x, y, 8, 4096, **more)", "total", "passes ** arguments"),
        ("sums[(1,)](x, y, 8, 4096); sums[(1,)](y, x, 8, 64)", "total", "in 2 places"),
        ("sums[(1,)](x, y, 8, 4096)", "total / tl.sum(total, 0)", "add in another order"),
    ],
)
def test_a_launch_in_doubt_is_left_alone(tmp_path, monkeypatch, launch, result, reason):
    file = cached_sums(tmp_path, monkeypatch, launch, result=result)
    before = file.read_bytes()
    assert reason in " ".join(apply_edits(tmp_path).stdout.split())
    assert file.read_bytes() == before


def test_tune_without_triton_says_what_is_left_out(tmp_path, monkeypatch):
    cached_sums(tmp_path, monkeypatch, "sums[(1,)](x, y, 8, 4096)")
    words = ("tune", tmp_path / "cache", "--source-root", tmp_path, "--try", "num_warps=16")
    assert "+    sums[(1,)](x, y, 8, 4096, num_warps=16)" in regpress_command(*words).stdout
    assert "has no Triton" in regpress_command(*words, "--compiler", "/usr/bin/python3").stderr


def test_a_captured_kernel_is_found_in_the_cache_and_replayed_with_its_own_block(tmp_path, monkeypatch):
    file = cached_sums(tmp_path, monkeypatch, "sums[(1,)](x, y, 8, 4096)", result="total / tl.sum(total, 0)")
    capture = mock_capture(tmp_path, monkeypatch, "sums", 1, others="varies")
    words = ("tune", capture, "--source-root", tmp_path, "--try", "num_warps=16", "--apply")

    assert "by up to 1e-06 of the largest value near them; it adds in another order" in regpress_command(*words).stderr
    assert "num_warps" not in file.read_text()
    assert "2.00×" in regpress_command(*words, "--tolerance", "1e-5").stdout
    assert "4096, num_warps=16)" in file.read_text()
    assert set((tmp_path / "blocks").read_text().splitlines()) == {"512 1 1 1 1 1 64"}


# A file in the form that Inductor generates. Its heuristic, which needs PyTorch, is never called.
GENERATED = """\
import triton
import triton.language as tl
set_driver_to_gpu()

@triton_heuristics.{heuristic}(
    size_hints={{'x': 1024}},
    triton_meta={{'signature': {signature}, 'device': DeviceProperties(), 'constants': {{}}, 'configs': [{{}}]}},
    inductor_meta={{'grid_type': 'Grid1D', 'autotune_hints': set()}},
)
@triton.jit
def triton_poi_fused_neg_0(in_ptr0, out_ptr0, xnumel, XBLOCK : tl.constexpr):
    xindex = tl.program_id(0) * XBLOCK + tl.arange(0, XBLOCK)
    tl.store(out_ptr0 + xindex, -tl.load(in_ptr0 + xindex, xindex < xnumel), xindex < xnumel)
"""
NEGATE = "triton_poi_fused_neg_0"


def capture_of_inductor(folder, monkeypatch, heuristic="pointwise"):
    """Fills Inductor's cache, and writes the capture of 3 blocks of 256 elements. Returns the generated text."""
    signature = {"in_ptr0": "*fp32", "out_ptr0": "*fp32", "xnumel": "i32", "XBLOCK": "constexpr"}
    text = GENERATED.format(heuristic=heuristic, signature=signature)
    file = folder / "inductor/ab/cab.py"
    file.parent.mkdir(parents=True)
    file.write_text(text)
    names = {"__name__": "generated", "set_driver_to_gpu": Mock(), "DeviceProperties": Mock()}
    names["triton_heuristics"] = Mock(**{f"{heuristic}.return_value": lambda it: it})
    exec(compile(text, file, "exec"), names)
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(folder / "inductor"))
    monkeypatch.setenv("TRITON_CACHE_DIR", str(folder / "inductor/triton"))
    triton.compile(ASTSource(names[NEGATE], signature, {"XBLOCK": 256}), target=GPUTarget("cuda", 90, 32))
    mock_capture(folder, monkeypatch, NEGATE, 3)
    return text


def test_a_kernel_of_inductor_is_replayed_with_the_grid_of_its_new_size(tmp_path, monkeypatch):
    text = capture_of_inductor(tmp_path, monkeypatch)
    result = regpress_command("tune", tmp_path / "capture", "--try", "size@XBLOCK=512,num_warps=8", "--format", "json")
    (edit,) = json.loads(result.stdout)["kernels"][0]["hand_over"]["edits"]
    key = hashlib.sha256(("{'x': 1024}" + text.partition(NEGATE)[2].strip()).encode()).hexdigest()
    assert f'autotune_lookup_table["{key}"] = {{"XBLOCK": 512, "num_stages": 3, "num_warps": 8}}' in edit
    assert set((tmp_path / "blocks").read_text().splitlines()) == {"256 1 1 2 1 1 0"}
    assert "within a factor of 4" in regpress_command("tune", tmp_path / "capture", "--try", "size@XBLOCK=8").stderr


def test_a_generated_file_is_never_patched(tmp_path, monkeypatch):
    text = capture_of_inductor(tmp_path, monkeypatch, "template")
    result = regpress_command("tune", tmp_path / "capture", "--source-root", tmp_path, "--try=num_warps=8", "--apply")
    assert "only for its pointwise kernels and reductions" in result.stderr
    assert (tmp_path / "inductor/ab/cab.py").read_text() == text


def test_the_pruner_leaves_the_kept_configurations_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    configs = [triton.Config({"M": 128, "N": it, "K": 16}) for it in (32, 64, 256)]
    assert pruned(product, MATRICES, configs, jobs=2) == configs[:2]
    assert len(list(tmp_path.glob("*/product.cubin"))) == 2


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize(
    ("function", "arguments", "sizes", "binaries", "compiled"),
    [
        (scale, ("*fp32", "*fp32", 2.0), {"SIZE": 256}, 2, 2),
        (kernels.column_sums, ("*fp32", "*fp32", 64), {"SIZE": 256}, 2, 6),
        (product, MATRICES, {"M": 64, "N": 64, "K": 16}, 6, 6),
    ],
    ids=["no loop", "a loop with no pipeline", "a pipeline"],
)
def test_the_pruner_keeps_one_configuration_for_each_binary(
    tmp_path, monkeypatch, function, arguments, sizes, binaries, compiled, jobs
):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    configs = [triton.Config(sizes, num_warps=warps, num_stages=stages) for warps in (2, 4) for stages in (3, 2, 4)]
    kept = pruned(function, arguments, configs, jobs=jobs)
    assert len(list(tmp_path.glob("*/*.ttir"))) == compiled
    assert len(kept) == len(list(tmp_path.glob("*/*.cubin"))) == binaries
    assert kept[0] is configs[0]

    # Triton's own binaries say how many differ. A full cache must not change the choice.
    regpress.report(triton.autotune(configs, key=[])(function), *arguments, gpu="h100")
    assert len(list(tmp_path.glob("*/*.cubin"))) == len(configs)
    assert len({it.read_bytes() for it in tmp_path.glob("*/*.ptx")}) == binaries
    assert pruned(function, arguments, configs, jobs=jobs) == kept


def test_configurations_with_the_same_code_stay_if_they_may_launch_it_differently():
    arguments = ("*fp32", "*fp32", 64)
    configs = [triton.Config({"SIZE": 256, "BLOCKS": blocks}, num_stages=blocks) for blocks in (1, 2)]
    assert len(pruned(kernels.column_sums, arguments, configs)) == 2
    configs = [triton.Config({"SIZE": 256}, num_stages=stages, pre_hook=Mock()) for stages in (1, 2)]
    assert len(pruned(kernels.column_sums, arguments, configs)) == 2


def test_the_search_gives_no_thread_a_tile_that_fills_its_registers(tmp_path, monkeypatch):
    """With 2 warps the sums take 128 registers. With one they would take 256."""
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    regpress.report(kernels.column_sums, "*fp32", "*fp32", 64, SIZE=8192, gpu="h100")
    words = ("tune", mock_capture(tmp_path, monkeypatch, "column_sums", 1), "--format", "json")
    (kernel,) = json.loads(regpress_command(*words).stdout)["kernels"]
    changes = {it["change"] for it in kernel["variants"]}
    assert "num_warps=2" in changes
    assert "num_warps=1" not in changes
    assert json.loads(regpress_command(*words, "--try", "num_warps=1").stdout)["kernels"][0]["variants"]
