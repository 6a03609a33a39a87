#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
__device__ unsigned own_block() { return blockIdx.x; }
__device__ unsigned own_lane() { return threadIdx.x % 32; }

extern "C" {
// It moves a parameter, returns early, and tells its block from its thread.
__global__ void tiles(float* p, int n) {
  p += blockIdx.y * n;
  if (INDEX >= n) return;
  p[INDEX] += 1 + 100 * blockIdx.x + 10000 * gridDim.x + threadIdx.x * blockDim.x;
}

#ifdef __CUDACC__
__global__ void adds_up(float* p, int) { atomicAdd(p, INDEX); }
__global__ void shuffles(float* p, int) { p[INDEX] = __shfl_down_sync(~0U, p[INDEX], 1); }
__global__ void in_callee(float* p, int) { p[INDEX] = own_block(); }
__global__ void waits(float* p, int) { p[INDEX] = 1; __syncthreads(); p[INDEX + 1] += 1; }
__global__ void spins(volatile float* p, int) { while (p[blockIdx.x + 1] == 0) {} p[blockIdx.x] = 1; }
__global__ void takes_turns(float* p, int) { p[INDEX] = atomicAdd(p, 1); }
__global__ void lane_in_callee(float* p, int) { p[INDEX] = own_lane(); }
__global__ void leaves(float* p, int n) { if (INDEX >= n) asm volatile("exit;"); p[INDEX] = 1; }
#endif
}

void launch(float* p, int n, dim3 grid, dim3 block) {
  for (int step = 0; step < 1; ++step) tiles<<<grid, block>>>(p, n);
#ifdef __CUDACC__
  adds_up<<<grid, block>>>(p, n);
  shuffles<<<grid, block>>>(p, n);
  in_callee<<<grid, block>>>(p, n);
  waits<<<grid, block>>>(p, n);
  spins<<<grid, block>>>(p, n);
  takes_turns<<<grid, block>>>(p, n);
  lane_in_callee<<<grid, block>>>(p, n);
  leaves<<<grid, block>>>(p, n);
#endif
}
