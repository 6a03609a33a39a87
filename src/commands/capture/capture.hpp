// `regpress capture`: records the launches of an unmodified CUDA program.
#pragma once

#include <set>

#include "base/progress.hpp"
#include "capture/manifest.hpp"
#include "capture/settings.hpp"
#include "commands/capture/result.hpp"
#include "toolchain/process.hpp"

namespace regpress {

struct CaptureOptions {
  std::string folder;
  std::vector<std::string> command;
  std::vector<std::string> kernel_patterns;  // the others are counted and timed, but not recorded
  capture::Settings settings{.max_bytes = std::uint64_t{16} << 30, .least_share = 0.01};
  bool is_kept = true;            // for later, so it also has the cold kernels that are small, and is made compact
  bool outlives_program = false;  // a signal that would end regpress ends only the program
  bool counts = false;            // --count; without a command, it counts in the existing capture
  Progress progress;
};

// The folder appears whole or not at all, and replaces nothing but an earlier capture.
CaptureReport capture_program(const CaptureOptions& options);

struct TimedRun {
  Outcome outcome;
  std::optional<double> kernels_us;
  std::set<std::pair<std::string, capture::CapturedExtent>> launches;  // the hash of a cubin, and a block
};

// Runs a program with its kernels timed and nothing recorded.
TimedRun time_program(const Words& command, const std::filesystem::path& directory);

constexpr Extent extent_of(const capture::CapturedExtent& it) { return {it[0], it[1], it[2]}; }

std::vector<LaunchShape> shapes_of(const capture::CapturedKernel& kernel);
// Whether it is a vendor library's and was not recorded.
bool is_left_to_library(const capture::CapturedKernel& kernel);
// Why the kernel cannot be replayed; empty if it can.
std::string obstacle_of(const capture::CapturedKernel& kernel);

// --count: replays the launches of the kernels that match with instrumented code, and adds their counts and a replayed
// time. A failure is only a warning.
void count_launches(const std::string& folder, capture::Manifest& manifest, const std::vector<std::string>& patterns,
                    Diagnostics& diagnostics);

}  // namespace regpress
