// Finds the machine code of each partition of a Triton kernel with specialised warps.
#pragma once

#include <span>

#include "analysis/kernel_analysis.hpp"

namespace regpress {

// setmaxnreg acts on four warps at a time, and takes multiples of 8 from 24 to 256.
inline constexpr int group_warps = 4;
inline constexpr int register_step = 8;
inline constexpr int fewest_group_registers = 24;
inline constexpr int most_group_registers = 256;

constexpr int round_down_to_step(int registers) { return registers / register_step * register_step; }

// Its spill instructions, or 0 if they are not its own fault.
inline int own_spills(const Partition& it) { return it.use && it.use->is_starved ? it.use->spills : 0; }

// Partitions that have to share one count of registers.
struct PartitionGroup {
  std::vector<const Partition*> members;
  int warps = 0;                // with the idle ones that fill it up
  int requested_registers = 0;  // 0 for the default partition
};

// The default partition comes first. Triton packs the workers from the largest down.
std::vector<PartitionGroup> groups_of(std::span<const Partition> partitions);

// Gives each partition the use of the stretch of code that has its source lines.
std::vector<Partition> with_register_use(std::vector<Partition> partitions, const KernelAnalysis& analysis);

}  // namespace regpress
