#include "device.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "host_kernels.hpp"
#include "status.hpp"
#include "tracing.hpp"

namespace mock {
namespace {

// How many of the launch's blocks fit on one SM of an H100.
std::uint32_t resident_blocks(const Launch& launch) {
  const std::uint32_t warps = (launch.block_threads() + 31) / 32;
  const std::uint32_t registers_per_warp = 32 * ((launch.function->info.registers + 7) / 8 * 8);
  const std::uint32_t shared_bytes = launch.config.sharedMemBytes + 1024;
  return std::min({32U, 64 / warps, 65536 / (warps * registers_per_warp), (228 * 1024) / shared_bytes});
}

// Every kernel is latency-bound and runs on one SM, in waves of 10 µs. Code with fewer registers is therefore faster.
std::uint64_t duration_ns(const Launch& launch) {
  constexpr std::uint64_t wave_ns = 10'000;
  const std::uint32_t resident = resident_blocks(launch);
  return wave_ns * ((launch.blocks() + resident - 1) / resident);
}

bool waits_for(CUstream later, CUstream earlier) {
  return later == earlier || (later->context == earlier->context && later->is_blocking && earlier->is_blocking &&
                              (later->is_legacy || earlier->is_legacy));
}

}  // namespace

CUmodule Device::load(Cubin cubin) {
  CUmod_st& module = modules_.emplace_back(CUmod_st{.cubin = std::move(cubin)});
  for (const auto& [symbol, info] : module.cubin.kernels) module.functions[symbol] = {&module, symbol, info};
  for (const auto& [name, value] : module.cubin.initial_values) {
    const CUdeviceptr address = module.variables[name] = memory.allocate(value.size());
    // The mock's programs and kernels know a static variable by its name in the source.
    if (name.starts_with("__nv_static_")) module.variables[name.substr(name.rfind('_') + 1)] = address;
    std::memcpy(memory.range(address, value.size()).data(), value.data(), value.size());
  }
  return &module;
}

void Device::launch(CUstream stream, const Launch& launch) {
  const int max_shared_bytes = launch.function->attributes.at(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  require(launch.blocks() > 0 && launch.block_threads() > 0 && launch.block_threads() <= 1024);
  require(std::cmp_less_equal(launch.config.sharedMemBytes, max_shared_bytes));
  require(resident_blocks(launch) > 0, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  enqueue(stream, [this, launch, is_traced = traces_kernels()] { return run(launch, is_traced); });
}

bool Device::run(const Launch& launch, bool is_traced) {
  if (!run_on_host(launch, *this)) return false;
  const CUlaunchConfig& config = launch.config;
  CUpti_ActivityKernel10 record{};
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.start = clock_ns_;
  record.end = clock_ns_ += duration_ns(launch);
  record.gridX = static_cast<int>(config.gridDimX);
  record.gridY = static_cast<int>(config.gridDimY);
  record.gridZ = static_cast<int>(config.gridDimZ);
  record.blockX = static_cast<int>(config.blockDimX);
  record.blockY = static_cast<int>(config.blockDimY);
  record.blockZ = static_cast<int>(config.blockDimZ);
  record.dynamicSharedMemory = static_cast<int>(config.sharedMemBytes);
  record.correlationId = launch.correlation_id;
  record.name = launch.function->symbol.c_str();
  if (is_traced) trace_kernel(record);
  return true;
}

void Device::record(CUstream stream, CUevent event) {
  require(event->context == stream->context, CUDA_ERROR_INVALID_HANDLE);
  event->stream = stream;
  event->time_ns.reset();
  enqueue(stream, [this, event] { return (event->time_ns = clock_ns_).has_value(); });
}

void Device::run_ready(const std::function<bool(CUstream)>& is_needed) {
  std::set<CUstream> held;
  for (auto item = queue_.begin(); item != queue_.end() && fault_ == CUDA_SUCCESS;) {
    const auto holds_it = [&](CUstream earlier) { return waits_for(item->first, earlier); };
    try {
      if (is_needed(item->first) && std::ranges::none_of(held, holds_it) && item->second()) {
        item = queue_.erase(item);
      } else {
        held.insert(item++->first);
      }
    } catch (const DriverError& error) {
      fault_ = error.status;
    }
  }
}

bool Device::advance(CUstream stream) {
  const auto has_ended = [&] {
    return std::ranges::none_of(queue_, [&](const auto& item) { return stream == nullptr || item.first == stream; });
  };
  run_ready([&](CUstream it) { return it == stream; });
  if (!has_ended()) run_ready([](CUstream) { return true; });
  require(fault_ == CUDA_SUCCESS, fault_);
  return has_ended();
}

}  // namespace mock
