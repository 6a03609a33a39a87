// The mock GPU: its memory, its modules and its streams. The structs are those that cuda.h leaves opaque.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cubin.hpp"
#include "memory.hpp"

struct CUfunc_st {
  CUmodule module = nullptr;
  std::string symbol;
  mock::KernelInfo info;
  std::map<CUfunction_attribute, int> attributes = {{CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 48 << 10},
                                                    {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1},
                                                    {CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 0}};
};

struct CUmod_st {
  mock::Cubin cubin;
  std::map<std::string, CUfunc_st> functions;
  std::map<std::string, CUdeviceptr> variables;
};

struct CUstream_st {
  CUcontext context = nullptr;
  bool is_legacy = false;
  bool is_blocking = true;  // it waits for the legacy stream, and that for it
  CUgraph capture = nullptr;
  bool is_invalidated = false;
};

struct CUarray_st {
  CUDA_ARRAY3D_DESCRIPTOR descriptor{.Format = CU_AD_FORMAT_FLOAT};
  std::vector<std::byte> rows;
};

struct CUevent_st {
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  std::optional<std::uint64_t> time_ns;  // empty until the stream reaches it
};

namespace mock {

struct Launch {
  CUfunction function = nullptr;
  CUlaunchConfig config{};
  std::string parameters;  // as they lie in the constant bank
  std::uint32_t correlation_id = 0;

  [[nodiscard]] std::uint32_t blocks() const { return config.gridDimX * config.gridDimY * config.gridDimZ; }
  [[nodiscard]] std::uint32_t block_threads() const { return config.blockDimX * config.blockDimY * config.blockDimZ; }
};

// Both GPUs of the mock machine, which share one address space as real ones do.
class Device {
 public:
  // Returns false if it is waiting for other work, and is then run again.
  using Work = std::function<bool()>;

  Memory memory;
  std::deque<CUstream_st> streams;
  std::deque<CUevent_st> events;
  std::deque<CUarray_st> arrays;
  std::map<std::uint64_t, CUDA_RESOURCE_DESC> objects;  // textures and surfaces, by handle

  CUmodule load(Cubin cubin);

  // Queued work runs only when the host waits for it, so that a missing synchronisation shows.
  void enqueue(CUstream stream, Work work) { queue_.emplace_back(stream, std::move(work)); }
  void launch(CUstream stream, const Launch& launch);
  void record(CUstream stream, CUevent event);
  // Runs what the stream needs, or all work if the stream is null, and returns whether that has ended. A fault is
  // sticky, as on a GPU: every later call throws it too.
  bool advance(CUstream stream);

 private:
  bool run(const Launch& launch, bool is_traced);
  void run_ready(const std::function<bool(CUstream)>& is_needed);

  std::deque<CUmod_st> modules_;
  std::list<std::pair<CUstream, Work>> queue_;
  std::uint64_t clock_ns_ = 1;  // simulated, so that every time is exact
  CUresult fault_ = CUDA_SUCCESS;
};

}  // namespace mock
