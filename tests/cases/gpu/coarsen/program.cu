// A template with blocks of four threads, an odd grid, and numbers in a struct and in constant memory.
#include <cstdio>
#include <vector>

struct Filter {
  const float* in;
  int taps;
  float gain;
};
__constant__ int spacing = 3;

template <typename T>
__global__ void smooth(T* out, Filter filter, int n) {
  const int i = blockIdx.x * 4 + threadIdx.x;
  if (i >= n) return;
  T sum = gridDim.x;
  for (int k = 0; k < filter.taps; ++k) sum += filter.in[(i + k * spacing) % n];
  out[i] = sum * filter.gain;
}

int main() {
  constexpr int n = 1000001;
  std::vector<float> host(n);
  for (int i = 0; i < n; ++i) host[i] = i % 101;
  float *in, *out;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
  cudaMemcpy(in, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  for (int step = 0; step < 4; ++step) smooth<<<(n + 3) / 4, 4>>>(out, {in, 9, 0.5f}, n);
  cudaMemcpy(host.data(), out, n * sizeof(float), cudaMemcpyDeviceToHost);
  double total = 0;
  for (const float it : host) total += it;
  printf("%s %.1f\n", cudaGetErrorString(cudaGetLastError()), total);
}
