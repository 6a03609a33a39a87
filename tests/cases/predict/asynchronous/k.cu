#include <cuda_pipeline.h>

// Each round copies 4 KiB, and waits for all but the latest AHEAD copies.
template <int AHEAD>
__global__ void staged(const float4* in, float* out) {
  __shared__ float4 tiles[4][256];
  float sum = 0;
  const auto start = [&](int round) {
    __pipeline_memcpy_async(&tiles[round % 4][threadIdx.x], in + round * 256 + threadIdx.x, 16);
    __pipeline_commit();
  };
  for (int round = 0; round < AHEAD; ++round) start(round);
#pragma unroll 1
  for (int round = 0; round < 1000; ++round) {
    start(round + AHEAD);
    __pipeline_wait_prior(AHEAD);
    sum += tiles[round % 4][threadIdx.x].x;
  }
  out[threadIdx.x] = sum;
}
template __global__ void staged<0>(const float4*, float*);
template __global__ void staged<3>(const float4*, float*);

// One thread copies 16 KiB by TMA in each of 100 rounds.
extern "C" __global__ void bulk(const char* in, char* out) {
  __shared__ alignas(16) char tile[16384];
  __shared__ unsigned long arrived;
  const unsigned target = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrived);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier));
#pragma unroll 1
  for (int round = 0; round < 100; ++round) {
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 16384;" ::"r"(barrier));
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16384, [%2];" ::"r"(target),
                   "l"(in + (blockIdx.x * 100 + round) * 16384L), "r"(barrier));
    }
    asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }" ::"r"(barrier),
                 "r"(round % 2) : "memory");
  }
  if (tile[threadIdx.x] == 1) *out = 1;
}

// The loop's length is worked out in floats.
extern "C" __global__ void rooted(float* p, int area) {
  const int side = ceilf(sqrtf(area) * 1.5f);
#pragma unroll 1
  for (int k = 0; k < side; ++k) p[k * 256 + threadIdx.x] += 1;
}
