// A Gluon kernel starts from the GPU IR, which fixes its warps. Its registers can still be capped, and split otherwise
// between its partitions.
#pragma once

#include "commands/tune/knob.hpp"

namespace regpress {

// "worker_num_regs@N" stands among a change's keywords for entry N of that list in the call of warp_specialize.
inline constexpr std::string_view worker_registers_prefix = "worker_num_regs@";
inline std::string worker_registers_key(int worker) { return fmt::format("{}{}", worker_registers_prefix, worker); }

// The entries that the kernel asks for, as such keywords.
std::map<std::string, int> requested_split(std::span<const Partition> partitions);

// "worker_num_regs=[192, 24]", with the keywords' entries in place of the kernel's. Empty if they change none.
std::string split_text(std::span<const Partition> partitions, const std::map<std::string, int>& keywords);

// Writes maxnreg and the split into the GPU IR. Throws for a worker that the kernel does not have.
std::string with_register_settings(std::string ir, std::span<const Partition> partitions,
                                   const std::map<std::string, int>& keywords);

// Moves the registers that some partitions leave unused to those that spill. The mildest change comes first.
Changes better_splits(const TunableKernel& tunable);

}  // namespace regpress
