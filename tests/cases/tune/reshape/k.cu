#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
__device__ unsigned lane() { return threadIdx.x % 32; }

extern "C" {
__global__ void strides(float* p, int n) {
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) p[i] *= 2;
}
__global__ void plane(float* p, int n) { p[(blockIdx.y * blockDim.y + threadIdx.y) * n + INDEX] = 1; }
__global__ void rows(float* p, int n) { p[blockIdx.y * n + INDEX] = 1; }

// Each of these can tell its block.
__global__ void fixed_size(float* p, int) { p[blockIdx.x * 64 + threadIdx.x] = 1; }
__global__ void in_callee(float* p, int) { p[INDEX] = lane(); }
__global__ void first_block(float* p, int) { if (blockIdx.x == 0) p[INDEX] = 1; }
__global__ void counts_blocks(float* p, int) { p[INDEX] = gridDim.x; }
__global__ void crosses_axes(float* p, int) { p[blockIdx.x * blockDim.y + threadIdx.x] = 1; }
__global__ void shuffles(float* p, int) { p[INDEX] = __shfl_down_sync(~0U, p[INDEX], 1); }
__global__ void waits(float* p, int) { p[INDEX] = 1; __syncthreads(); p[INDEX + 1] += 1; }
__global__ void chooses(float* p, int n) { p[n > 0 ? INDEX : threadIdx.x] = 1; }
}

void launch(float* p, int n, dim3 grid, dim3 block) {
  if (n > 0)
    strides<<<grid, block>>>(p, n);
  else
    plane<<<grid, block, 0, 0>>>(p, n);
  rows<<<grid, block>>>(p, n);
  fixed_size<<<grid, block>>>(p, n);
  in_callee<<<grid, block>>>(p, n);
  first_block<<<grid, block>>>(p, n);
  counts_blocks<<<grid, block>>>(p, n);
  crosses_axes<<<grid, block>>>(p, n);
  shuffles<<<grid, block>>>(p, n);
  waits<<<grid, block>>>(p, n);
  chooses<<<grid, block>>>(p, n);
}
