// `regpress prune`: which configurations of a Triton kernel are worth compiling and timing.
#pragma once

#include "model/report.hpp"

namespace regpress {

enum class PruneReason : std::uint8_t { none, threads, shared_memory, spills };

struct Configuration {
  std::string file;
  int warps = 0;
  int carried_registers = 0;
  std::optional<int> register_limit;  // for a block of this size; empty if there is no such block
  std::int64_t least_shared_bytes = 0;
  PruneReason reason = PruneReason::none;
};

struct PruneReport {
  std::vector<Configuration> configurations;
  Diagnostics diagnostics;
};

// Each file is the GPU IR of one configuration. Without a GPU's name, the IR's own target is taken.
PruneReport prune(const std::vector<std::string>& files, const std::optional<std::string>& gpu, bool is_strict);

}  // namespace regpress
