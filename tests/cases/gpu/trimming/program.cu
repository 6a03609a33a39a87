// One kernel reads 16 MiB of a pool of 96 MiB that is full of noise, and overwrites another 16 MiB of it.
#include <cstdio>
#include <random>
#include <vector>

#ifndef LIMIT
#define LIMIT n
#endif

__global__ void scramble(unsigned* out, const unsigned* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < LIMIT) out[i] = in[i] * 2654435761U;
}

int main() {
  constexpr int n = 4 << 20;
  std::vector<unsigned> noise(6 * n);
  std::mt19937 random;
  for (unsigned& it : noise) it = random();
  unsigned* pool;
  cudaMalloc(&pool, noise.size() * sizeof(unsigned));
  cudaMemcpy(pool, noise.data(), noise.size() * sizeof(unsigned), cudaMemcpyHostToDevice);
  for (int step = 0; step < 4; ++step) scramble<<<n / 256, 256>>>(pool + 3 * n, pool, n);
  puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
