// Runs the launches of kernels.inc on the host, one thread after the other, and prints what they leave.
#include <cstdio>
#include <vector>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __builtin_assume(condition) if (!(condition)) __builtin_trap()

struct uint3 { unsigned x, y, z; };
struct dim3 {
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};
uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

template <typename Kernel>
auto on_host(Kernel kernel, dim3 grid, dim3 block) {
  return [=](auto... arguments) {
    gridDim = grid, blockDim = block;
    fprintf(stderr, "%ux%u of %ux%u; ", grid.x, grid.y, block.x, block.z);
    for (unsigned at = 0; at < grid.x * grid.y * block.x * block.z; ++at) {
      threadIdx = {at % block.x, 0, at / block.x % block.z};
      blockIdx = {at / block.x / block.z % grid.x, at / block.x / block.z / grid.x, 0};
      kernel(arguments...);
    }
  };
}

#include "kernels.inc"

int main() {
  for (const auto [blocks, threads] : {std::pair(16, 32), {13, 32}, {1, 32}, {13, 16}}) {
    std::vector<float> data(4096);
    launch(data.data(), blocks * threads - 3, dim3(blocks, 2), threads);
    for (const float it : data) printf("%.0f\n", it);
  }
}
