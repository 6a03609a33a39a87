#include "load/capture.hpp"

#include <algorithm>

#include "capture/chunks.hpp"

namespace regpress {

std::size_t main_shape(const capture::CapturedKernel& kernel) {
  const auto weight = [](const capture::Shape& it) {
    return std::tuple(it.recorded_launch > 0, it.total_us, it.launches);
  };
  return static_cast<std::size_t>(std::ranges::max_element(kernel.shapes, {}, weight) - kernel.shapes.begin());
}

bool is_launched_in_phase(const capture::CapturedKernel& kernel) {
  return kernel.launches() > 0 ||
         std::ranges::all_of(kernel.shapes, [](const auto& it) { return it.skipped_launches == 0; });
}

GpuChoice gpu_of(const capture::Manifest& manifest) {
  return choose_gpu(find_gpu(manifest.gpu) != nullptr ? manifest.gpu : manifest.architecture);
}

std::string ptx_of(const std::string& folder, const capture::CapturedKernel& kernel) {
  return std::string(Buffer::open(std::filesystem::path(folder) / "code" / kernel.ptx)->bytes());
}

std::optional<Kernel> read_captured(const std::string& folder, const capture::Manifest& manifest,
                                    const capture::CapturedKernel& kernel, NameTable& names) {
  if (kernel.cubin.empty()) return std::nullopt;
  const auto buffer = capture::read_code(folder, kernel.cubin);
  // `report --run` keeps no folder.
  const Module module{.file = manifest.is_timed_only && !manifest.command.empty() ? manifest.command.front() : folder,
                      .image = Image{.file = folder, .payload = {.buffer = buffer, .stored = buffer->bytes()}}};
  for (Kernel& found : target_for(ImageKind::cubin).read_image(buffer->bytes(), module, names).kernels) {
    if (found.name->symbol != kernel.symbol) continue;
    const capture::Shape& shape = kernel.shapes[main_shape(kernel)];
    found.declared.framework_threads = static_cast<int>(capture::volume(shape.block));
    found.declared.dynamic_shared_bytes = shape.dynamic_shared_bytes;
    found.declared.captured = std::make_shared<const CapturedLaunch>(
        CapturedLaunch{.gpu = manifest.gpu,
                       .grid = {shape.grid[0], shape.grid[1], shape.grid[2]},
                       .block = {shape.block[0], shape.block[1], shape.block[2]},
                       .parameters = shape.parameters,
                       .ptx_file = kernel.ptx.empty() ? "" : std::filesystem::path(folder) / "code" / kernel.ptx,
                       .counts = shape.counts,
                       .replay_us = shape.replay_us,
                       .median_us = shape.median_us,
                       .share = manifest.share_of(kernel),
                       .launches = kernel.launches(),
                       .untimed_launches = kernel.untimed_launches(),
                       .shapes = static_cast<std::size_t>(
                           std::ranges::count_if(kernel.shapes, [](const auto& it) { return it.launches > 0; })),
                       .library = kernel.library});
    found.provisional = false;
    add_code_hashes({&found, 1}, buffer->bytes());
    return std::move(found);
  }
  throw Error("the capture is damaged: code/{} lacks it", kernel.cubin);
}

LoadResult read_capture(const std::string& folder, const InputOptions& options, NameTable& names) {
  LoadResult loaded;
  loaded.diagnostics.attempt(folder, [&] {
    const capture::Manifest manifest = capture::read_manifest(std::filesystem::path(folder) / capture::manifest_name);
    for (const auto& captured : manifest.kernels) {
      if (!is_launched_in_phase(captured)) continue;
      const std::string name = names.name_of(captured.symbol)->demangled;
      loaded.diagnostics.attempt(fmt::format("{}: {}", folder, name), [&] {
        auto kernel = read_captured(folder, manifest, captured, names);
        if (!kernel) loaded.diagnostics.warn(folder, fmt::format("{} has no figures: {}", name, captured.obstacle));
        if (kernel && (!options.gpu || options.gpu->rank_of(kernel->module->arch)))
          loaded.kernels.push_back(std::move(*kernel));
      });
    }
  });
  return loaded;
}

}  // namespace regpress
