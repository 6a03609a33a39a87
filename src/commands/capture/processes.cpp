// Reads and merges the manifests of a program's processes.
#include <algorithm>
#include <map>

#include "commands/capture/finish.hpp"
#include "commands/capture/replayer.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

// A process that was killed or found the disk full may name a cubin that it never wrote.
void drop_missing_code(capture::Manifest& manifest, const fs::path& code) {
  for (capture::CapturedKernel& kernel : manifest.kernels) {
    if (fs::exists(code / kernel.cubin)) continue;
    kernel.cubin.clear();
    kernel.obstacle = "its code could not be saved";
    for (capture::Shape& shape : kernel.shapes) shape.drop_recording(kernel.obstacle);
  }
}

// Returns the shapes that the graph is still to record, and unmarks its other steps.
std::vector<capture::Shape*> wanted_shapes(capture::Manifest& manifest, capture::GraphLaunch& graph,
                                           const CaptureOptions& options) {
  const bool takes_cold = !options.kernel_patterns.empty() ||
                          (options.is_kept && capture::bytes_in(graph.regions) <= capture::cold_allowance_bytes);
  std::vector<capture::Shape*> shapes;
  for (capture::GraphStep& step : graph.steps) {
    if (!step.is_wanted) continue;
    capture::CapturedKernel& kernel = manifest.kernels.at(step.kernel.value_or(0));
    capture::Shape& shape = kernel.shapes.at(step.shape);
    const bool is_cold = !takes_cold && manifest.share_of(kernel).value_or(1) < options.settings.least_share;
    if (is_cold && shape.recorded_launch == 0) shape.obstacle = capture::cold_obstacle;
    step.is_wanted = !is_cold && shape.recorded_launch == 0;
    if (step.is_wanted) shapes.push_back(&shape);
  }
  return shapes;
}

// The latest launch of a graph goes first, as the least likely to be a warm-up.
void record_graphs(const fs::path& file, capture::Manifest& manifest, const CaptureOptions& options) {
  constexpr int step_patience = 12;
  for (; !manifest.graphs.empty(); manifest.graphs.pop_back()) {
    const std::vector<capture::Shape*> wanted = wanted_shapes(manifest, manifest.graphs.back(), options);
    if (wanted.empty()) continue;
    if (options.progress) options.progress("Replaying a graph", 0, 0);
    const std::string failure = failure_of([&] {
      capture::write_manifest(file, manifest);
      start_replay_worker(
          {file, "graph", std::to_string(manifest.graphs.size() - 1), std::to_string(options.settings.max_bytes)},
          step_patience * capture::patience());
    });
    for (capture::Shape* const shape : wanted) shape->obstacle = "it is in a graph, and " + failure;
    if (failure.empty()) manifest = capture::read_manifest(file);
  }
}

template <typename T>
std::optional<T> sum_of_known(const std::optional<T>& left, const std::optional<T>& right) {
  return left || right ? std::optional(left.value_or(0) + right.value_or(0)) : std::nullopt;
}

void merge_shape(capture::Shape& into, capture::Shape from) {
  // Medians do not add up, so that of the process with more launches stands for both.
  const auto median =
      from.median_us && (from.launches > into.launches || !into.median_us) ? from.median_us : into.median_us;
  if (into.recorded_launch == 0 && from.recorded_launch > 0) std::swap(into, from);
  into.median_us = median;
  if (!into.varying_parameters.empty()) {
    into.add_variation(into.parameters, from.parameters);
    into.add_variation(from.varying_parameters, std::string(from.varying_parameters.size(), '\0'));
  }
  if (from.varying_parameters.empty()) into.varying_parameters.clear();
  into.launches += from.launches;
  into.skipped_launches += from.skipped_launches;
  into.untimed_launches += from.untimed_launches;
  into.aliased_launches = sum_of_known(into.aliased_launches, from.aliased_launches);
  into.total_us = sum_of_known(into.total_us, from.total_us);
}

void merge_kernel(std::vector<capture::CapturedKernel>& kernels, capture::CapturedKernel added) {
  const auto known = std::ranges::find_if(kernels, [&](const capture::CapturedKernel& it) {
    return it.symbol == added.symbol && it.cubin == added.cubin && it.obstacle == added.obstacle;
  });
  if (known == kernels.end()) {
    kernels.push_back(std::move(added));
    return;
  }
  std::map<decltype(capture::Shape().configuration()), std::size_t> indices;
  for (const capture::Shape& shape : known->shapes) indices.emplace(shape.configuration(), indices.size());
  for (capture::Shape& shape : added.shapes) {
    const auto index = indices.find(shape.configuration());
    index == indices.end() ? known->shapes.push_back(std::move(shape))
                           : merge_shape(known->shapes[index->second], std::move(shape));
  }
}

}  // namespace

std::vector<fs::path> files_with_extension(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<capture::Manifest> process_manifests(const fs::path& folder, const CaptureOptions& options) {
  std::vector<capture::Manifest> manifests;
  for (const fs::path& file : files_with_extension(folder, ".process")) {
    capture::Manifest& manifest = manifests.emplace_back(capture::read_manifest(file));
    record_graphs(file, manifest, options);
    drop_missing_code(manifest, folder / "code");
  }
  return manifests;
}

capture::Manifest merged(std::vector<capture::Manifest> processes) {
  std::ranges::stable_sort(processes, std::greater(), &capture::Manifest::total_us);
  capture::Manifest all;
  for (capture::Manifest& part : processes) {
    std::ranges::copy_if(part.errors, std::back_inserter(all.errors),
                         [&](const std::string& it) { return std::ranges::find(all.errors, it) == all.errors.end(); });
    std::erase_if(part.kernels, [](const capture::CapturedKernel& kernel) {
      return std::ranges::all_of(kernel.shapes, [](const auto& it) { return it.launches + it.skipped_launches == 0; });
    });
    if (part.kernels.empty()) continue;
    if (all.gpu.empty()) std::tie(all.gpu, all.architecture) = std::tie(part.gpu, part.architecture);
    if (all.is_complete != false) all.is_complete = part.is_complete;
    all.was_stopped |= part.was_stopped;
    std::ranges::copy_if(part.loaded_binaries, std::back_inserter(all.loaded_binaries), [&](const std::string& it) {
      return std::ranges::find(all.loaded_binaries, it) == all.loaded_binaries.end();
    });
    for (capture::CapturedKernel& kernel : part.kernels) {
      if (part.architecture != all.architecture) {
        kernel.obstacle = capture::other_gpu_obstacle(part.gpu);
        for (capture::Shape& shape : kernel.shapes) shape.drop_recording(kernel.obstacle);
      }
      merge_kernel(all.kernels, std::move(kernel));
    }
  }
  std::ranges::stable_sort(all.kernels, std::greater(), &capture::CapturedKernel::total_us);
  return all;
}

}  // namespace regpress
