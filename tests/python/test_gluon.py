"""Kernels whose warps are specialised, and the split of their registers."""

import json
import re

import pytest
import regpress
import triton
import triton.language as tl
from running import import_file, mock_capture, regpress_command

# A partition of 4 warps keeps WIDTH / 128 sums in each thread.
SOURCE = """\
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

@gluon.jit
def add_rows(source, target, rows, WIDTH: gl.constexpr):
    places = gl.arange(0, WIDTH, gl.BlockedLayout([4], [32], [4], [0]))
    total = gl.load(source + places)
    for row in range(1, rows):
        total += gl.load(source + row * WIDTH + places)
    gl.store(target + places, total)

@gluon.jit
def count(source, target, rows, WIDTH: gl.constexpr):
    gl.store(source - 1, rows.to(gl.float32))

@gluon.jit{options}
def sums(source, target, rows, WIDTH: gl.constexpr, REGISTERS: gl.constexpr):
    gl.warp_specialize({partitions}, {warps}, {registers})

def launch(x, y):
    sums[(1,)](x, y, 64, 8192, 56, maxnreg=128)
"""
ARGUMENTS = ("*fp32", "*fp32", 64, 8192, 56)
SUM_LINE = 9


def write_kernel(folder, default, workers, registers, options=""):
    passed = "(source, target, rows, WIDTH)"
    if triton.__version__.startswith("3.5"):
        partitions = f"{passed}, {default}, {passed}, [{', '.join(workers)}]"
    else:
        partitions = f"[{', '.join(f'({it}, {passed})' for it in (default, *workers))}]"
    warps = [4 if it == "add_rows" else 1 for it in workers]
    file = folder / "sums.py"
    file.write_text(SOURCE.format(options=options, partitions=partitions, warps=warps, registers=registers))
    return file


def explained(file, **keywords):
    return regpress.explain(import_file(file).sums, *ARGUMENTS, gpu="h100", **{"maxnreg": 128, **keywords}).kernels[0]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("default", "worker", "request_", "granted", "fix"),
    [
        ("count", "add_rows", 56, [200, 56], "Raise its entry in worker_num_regs"),
        ("add_rows", "count", 200, [56, 200], "Lower the entries in worker_num_regs"),
        ("count", "add_rows", 240, [232, 24], "Triton drops a split"),
    ],
)
def test_a_starved_partition_gets_the_registers_that_another_leaves(
    tmp_path, cache, default, worker, request_, granted, fix
):
    file = write_kernel(tmp_path, default, [worker], [request_])
    kernel = explained(file)
    assert [it.use.registers for it in kernel.partitions] == granted
    assert [it.use.is_starved for it in kernel.partitions] == [default == "add_rows", worker == "add_rows"]
    (finding,) = kernel.findings
    assert (finding.id, finding.line) == ("register-split", SUM_LINE)
    assert "`total`, 8192 float32 over 4 warps: 64 registers a thread" in finding.evidence
    assert fix in finding.fix

    before = file.read_text()
    result = regpress_command("explain", cache, "--source-root", tmp_path, "--apply", "--format", "json")
    tried = json.loads(result.stdout)["kernels"][0]["findings"][0]["tried"]
    (new,) = re.fullmatch(r"worker_num_regs=(\[\d+\]) in the call of warp_specialize", *tried["edits"]).groups()
    assert file.read_text() == before.replace(f"[{request_}])", f"{new})") != before

    # Triton's own compile of the patched file is the oracle.
    direct = explained(file)
    assert (
        (direct.stack_bytes, direct.registers)
        == (tried["after"]["stack_bytes"], tried["after"]["registers"])
        == (0, 128)
    )
    assert f"[{direct.partitions[1].use.registers}]" == new


def test_partitions_that_run_one_function_are_told_apart(tmp_path):
    kernel = explained(write_kernel(tmp_path, "add_rows", ["count", "add_rows", "add_rows"], [24, 232, 56]))
    uses = [(it.warps, it.use.registers, it.use.is_starved) for it in kernel.partitions]
    assert uses == [(4, 4 * 128 - 24 - 232 - 56, False), (1, 24, False), (4, 232, False), (4, 56, True)]


