#include "commands/predict/model/warp_work.hpp"

#include <algorithm>
#include <cmath>

namespace regpress {
namespace {

// A GPU that lacks the pipe emulates each instruction with many FP32 instructions.
double cycles_at(double lanes, const LaunchContext& context) {
  constexpr double emulated = 32;
  return context.warp_size / (lanes > 0 ? lanes : context.rates.fp32_lanes / emulated);
}

double pipe_cycles_of(const Instruction& instruction, const Traffic& traffic, const LaunchContext& context) {
  const Rates& rates = context.rates;
  const double bytes = traffic.threads * instruction.access_bytes;
  switch (instruction.pipe) {
    case Pipe::fp32:
      return cycles_at(rates.fp32_lanes, context);
    case Pipe::multiply:
    case Pipe::integer:
      return cycles_at(rates.integer_lanes, context);
    case Pipe::fp64:
      return cycles_at(rates.fp64_lanes, context);
    case Pipe::fp16:
      return cycles_at(rates.fp16_lanes > 0 ? rates.fp16_lanes : rates.fp32_lanes, context);
    case Pipe::special:
      return cycles_at(rates.special_lanes, context);
    case Pipe::convert:
      return cycles_at(rates.convert_lanes, context);
    case Pipe::tensor:
      return instruction.flops / std::max(rates.tensor_flops, 2 * rates.fp32_lanes);
    case Pipe::texture:
      return traffic.threads / rates.fetch_units;
    case Pipe::shared:
      return std::max({traffic.passes,
                       instruction.accesses_memory() ? bytes / line_bytes : context.warp_size / rates.shared_banks}) *
             bank_bytes * rates.shared_banks / rates.shared_bytes;
    case Pipe::load_store:
      // On a VLIW GPU, stores take a separate export path.
      if (context.traits().issue == IssueModel::vliw) return 0;
      return std::max(
          traffic.threads / rates.load_store_lanes,
          rates.l1_bytes > 0
              ? std::max(traffic.passes * std::min<double>(line_bytes, 2 * rates.l1_bytes), bytes) / rates.l1_bytes
              : 0);
    // A scalar unit issues one instruction a cycle. Either each SIMD has its own, or the compute unit's SIMDs share
    // one.
    case Pipe::scalar:
      return context.traits().issue == IssueModel::port_per_kind && context.warp_size == context.rates.issue_lanes
                 ? 1
                 : 1.0 / context.simds;
    case Pipe::control:
      break;
  }
  return 0;
}

}  // namespace

void WarpWork::add(const WarpWork& other, double times) {
  for (std::size_t pipe = 0; pipe < instructions.size(); ++pipe) {
    instructions[pipe] += times * other.instructions[pipe];
    pipe_cycles[pipe] += times * other.pipe_cycles[pipe];
  }
  for (const auto member :
       {&WarpWork::issue_cycles, &WarpWork::loaded_bytes, &WarpWork::stored_bytes, &WarpWork::l2_bytes,
        &WarpWork::async_l2_bytes, &WarpWork::read_bytes, &WarpWork::written_bytes, &WarpWork::scattered_l2_bytes,
        &WarpWork::scattered_memory_bytes, &WarpWork::spill_bytes, &WarpWork::serialized_writes, &WarpWork::barriers,
        &WarpWork::chain_cycles, &WarpWork::wait_cycles, &WarpWork::waits, &WarpWork::loads, &WarpWork::slots})
    this->*member += times * other.*member;
  if (times > 0) slowest_warp_cycles = std::max(slowest_warp_cycles, other.slowest_warp_cycles);
}

double WarpWork::memory_bytes() const {
  const double unwritten = written_bytes > 0 ? std::max(0.0, 1 - (stored_bytes / written_bytes)) : 0;
  return read_bytes + (written_bytes * (1 + std::min(1.0, 1.15 * unwritten)));
}

WarpWork demand_of(const Instruction& instruction, const Traffic& traffic, const LaunchContext& context) {
  const auto pipe = static_cast<std::size_t>(instruction.pipe);
  const bool is_load = instruction.operation == Operation::load;
  WarpWork work{.serialized_writes = traffic.serialized_writes,
                .barriers = instruction.operation == Operation::barrier ? 1.0 : 0.0,
                .slots = static_cast<double>(instruction.slots)};
  work.instructions.at(pipe) = 1;
  work.pipe_cycles.at(pipe) = pipe_cycles_of(instruction, traffic, context);
  // NVIDIA issues everything through one port. AMD has a port for each kind, but all arithmetic shares one pipe.
  if (context.traits().issue == IssueModel::single_port) {
    work.issue_cycles = context.warp_size / context.rates.issue_lanes;
  } else if (is_vector_alu(instruction.pipe)) {
    work.issue_cycles = std::max(work.pipe_cycles.at(pipe), context.warp_size / context.rates.issue_lanes);
  }
  const double requested =
      instruction.async_role == AsyncRole::bulk_copy ? traffic.l1_bytes : traffic.threads * instruction.access_bytes;
  if (instruction.spill == SpillStorage::memory) work.spill_bytes = requested;
  if (instruction.pipe != Pipe::load_store && instruction.pipe != Pipe::texture) return work;
  (is_load ? work.loaded_bytes : work.stored_bytes) = instruction.space != AddressSpace::local ? requested
                                                      : is_load                                ? 0
                                                                                               : traffic.memory_bytes;
  work.l2_bytes = traffic.l2_bytes;
  if (instruction.async_role != AsyncRole::none) work.async_l2_bytes = traffic.l2_bytes;
  work.scattered_l2_bytes = traffic.scatter * traffic.l2_bytes;
  work.scattered_memory_bytes = traffic.scatter * traffic.memory_bytes;
  work.read_bytes = instruction.operation == Operation::store ? 0 : traffic.memory_bytes;
  work.written_bytes = is_load ? 0 : traffic.memory_bytes;
  work.loads = is_load && traffic.threads > 0 ? 1 : 0;
  return work;
}

std::vector<WarpWork> work_of(const FunctionProfile& function, const LaunchContext& context) {
  std::vector<WarpWork> per_instruction(function.instructions().size());
  for (Index at = 0; at < per_instruction.size(); ++at) {
    const auto traffic = function.traffic.find(at);
    per_instruction[at].add(demand_of(function.instructions()[at],
                                      traffic != function.traffic.end() ? traffic->second : Traffic{}, context),
                            function.frequency_at(at));
  }
  add_stall_cycles(per_instruction, function, context);
  std::vector<double> in_loop(function.loops.size());
  for (Index at = 0; at < per_instruction.size(); ++at) {
    Index loop = function.graph().loop_at(at);
    if (loop == no_index) continue;
    while (function.graph().loops()[loop].parent != no_index) loop = function.graph().loops()[loop].parent;
    in_loop[loop] += per_instruction[at].cycles_alone();
    const double entries = function.entries(loop);
    if (entries > 0 && entries < 1) per_instruction[at].slowest_warp_cycles = in_loop[loop] / entries;
  }
  return per_instruction;
}

WarpWork total_work(const Profile& profile, const LaunchContext& context) {
  WarpWork total;
  for (const FunctionProfile& function : profile.functions) {
    for (const WarpWork& work : work_of(function, context)) total.add(work);
  }
  return total;
}

}  // namespace regpress
