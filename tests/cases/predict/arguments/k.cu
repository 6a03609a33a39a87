struct Sizes { int rows, rounds, more[2]; };

__global__ void tokens(float* p, int count, int width, float scale) {
  float sum = 0;
#pragma unroll 1
  for (int t = blockIdx.x * blockDim.x + threadIdx.x; t < count * width; t += width) sum = sum * scale + p[t];
  p[threadIdx.x] = sum;
}

__global__ void strides(float* p, int rows, int columns) {
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * columns; i += gridDim.x * blockDim.x) p[i] *= 2;
}

__global__ void tiles(float* p, unsigned items) {
#pragma unroll 1
  for (unsigned tile = 0; tile < items / blockDim.x; ++tile) p[threadIdx.x] *= p[tile];
}

__global__ void window(float* p, float sigma, int extra) {
  const int radius = ceilf(3 * sigma + extra) - floorf(0.5f * sigma);
#pragma unroll 1
  for (int r = 0; r < radius; ++r) p[threadIdx.x] *= p[r];
}

__global__ void rows(float* p, int width) { p[blockIdx.y * width + blockIdx.x * blockDim.x + threadIdx.x] = 0; }

__global__ void in_struct(float* p, Sizes sizes) {
#pragma unroll 1
  for (int r = 0; r < sizes.rounds; ++r) p[threadIdx.x] *= p[r];
}
