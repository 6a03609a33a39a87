#pragma once

#include <optional>
#include <set>

#include "model/tile.hpp"

namespace regpress {

// What the machine code does with the registers that one setmaxnreg leaves it, up to the next one.
struct RegisterUse {
  int registers = 0;  // in each thread
  int peak_live = 0;
  SourceLocation peak;
  int spills = 0;           // instructions that store to memory or load from it
  bool is_starved = false;  // it spills for want of registers of its own
};

// The warps that run one branch of Triton's warp_specialize.
struct Partition {
  std::optional<int> worker;  // its position among the workers; empty for the default partition
  int warps = 0;
  std::optional<int> requested_registers;  // the default partition gets what the workers leave
  std::vector<Tile> tiles;                 // at its own peak, largest first
  std::set<SourceLocation> lines;
  std::optional<RegisterUse> use;  // empty if its machine code was not found

  [[nodiscard]] bool is_starved() const { return use && use->is_starved; }
};

}  // namespace regpress
