import triton
import triton.language as tl


@triton.jit
def product(a, b, c, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)
    columns = tl.program_id(1) * N + tl.arange(0, N)
    inner = tl.arange(0, K)
    total = tl.zeros((M, N), tl.float32)
    for k in range(0, n, K):
        left = tl.load(a + rows[:, None] * n + k + inner[None, :])
        right = tl.load(b + (k + inner[:, None]) * n + columns[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * n + columns[None, :], total.to(tl.float16))


@triton.jit
def scale(source, target, factor, SIZE: tl.constexpr):
    places = tl.program_id(0) * SIZE + tl.arange(0, SIZE)
    tl.store(target + places, tl.load(source + places) * factor)


@triton.jit
def column_sums(source, target, rows, SIZE: tl.constexpr, BLOCKS: tl.constexpr = 1):
    """BLOCKS is only for the grid."""
    total = tl.zeros((SIZE,), tl.float32)
    for row in range(rows):
        total += tl.load(source + row * SIZE + tl.arange(0, SIZE))
    tl.store(target + tl.arange(0, SIZE), total)