def test_without_lines_the_use_of_a_partition_is_unknown(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_DISABLE_LINE_INFO", "1")
    kernel = explained(write_kernel(tmp_path, "count", ["add_rows"], [56]))
    assert [(it.requested_registers, it.use) for it in kernel.partitions] == [(None, None), (56, None)]
    assert "num_warps" not in kernel.findings[0].fix


def test_a_larger_pool_and_a_computed_entry_are_only_named(tmp_path):
    tried = explained(write_kernel(tmp_path, "count", ["add_rows"], [56]), maxnreg=40, edits=True).findings[0].tried
    assert 40 < tried.after.registers <= 128
    assert tried.edits[1] == f"maxnreg={tried.after.registers} among the arguments of the launch"
    assert not tried.after.spills_to_memory
    assert "it changes the pool" in tried.objection

    tried = explained(write_kernel(tmp_path, "count", ["add_rows"], "[REGISTERS]"), edits=True).findings[0].tried
    assert (tried.patch, tried.after.spills_to_memory) == ("", False)
    assert "computes worker_num_regs" in tried.objection


def test_a_kernel_with_a_computed_name_is_patched(tmp_path):
    file = write_kernel(tmp_path, "count", ["add_rows"], [56], options='(repr=lambda _: "renamed")')
    kernel = explained(file, edits=True)
    assert (kernel.name, kernel.findings[0].tried.objection) == ("renamed", None)
    assert "+    gl.warp_specialize(" in kernel.findings[0].tried.patch


def test_a_block_size_of_a_gluon_kernel_is_halved(tmp_path):
    function = import_file(write_kernel(tmp_path, "count", ["add_rows"], [256])).sums
    result = regpress.explain(function, *ARGUMENTS[:3], 32768, 56, gpu="h100", sizes=["WIDTH"])
    finding = result.kernels[0].findings[0]
    assert "worker_num_warps" in finding.fix
    assert finding.tried.edits == ["WIDTH=16384 among the arguments of the launch"]


def test_tune_replays_other_splits_and_no_other_warps(tmp_path, monkeypatch):
    explained(write_kernel(tmp_path, "count", ["add_rows"], [56]))
    words = ("tune", mock_capture(tmp_path, monkeypatch, "sums", 1, threads=256), "--format", "json")
    (kernel,) = json.loads(regpress_command(*words).stdout)["kernels"]
    assert {it["change"].partition("=")[0] for it in kernel["variants"]} - {"registers"} == {"worker_num_regs@0"}
    assert "made for its own num_warps" in regpress_command(*words, "--try", "num_warps=8").stderr
    assert "with a worker 1" in regpress_command(*words, "--try", "worker_num_regs@1=32").stderr
    assert "from 24 to 256" in regpress_command(*words, "--try", "worker_num_regs@0=16").stderr


@triton.jit
def specialised_product(a, b, c, n, M: tl.constexpr, N: tl.constexpr):
    lefts = tl.make_tensor_descriptor(a, [n, n], [n, 1], [M, 32])
    rights = tl.make_tensor_descriptor(b, [n, n], [n, 1], [N, 32])
    results = tl.make_tensor_descriptor(c, [n, n], [n, 1], [M, N])
    row, column = tl.program_id(0) * M, tl.program_id(1) * N
    total = tl.zeros((M, N), tl.float32)
    for k in tl.range(0, n, 32, warp_specialize=True):
        total = tl.dot(lefts.load([row, k]), rights.load([column, k]).T, total)
    results.store([row, column], total.to(tl.float16))


def test_a_split_that_triton_chose_is_shown_but_not_changed(cache):
    call = regpress.Call(specialised_product, "*fp16", "*fp16", "*fp16", 4096, 256, 256, num_stages=2)
    (kernel,) = regpress.explain(call, gpu="h100").kernels
    assert [(it.use.registers, it.use.is_starved) for it in kernel.partitions] == [
        (40, False),
        (232, True),
        (232, True),
    ]
    assert "Triton sets the workers' registers itself" in kernel.findings[0].fix
    assert "only a Gluon kernel" in regpress_command("tune", cache, "--try", "worker_num_regs@0=240").stderr
