// The kernels of styles.cpp. host_kernels.cpp computes the same on the CPU, so change the two together.
#ifndef BIAS
#define BIAS 1
#endif
__constant__ float bias = BIAS;

// Every block does the same, so that a larger grid only takes longer.
#define ADD(name) \
  extern "C" __global__ void name(float* out, const float* in, size_t stride) { out[threadIdx.x] = in[threadIdx.x * stride] + bias; }
ADD(add_first)
ADD(add_second)
ADD(add_third)

// Each of a pair raises its flag, and waits for the other's.
#define MEET(name) \
  extern "C" __global__ void name(volatile int* mine, volatile int* theirs) { for (*mine = 1; *theirs == 0;) {} }
MEET(meet_left)
MEET(meet_right)
MEET(ncclDevKernel_AllReduce)
MEET(DelayKernel)

extern "C" __global__ void sample(float* out, cudaTextureObject_t line, cudaTextureObject_t image) {
  out[threadIdx.x] = tex1Dfetch<float>(line, threadIdx.x) + tex2D<float>(image, threadIdx.x % 8, threadIdx.x / 8);
}

extern "C" __global__ void paint(cudaSurfaceObject_t image) {
  const int x = threadIdx.x % 8 * sizeof(float), y = threadIdx.x / 8;
  surf2Dwrite(surf2Dread<float>(image, x, y) + 1, image, x, y);
}

extern "C" __global__ void unsteady(float* out) { *out = clock(); }

extern "C" __global__ void outsider(float* out) {
  unsigned sm;
  asm("mov.u32 %0, %%smid;" : "=r"(sm));
  out[sm] = 1;
}
