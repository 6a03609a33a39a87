struct Shape {
  int taps;
  float gain;
  const float* in;
  int unused;
};
__constant__ int spacing;

extern "C" __global__ void filter(float* out, Shape shape, float scale, float offset) {
  float sum = offset;
  for (int k = 0; k < shape.taps; ++k) sum += shape.gain * shape.in[threadIdx.x + k * spacing];
  out[threadIdx.x] = sum / scale;
}
