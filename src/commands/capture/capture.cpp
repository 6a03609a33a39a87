#include "commands/capture/capture.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/embedded.hpp"
#include "capture/chunks.hpp"
#include "commands/capture/finish.hpp"
#include "load/capture.hpp"
#include "target/gpu_lookup.hpp"
#include "target/target.hpp"
#include "toolchain/scratch.hpp"
#include "toolchain/tools.hpp"
#include "toolchain/worker.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;
using capture::CapturedKernel;
using capture::Manifest;

// The capture library has no demangler, so it looks for the kernel's bare name inside each symbol.
Words symbol_patterns(const Words& patterns) {
  Words globs;
  for (const std::string& pattern : patterns) {
    const std::string_view name = std::string_view(pattern).substr(0, pattern.find_first_of("<("));
    globs.push_back(fmt::format("*{}*", name.substr(name.find_last_of(": ") + 1)));
  }
  return globs;
}

std::optional<std::int64_t> bytes_touched_by(const CapturedKernel& kernel) {
  const std::vector<SiteCount>& counts = kernel.shapes[main_shape(kernel)].counts;
  if (counts.empty()) return std::nullopt;
  std::uint64_t sectors = 0;
  for (const SiteCount& site : counts) sectors += site.new_sectors;
  return sectors * counted_sector_bytes;
}

CaptureReport report_of(const Manifest& manifest, const fs::path& folder) {
  CaptureReport report{.folder = folder, .gpu = manifest.gpu, .was_stopped = manifest.was_stopped};
  for (const std::string& fault : manifest.errors) report.diagnostics.warn(manifest.command.front(), fault);
  for (const CapturedKernel& kernel : manifest.kernels) {
    if (!is_launched_in_phase(kernel)) continue;
    report.kernels.push_back({demangle(kernel.symbol), kernel.symbol, manifest.share_of(kernel), shapes_of(kernel),
                              !kernel.ptx.empty(), obstacle_of(kernel), bytes_touched_by(kernel), kernel.library,
                              !kernel.cupy_source.empty()});
  }
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    report.bytes += entry.is_regular_file() ? static_cast<std::int64_t>(entry.file_size()) : 0;
  return report;
}

// Returns the program's environment.
Words prepare_injection(const Scratch& staging, capture::Settings settings) {
  // Throws here, and not inside the program.
  static_cast<void>(capture::patience());
  fs::create_directory(staging.path("code"));
  fs::create_directory(staging.path("memory"));
  static_cast<void>(staging.write(capture::source_script, embedded_file("python/kernel_source.py")));
  settings.folder = staging.folder();
  const std::string library = own_part("libregpress-capture.so");
  Words variables = concatenated(
      settings.to_environment(),
      {"CUDA_INJECTION64_PATH=" + library, "REGPRESS_CUPTI=" + find_tool(Tool::cupti).value_or("").string()});
  if (!settings.range.empty()) variables.push_back("NVTX_INJECTION64_PATH=" + library);
  return variables;
}

void require_launches(const Manifest& manifest, const CaptureOptions& options, int status) {
  if (std::ranges::any_of(manifest.kernels, is_launched_in_phase)) return;
  const std::string& program = options.command.front();
  if (!manifest.kernels.empty()) {
    const capture::Settings& phase = options.settings;
    throw Error(
        "{} launched no kernel{}{}", program,
        phase.skipped_launches > 0 ? fmt::format(" after the {} that --skip leaves out", phase.skipped_launches) : "",
        phase.range.empty() ? "" : fmt::format(" inside an NVTX range named '{}'", phase.range));
  }
  const bool has_capable_gpu =
      std::ranges::any_of(installed_gpus(), [](const Gpu* gpu) { return gpu->target->traits.can_replay; });
  throw Error("{} ended with status {} and no CUDA kernel was seen{}", program, status,
              !manifest.errors.empty() ? ": " + manifest.errors.front()
              : has_capable_gpu        ? ""
                                       : ". Capturing needs an NVIDIA GPU: there is no capture or replay for AMD's");
}

// A framework loads over 100 MB of libraries' code, which is kept only for its figures.
void compress_library_code(const fs::path& folder, Manifest& manifest) {
  std::set<std::string> in_use = {""};
  for (const CapturedKernel& kernel : manifest.kernels) {
    if (!is_left_to_library(kernel)) in_use.insert(kernel.cubin);
  }
  for (CapturedKernel& kernel : manifest.kernels) {
    if (!in_use.contains(kernel.cubin)) kernel.cubin = capture::compress_code(folder, kernel.cubin);
  }
}

// Deletes what replaced snapshots and killed processes left, and keeps the program's data from other users.
void seal(const fs::path& folder, Manifest& manifest) {
  manifest.loaded_binaries.clear();
  for (CapturedKernel& kernel : manifest.kernels) {
    for (capture::Shape& shape : kernel.shapes) {
      for (capture::Region& region : shape.regions) region.result.clear();
    }
  }
  std::set<std::string> needed = manifest.chunks();
  for (const CapturedKernel& kernel : manifest.kernels) needed.insert({kernel.cubin, kernel.ptx, kernel.cupy_source});
  needed.emplace(capture::manifest_name);
  capture::write_manifest(folder / capture::manifest_name, manifest);
  const std::vector<fs::directory_entry> entries(fs::recursive_directory_iterator(folder), {});
  for (const fs::directory_entry& entry : entries) {
    fs::permissions(entry,
                    entry.is_directory() ? fs::perms::owner_all : fs::perms::owner_read | fs::perms::owner_write);
    if (!entry.is_directory() && !needed.contains(entry.path().filename())) fs::remove(entry);
  }
}

