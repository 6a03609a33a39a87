// With a known width, the array fits in registers.
extern "C" __global__ void mirror(const float* in, float* out, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float near[64], sum = 0;
  for (int k = 0; k < width; ++k) near[k] = in[i + k];
  for (int k = 0; k < width; ++k) sum += near[k] * near[width - 1 - k];
  out[i] = sum;
}
