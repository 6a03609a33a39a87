// What regpress asks of the capture library. It travels in the program's environment.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace regpress::capture {

struct Settings {
  std::filesystem::path folder;
  std::uint64_t max_bytes = 0;               // 0 to count and time only
  std::vector<std::string> symbol_patterns;  // globs; if there are any, only these kernels are recorded
  double least_share = 0;                    // of the GPU time, for a kernel to be hot
  std::uint64_t skipped_launches = 0;
  std::string range;  // a glob for the NVTX ranges that are the phase
  bool stops_when_done = false;
  bool saves_whole_allocations = false;
  bool times_all = false;  // also where launches come in quick succession

  static Settings from_environment();
  // NAME=VALUE
  [[nodiscard]] std::vector<std::string> to_environment() const;
};

// How long to wait for work that shows no progress: REGPRESS_PATIENCE seconds, or 5.
std::chrono::milliseconds patience();

}  // namespace regpress::capture
