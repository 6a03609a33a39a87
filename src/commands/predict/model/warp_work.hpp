// What a warp demands of each part of the GPU, and how long it takes when it runs alone.
#pragma once

#include <array>
#include <vector>

#include "commands/predict/model/profile.hpp"

namespace regpress {

struct WarpWork {
  using ByPipe = std::array<double, pipe_ids.size()>;

  ByPipe instructions{};
  ByPipe pipe_cycles{};  // for which the warp occupies each pipe of the compute unit
  double issue_cycles = 0;
  double loaded_bytes = 0;  // as the threads request them from global memory
  double stored_bytes = 0;
  double l2_bytes = 0;
  double async_l2_bytes = 0;  // those of them that the warp does not queue for
  double read_bytes = 0;      // from device memory
  double written_bytes = 0;
  double scattered_l2_bytes = 0;  // weighted by Traffic::scatter
  double scattered_memory_bytes = 0;
  double spill_bytes = 0;
  double serialized_writes = 0;
  double barriers = 0;
  double chain_cycles = 0;  // issue and arithmetic latency
  double wait_cycles = 0;   // stalled on memory
  double waits = 0;         // the number of those stalls
  double loads = 0;
  double slots = 0;                // filled in VLIW bundles
  double slowest_warp_cycles = 0;  // of a warp that runs a loop which most warps skip; add() keeps the maximum

  void add(const WarpWork& other, double times = 1);
  [[nodiscard]] double count_of(Pipe pipe) const { return instructions.at(static_cast<std::size_t>(pipe)); }
  [[nodiscard]] double cycles_of(Pipe pipe) const { return pipe_cycles.at(static_cast<std::size_t>(pipe)); }
  [[nodiscard]] double cycles_alone() const { return chain_cycles + wait_cycles; }
  // A sector that is only partly written has to be read first, and that read is included.
  [[nodiscard]] double memory_bytes() const;
};

// The work of one execution, without the stalls that add_stall_cycles finds.
WarpWork demand_of(const Instruction& instruction, const Traffic& traffic, const LaunchContext& context);

// Simulates one warp that runs alone: it issues in order, and a scoreboard stalls it until its operands are ready.
// Adds the chain and wait cycles to `per_instruction`, which must already hold each instruction's pipe cycles.
void add_stall_cycles(std::vector<WarpWork>& per_instruction, const FunctionProfile& function,
                      const LaunchContext& context);
double load_latency(const Traffic& traffic, const LaunchContext& context);

// By instruction, summed over its executions by an average warp.
std::vector<WarpWork> work_of(const FunctionProfile& function, const LaunchContext& context);
WarpWork total_work(const Profile& profile, const LaunchContext& context);

}  // namespace regpress
