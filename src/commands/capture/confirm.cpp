// Replays each recorded launch once, and compares it with the program's own.
#include <algorithm>

#include "base/parallel.hpp"
#include "commands/capture/finish.hpp"
#include "commands/capture/replayer.hpp"
#include "target/cuda.hpp"

namespace regpress {
namespace {

// Kernels come hottest first. Each launch that stays costs a replay, so the cold ones are limited in number too.
void drop_cold_launches(capture::Manifest& manifest, const CaptureOptions& options) {
  constexpr int max_cold_launches = 16;
  std::uint64_t bytes = 0;
  int launches = 0;
  for (capture::CapturedKernel& kernel : manifest.kernels) {
    if (manifest.share_of(kernel).value_or(1) >= options.settings.least_share) continue;
    for (capture::Shape& shape : kernel.shapes) {
      if (shape.recorded_launch == 0) continue;
      const std::uint64_t more = capture::bytes_in(shape.regions);
      if (options.is_kept && bytes + more <= capture::cold_allowance_bytes && launches++ < max_cold_launches) {
        bytes += more;
      } else {
        shape.drop_recording(capture::cold_obstacle);
      }
    }
  }
}

// A small number among the parameters may have been taken for a handle.
void drop_unused_textures(const std::filesystem::path& folder, capture::CapturedKernel& kernel) {
  if (std::ranges::all_of(kernel.shapes, [](const capture::Shape& it) { return it.textures.empty(); }) ||
      may_use_textures(Buffer::open(folder / "code" / kernel.cubin)->bytes(), kernel.symbol))
    return;
  for (capture::Shape& shape : kernel.shapes) {
    shape.textures.clear();
    std::erase_if(shape.regions, [](const capture::Region& it) { return !it.array.empty(); });
  }
}

}  // namespace

void replay_each(const std::filesystem::path& folder, const capture::Manifest& manifest, const Progress& progress,
                 std::string_view task, const std::function<void(std::size_t kernel, std::size_t shape)>& work) {
  // A worker holds up to four copies of its launch's memory, and a context of its own.
  constexpr std::uint64_t shared_bytes = std::uint64_t{2} << 30;
  constexpr std::uint64_t context_bytes = 256 << 20;
  std::vector<std::pair<std::size_t, std::size_t>> launches;
  std::uint64_t largest = 0;
  for (std::size_t kernel = 0; kernel < manifest.kernels.size(); ++kernel) {
    const std::vector<capture::Shape>& shapes = manifest.kernels[kernel].shapes;
    for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
      if (shapes[shape].recorded_launch > 0) launches.emplace_back(kernel, shape);
      largest = std::max(largest, capture::bytes_in(shapes[shape].regions));
    }
  }
  capture::write_manifest(folder / capture::manifest_name, manifest);
  const auto workers = std::clamp<std::uint64_t>(shared_bytes / (largest + context_bytes), 1, usable_cores());
  parallel_for(launches.size(), static_cast<unsigned>(workers), progress, task,
               [&](std::size_t at) { work(launches[at].first, launches[at].second); });
}

void confirm_launches(const std::filesystem::path& folder, capture::Manifest& manifest, const CaptureOptions& options) {
  if (options.kernel_patterns.empty()) drop_cold_launches(manifest, options);
  for (capture::CapturedKernel& kernel : manifest.kernels) drop_unused_textures(folder, kernel);
  replay_each(folder, manifest, options.progress, "Checking the replays", [&](std::size_t kernel, std::size_t at) {
    capture::Shape& shape = manifest.kernels[kernel].shapes[at];
    std::string failure = failure_of([&] {
      shape.reproduction = std::max(shape.reproduction, Replayer(folder, manifest, kernel, at, {}).confirm());
    });
    if (failure.empty()) return;
    if (uses_device_heap(Buffer::open(folder / "code" / manifest.kernels[kernel].cubin)->bytes()))
      failure += ". Its file has kernels that allocate memory, and a capture does not save their heap";
    if (std::ranges::any_of(shape.regions, &capture::Region::is_partial))
      failure += ". Only part of a memory pool was saved; --whole-allocations saves all of it";
    shape.drop_recording(failure);
  });
}

}  // namespace regpress