CaptureReport record(const CaptureOptions& options) {
  if (options.command.empty()) throw Error("--run needs a program");
  const fs::path folder = (fs::absolute(options.folder) / "").lexically_normal().parent_path();
  if (fs::exists(folder) && !capture::is_capture(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw Error("{} exists and is no capture, so it is left alone", options.folder);
  const Scratch staging(folder.string() + ".part-");
  capture::Settings settings = options.settings;
  settings.symbol_patterns = symbol_patterns(options.kernel_patterns);
  if (options.progress) options.progress("", 0, 0);
  const int status = run_attached(options.command, prepare_injection(staging, settings), options.outlives_program);
  if (options.progress) options.progress("Reading the capture", 0, 0);
  Manifest manifest = merged(process_manifests(staging.folder(), options));
  require_launches(manifest, options, status);
  manifest.command = options.command;
  manifest.is_timed_only = settings.max_bytes == 0;
  if (!manifest.is_timed_only) attach_ptx(manifest, staging.folder() / "code");
  confirm_launches(staging.folder(), manifest, options);
  if (options.is_kept && !manifest.is_timed_only) {
    trim_launches(staging.folder(), manifest, options.progress);
    compress_library_code(staging.folder(), manifest);
  }
  seal(staging.folder(), manifest);
  // After the exchange an earlier capture is in the scratch folder, and is deleted with it.
  if (::renameat2(AT_FDCWD, staging.folder().c_str(), AT_FDCWD, folder.c_str(), RENAME_EXCHANGE) != 0) {
    fs::remove_all(folder);
    fs::rename(staging.folder(), folder);
  }
  CaptureReport report = report_of(manifest, options.folder);
  report.program_status = status;
  if (status != 0 && !manifest.was_stopped)
    report.diagnostics.warn(options.command.front(),
                            fmt::format("it ended with status {}; what it launched until then was captured", status));
  return report;
}

}  // namespace

std::vector<LaunchShape> shapes_of(const CapturedKernel& kernel) {
  std::vector<LaunchShape> shapes;
  for (const capture::Shape& it : kernel.shapes)
    shapes.push_back({extent_of(it.grid), extent_of(it.block), it.dynamic_shared_bytes, it.launches, it.median_us,
                      it.recorded_launch > 0, it.aliased_launches, it.reproduction, it.untimed_launches});
  return shapes;
}

bool is_left_to_library(const CapturedKernel& kernel) {
  return !kernel.library.empty() && kernel.shapes[main_shape(kernel)].recorded_launch == 0;
}

std::string obstacle_of(const CapturedKernel& kernel) {
  const capture::Shape& shape = kernel.shapes[main_shape(kernel)];
  if (shape.recorded_launch > 0) return {};
  return !shape.obstacle.empty()    ? shape.obstacle
         : !kernel.obstacle.empty() ? kernel.obstacle
                                    : "--kernel left it out of the capture";
}

TimedRun time_program(const Words& command, const fs::path& directory) {
  const Scratch staging;
  TimedRun timed{
      .outcome = run(
          {.words = command, .directory = directory, .variables = prepare_injection(staging, {.times_all = true})})};
  const Manifest manifest = merged(process_manifests(staging.folder(), {}));
  for (const CapturedKernel& kernel : manifest.kernels) {
    for (const capture::Shape& shape : kernel.shapes) timed.launches.emplace(kernel.cubin, shape.block);
  }
  const double total = manifest.total_us();
  if (total > 0 && manifest.is_complete != false) timed.kernels_us = total;
  return timed;
}

CaptureReport capture_program(const CaptureOptions& options) {
  if (!options.counts) return record(options);
  const CaptureReport recorded = options.command.empty() ? CaptureReport{} : record(options);
  if (!capture::is_capture(options.folder)) throw Error("{} is no capture; --run PROGRAM makes one", options.folder);
  const fs::path file = fs::path(options.folder) / capture::manifest_name;
  Manifest manifest = capture::read_manifest(file);
  Diagnostics diagnostics = recorded.diagnostics;
  if (options.progress) options.progress("Counting", 0, 0);
  count_launches(options.folder, manifest, options.kernel_patterns, diagnostics);
  capture::write_manifest(file, manifest);
  CaptureReport report = report_of(manifest, options.folder);
  report.program_status = recorded.program_status;
  report.diagnostics = std::move(diagnostics);
  if (std::ranges::none_of(report.kernels, [](const CaptureRow& it) { return it.bytes_touched.has_value(); }))
    report.diagnostics.fail(options.folder, "no launch could be counted");
  return report;
}

}  // namespace regpress
