// What an instrumented launch did, by the lines of its PTX.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/occupancy.hpp"

namespace regpress {

// One basic block, or one instruction that accesses memory.
struct SiteCount {
  int line = 0;
  bool is_access = false;

  std::uint64_t runs = 0;     // executions by a warp
  std::uint64_t threads = 0;  // active threads, summed over the runs
  std::uint64_t passes = 0;   // through L1: one for each 128-byte line, or for each word in the busiest bank
  std::uint64_t sectors = 0;
  // What missed a simulated L1, and then a simulated L2.
  std::uint64_t l2_runs = 0;
  std::uint64_t l2_sectors = 0;
  std::uint64_t memory_runs = 0;
  std::uint64_t memory_sectors = 0;
  std::uint64_t new_sectors = 0;  // compulsory misses
};

// In the order in which the instrumented code keeps them.
inline constexpr std::array site_counters = {
    &SiteCount::runs,        &SiteCount::threads,        &SiteCount::passes,
    &SiteCount::sectors,     &SiteCount::l2_runs,        &SiteCount::l2_sectors,
    &SiteCount::memory_runs, &SiteCount::memory_sectors, &SiteCount::new_sectors};

inline constexpr int counted_sector_bytes = 32;

// How a launch used each page of global memory. Pages that lie far apart share an entry.
struct PageUse {
  static constexpr std::uint64_t page_bytes = 1 << 20;
  static constexpr std::uint64_t table_pages = 1 << 16;

  std::vector<std::uint64_t> table;  // the low half counts the bytes written, and the high half is 1 after a read

  [[nodiscard]] bool is_read(std::uint64_t address) const { return entry(address) >> 32U != 0; }
  [[nodiscard]] std::uint64_t written_bytes(std::uint64_t address) const { return entry(address) & UINT32_MAX; }
  [[nodiscard]] std::uint64_t entry(std::uint64_t address) const {
    return table.at(address / page_bytes % table_pages);
  }
};

// The main launch of a kernel in a capture.
struct CapturedLaunch {
  std::string gpu;
  Extent grid{};
  Extent block{};
  std::string parameters;  // empty if the launch was not recorded
  std::string ptx_file;
  std::vector<SiteCount> counts;
  std::optional<double> replay_us;
  std::optional<double> median_us;  // in the program

  // These cover the launches of every shape.
  std::optional<double> share;  // of the program's GPU time
  std::uint64_t launches = 0;
  std::uint64_t untimed_launches = 0;  // for which the share is an estimate
  std::size_t shapes = 0;
  std::string library;  // the vendor's library that launched it, if one did
};

}  // namespace regpress
