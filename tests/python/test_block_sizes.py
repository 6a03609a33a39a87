"""`tune --assume sizes` on captured kernels. Triton compiles each variant, and a mock replays it in half the time."""

import json

import pytest
import triton
from running import mock_capture, regpress_command
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

# Only the definitions may run: the module `absent` does not exist.
NEGATE = """\
import triton
import triton.language as tl
FACTOR = tl.constexpr(-1)
{decorator}
@triton.jit
def negate(source, target, n, stride, ROUNDS: tl.constexpr, SIZE: tl.constexpr):
    places = tl.program_id(0) * SIZE + tl.arange(0, SIZE)
    tl.store(target + places, FACTOR * ROUNDS * tl.load(source + places * stride, places < n), places < n)

import absent
def launch(x, y, n):
    {launch}
"""
BY_META = 'negate[lambda meta: (triton.cdiv(n, meta["SIZE"]),)](x, y, n, x.stride(0), len(x.shape){})'


@pytest.fixture
def capture_of(tmp_path, monkeypatch):
    """Writes the file, its cache, and the capture of 6 blocks of 256 elements. Returns the file and the command."""

    def write(launch, decorator=""):
        file = tmp_path / "negate.py"
        file.write_text(NEGATE.format(decorator=decorator, launch=launch))
        names = {"__name__": __name__}
        exec(compile(file.read_text().partition("import absent")[0], file, "exec"), names)
        function = names["negate"].fn if decorator else names["negate"]
        signature = dict.fromkeys(function.arg_names, "constexpr") | {"source": "*fp32", "target": "*fp16", "n": "i32"}
        monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "cache"))
        source = ASTSource(
            function, signature, {"stride": 1, "ROUNDS": 1, "SIZE": 256}, {(0,): [["tt.divisibility", 16]]}
        )
        triton.compile(source, target=GPUTarget("cuda", 90, 32))
        return file, ("tune", mock_capture(tmp_path, monkeypatch, "negate", 6), "--source-root", tmp_path)

    return write


@pytest.mark.parametrize(
    ("launch", "size", "blocks"),
    [
        (BY_META.format(", SIZE=256"), 1024, 2),
        ("size = 256; grid = ((n + size - 1) // size,); negate[grid](x, y, n, 1, 1, size)", 512, 3),
        ("negate[(n // 256,)](x, y, n, 1, 1, 256)", 128, 12),
    ],
)
def test_a_size_is_replayed_and_patched_with_its_grid(capture_of, tmp_path, launch, size, blocks):
    file, words = capture_of(launch)
    before = file.read_text()
    result = regpress_command(*words, "--assume", "sizes", "--try", f"size@SIZE={size}", "--apply")
    assert f"the kernel is right with SIZE={size} for every input" in " ".join(result.stdout.split())
    assert file.read_text() == before.replace("256", str(size))
    assert (tmp_path / "blocks").read_text().startswith(f"128 1 1 {blocks} 1 1 ")


def test_an_autotuner_gets_a_copy_of_the_configuration_that_ran(capture_of):
    configs = 'triton.Config({"SIZE": 64}), triton.Config({"SIZE": 256}), triton.Config({"SIZE": 256})'
    file, words = capture_of(BY_META.format(""), f"@triton.autotune([{configs}], key=[])")
    regpress_command(*words, "--assume", "sizes", "--try", "size@SIZE=512,num_warps=8", "--apply")
    assert f'[{configs}, triton.Config({{"SIZE": 512}}, num_warps=8)]' in file.read_text()


def test_the_search_tries_sizes_with_other_warps(capture_of):
    _, words = capture_of(BY_META.format(", SIZE=256"))
    (kernel,) = json.loads(regpress_command(*words, "--assume", "sizes", "--format", "json").stdout)["kernels"]
    changes = {it["change"] for it in kernel["variants"]}
    assert {"size@SIZE=64,num_warps=1", "size@SIZE=128", "size@SIZE=1024,num_warps=16"} <= changes


def test_sizes_are_only_named_unless_the_user_vouches_for_them(capture_of):
    _, words = capture_of(BY_META.format(", SIZE=256"))
    assert "other values of SIZE" in regpress_command(*words, "--try", "num_warps=8").stdout
    assert "needs a capture and --assume sizes" in regpress_command(*words, "--try", "size@SIZE=512").stderr


def test_a_size_that_gives_other_output_is_not_patched(capture_of, monkeypatch):
    file, words = capture_of(BY_META.format(", SIZE=256"))
    before = file.read_text()
    monkeypatch.setenv("WITH_OTHERS", "differs")
    assert "other output" in regpress_command(*words, "--assume", "sizes", "--try", "size@SIZE=512", "--apply").stdout
    assert file.read_text() == before


def test_a_grid_that_rounds_down_gets_no_larger_size(capture_of):
    _, words = capture_of("negate[(n // 256,)](x, y, n, 1, 1, 256)")
    assert (
        "as far as the kernel and its grid allow"
        in regpress_command(*words, "--assume", "sizes", "--try", "size@SIZE=512").stderr
    )


def test_a_size_that_anything_else_depends_on_is_left_alone(capture_of):
    file, words = capture_of(BY_META.format(", SIZE=256"))
    for launch, sizes in {
        BY_META.format(", SIZE=256"): ["SIZE"],
        "negate[(n,)](x, y, n, 1, 1, 256)": [],
        "negate[((n + 255) // 256,)](x, y, n, 1, 1, 256)": [],
        "negate[(n // 256,)](x, y, 256, 1, 1, 256)": [],
        "size = 256; y = x[:size]; negate[(triton.cdiv(n, size),)](x, y, n, 1, 1, size)": [],
        "size = 256; size *= 2; negate[(triton.cdiv(n, size),)](x, y, n, 1, 1, size)": [],
        "size = 256; negate[(triton.cdiv(n, size), size)](x, y, n, 1, 1, size)": [],
        "size = 256; grid = (triton.cdiv(n, size),); negate[grid](x, y, n, 1, 1, size); other[grid](x)": [],
        'negate[lambda meta: (triton.cdiv(n, meta["SIZE"]), rows(meta))](x, y, n, 1, 1, 256)': [],
    }.items():
        file.write_text(NEGATE.format(decorator="", launch=launch))
        result = regpress_command(*words, "--try", "num_warps=8", "--format", "json")
        assert json.loads(result.stdout)["kernels"][0]["untried_sizes"] == sizes, launch
