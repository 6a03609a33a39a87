# Launches a RawKernel's code on the mock driver, which CuPy itself cannot use. CuPy's NVRTC compiles it.
import ctypes
import sys

import cupy
from cupy.cuda import nvrtc

mix = cupy.RawKernel(
    """extern "C" __global__ void mix(unsigned** table, int iterations) {
  unsigned* row = table[0] + (blockIdx.x * blockDim.x + threadIdx.x) * WIDTH;
  unsigned values[WIDTH];
  for (int i = 0; i < WIDTH; ++i) values[i] = row[i];
#pragma unroll 1
  for (int iteration = 0; iteration < iterations; ++iteration)
    for (int i = 0; i < WIDTH; ++i) values[i] = values[i] * values[(i + 1) % WIDTH] + 1;
  for (int i = 0; i < WIDTH; ++i) row[i] = values[i];
}"""
    + "".join(sys.argv[1:2]),
    "mix",
    options=("-DWIDTH=48", *sys.argv[2:]),
)

program = nvrtc.createProgram(mix.code, "mix.cu", [], [])
nvrtc.compileProgram(program, ["-arch=sm_90", "--no-cache", *mix.options])
driver = ctypes.CDLL("libcuda.so.1")
context, module, function, rows, table = (ctypes.c_void_p() for _ in range(5))
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxSetCurrent(context)
driver.cuModuleLoadData(ctypes.byref(module), nvrtc.getCUBIN(program))
driver.cuModuleGetFunction(ctypes.byref(function), module, b"mix")
driver.cuMemAlloc_v2(ctypes.byref(rows), ctypes.c_size_t(8 * 256 * 48 * 4))
driver.cuMemAlloc_v2(ctypes.byref(table), ctypes.c_size_t(8))
driver.cuMemcpyHtoD_v2(table, ctypes.byref(rows), ctypes.c_size_t(8))
iterations = ctypes.c_int(1)
arguments = (ctypes.c_void_p * 2)(ctypes.addressof(table), ctypes.addressof(iterations))
names = set(globals())
status = driver.cuLaunchKernel(function, 8, 1, 1, 256, 1, 1, 0, None, arguments, None)
print("status", status or driver.cuCtxSynchronize(), "new names", sorted(set(globals()) - names))
