#include "runtime/replay_graph.hpp"

#include "capture/difference.hpp"
#include "runtime/replay_launch.hpp"
#include "runtime/replay_memory.hpp"
#include "runtime/replay_textures.hpp"

namespace regpress::runtime {
namespace {

using capture::Reproduction;

bool is_far(const Difference& it) {
  return it.words > 0 && capture::relative_distance(it.as_floats, it.as_doubles) > capture::atomics_tolerance;
}

void run_copy_or_fill(const capture::GraphStep& step) {
  if (step.source != 0) {
    driver("cuMemcpyAsync", step.target, step.source, step.bytes, nullptr);
  } else if (step.value_bytes == sizeof(std::uint32_t)) {
    driver("cuMemsetD32Async", step.target, step.value, step.bytes / sizeof(std::uint32_t), nullptr);
  } else if (step.value_bytes == sizeof(std::uint16_t)) {
    driver("cuMemsetD16_v2", step.target, static_cast<std::uint16_t>(step.value), step.bytes / sizeof(std::uint16_t));
  } else {
    driver("cuMemsetD8_v2", step.target, static_cast<std::uint8_t>(step.value), step.bytes);
  }
}

class GraphReplay {
 public:
  GraphReplay(std::filesystem::path capture, const capture::GraphLaunch& graph, std::uint64_t max_bytes)
      : capture_(std::move(capture)),
        regions_(graph.regions),
        textures_(graph.textures, graph.regions),
        chunks_(capture_, max_bytes) {
    for (capture::Region& region : regions_) {
      std::size_t bytes = 0;
      if (!region.name.empty())
        driver("cuModuleGetGlobal_v2", &region.address, &bytes, module_for(region.module), region.name.c_str());
      if (region.is_allocation())
        allocations_.add(
            {region.address, region.bytes, region.is_host ? Allocation::Kind::host : Allocation::Kind::device});
    }
  }

  void restore() const {
    for (const capture::Region& region : regions_) {
      upload(capture_, region, textures_.address_of(region));
      textures_.fill_array(region);
    }
  }

  void launch(const capture::CapturedKernel& kernel, const capture::Shape& shape, const std::string& parameters) {
    launch_captured(function_of(module_for(kernel.cubin), kernel.symbol), kernel, shape, parameters,
                    {shape.grid, shape.block, shape.dynamic_shared_bytes}, timer_);
    driver("cuCtxSynchronize");
  }

  void copy_or_fill(const capture::GraphStep& step) const {
    if (step.source != 0 && !allocations_.holding(step.source))
      throw Error("it copies from memory that is neither the GPU's nor pinned");
    // No kernel can see a copy to other memory.
    if (allocations_.holding(step.target)) run_copy_or_fill(step);
  }

  void record(const capture::CapturedKernel& kernel, capture::Shape& shape, const std::string& parameters) {
    SnapshotRoots roots{.parameters = parameters,
                        .allocations = allocations_,
                        .textures = textures_.live(),
                        .longest_us = shape.median_us};
    for (const capture::Region& it : regions_) {
      if (it.module == kernel.cubin)
        roots.variables.push_back({.name = it.name, .address = it.address, .bytes = it.bytes});
    }
    driver("cuCtxSynchronize");
    SnapshotTaker taker(current_context(), chunks_);
    Snapshot snapshot = taker.before_launch(roots);
    launch(kernel, shape, parameters);
    taker.after_launch(snapshot.regions);
    shape.recorded_launch = 1;
    shape.parameters = parameters;
    shape.regions = std::move(snapshot.regions);
    shape.textures = std::move(snapshot.textures);
    shape.obstacle.clear();
  }

  // Compares the memory with the program's. A region may differ from it if `run_again` shows that it also differs from
  // itself, as when one kernel adds with atomics and later ones round the sums.
  [[nodiscard]] Reproduction check_result(const std::function<void()>& run_again) const {
    constexpr int max_reruns = 3;
    const Comparer comparer;
    textures_.read_surfaces();
    bool is_exact = true;
    std::map<const capture::Region*, DeviceAddress> first_results;  // of the regions that are far from the program's
    for (const capture::Region& region : regions_) {
      const Difference it = difference_from_program(capture_, region, textures_.address_of(region), comparer);
      is_exact &= it.words == 0;
      if (is_far(it)) first_results[&region] = duplicate(textures_.address_of(region), region.bytes);
    }
    if (first_results.empty()) return is_exact ? Reproduction::exact : Reproduction::near;
    for (int rerun = 0; rerun < max_reruns; ++rerun) {
      run_again();
      textures_.read_surfaces();
      std::erase_if(first_results, [&](const auto& entry) {
        const auto& [region, first] = entry;
        return is_far(comparer.compare(first, textures_.address_of(*region), region->bytes));
      });
      if (first_results.empty()) return Reproduction::varies;
    }
    throw Error("the result differs from the program's");
  }

 private:
  Handle module_for(const std::string& cubin) {
    Handle& module = modules_[cubin];
    if (module == nullptr) driver("cuModuleLoad", &module, (capture_ / "code" / cubin).c_str());
    return module;
  }

  std::filesystem::path capture_;
  std::vector<capture::Region> regions_;  // with the variables' addresses in this process
  ReplayTextures textures_;
  capture::ChunkWriter chunks_;
  Allocations allocations_;
  std::map<std::string, Handle> modules_;
  EventTimer timer_;
};

}  // namespace

void record_graph_steps(const std::filesystem::path& capture, capture::Manifest& manifest,
                        const capture::GraphLaunch& graph, std::uint64_t max_bytes,
                        const std::function<void()>& on_progress) {
  GraphReplay replay(capture, graph, max_bytes);
  std::vector<capture::Shape*> recorded;
  // Only the first run finds shapes that are still to be recorded.
  const auto run = [&] {
    replay.restore();
    for (const capture::GraphStep& step : graph.steps) {
      on_progress();
      if (!step.kernel) {
        replay.copy_or_fill(step);
        continue;
      }
      capture::CapturedKernel& kernel = manifest.kernels.at(*step.kernel);
      capture::Shape& shape = kernel.shapes.at(step.shape);
      if (step.is_wanted && shape.recorded_launch == 0) {
        replay.record(kernel, shape, step.parameters);
        recorded.push_back(&shape);
      } else {
        replay.launch(kernel, shape, step.parameters);
      }
    }
    on_progress();
  };
  run();
  const Reproduction reproduction = replay.check_result(run);
  for (capture::Shape* const shape : recorded) shape->reproduction = reproduction;
}

}  // namespace regpress::runtime
