// The result of `capture`, and the types that describe a replayed launch.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/extent.hpp"
#include "capture/manifest.hpp"
#include "model/diagnostics.hpp"

namespace regpress {

// How replayed output compares with the original's, from the best to the worst.
enum class Verification : std::uint8_t { not_run, identical, within_tolerance, unverified, wrong, failed };

inline constexpr std::array<std::string_view, 6> verification_ids = {"not_run",    "identical", "within_tolerance",
                                                                     "unverified", "wrong",     "failed"};

// A median with its 95% confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  int samples = 0;
};

struct ReplayOptions {
  bool keeps_cache_warm = false;
  // The relative error allowed in the output. If empty, a buffer that the original fills deterministically must match.
  std::optional<double> tolerance;
};

struct LaunchShape {
  Extent grid{};
  Extent block{};
  std::uint32_t dynamic_shared_bytes = 0;
  std::uint64_t launches = 0;
  std::optional<double> median_us;
  bool is_recorded = false;
  std::optional<std::uint64_t> aliased_launches;  // with two pointers into one allocation
  capture::Reproduction reproduction = capture::Reproduction::unchecked;
  std::uint64_t untimed_launches = 0;
  std::optional<Estimate> speedup;  // of the best variant
};

struct CaptureRow {
  std::string name;
  std::string symbol;
  std::optional<double> share;
  std::vector<LaunchShape> shapes;
  bool has_ptx = false;
  std::string obstacle;
  std::optional<std::int64_t> bytes_touched;  // by its main launch, if that was counted
  std::string library;
  bool has_source = false;
};

struct CaptureReport {
  std::string folder;
  std::string gpu;
  int program_status = 0;
  bool was_stopped = false;  // by --stop-when-done
  std::int64_t bytes = 0;
  std::vector<CaptureRow> kernels;
  Diagnostics diagnostics;
};

}  // namespace regpress
