#include "commands/predict/model/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "commands/predict/model/profile_passes.hpp"

namespace regpress {
namespace {

WarpWork plain_work_of(const PlainKernel& kernel, const LaunchContext& context) {
  const Rates& rates = context.rates;
  // The last block may be partly empty.
  const double threads = static_cast<double>(kernel.items) / context.warps();
  const double issue = threads / rates.fp32_lanes;
  const double alone = context.warp_size * context.simds / rates.fp32_lanes;
  const double dependent =
      rates.alu_cycles / (context.traits().issue == IssueModel::vliw ? 1 : kernel.independent_instructions);
  const double fetches = kernel.fetches > 0 || kernel.bytes_in == 0 ? kernel.fetches : std::ceil(kernel.bytes_in / 16);
  const double waits = std::ceil(fetches / kernel.loads_in_flight.value_or(default_loads_in_flight));
  const double latency = kernel.bytes_in > 0 || rates.l1_cycles == 0 ? rates.memory_cycles : rates.l1_cycles;
  WarpWork warp{.issue_cycles = kernel.alu * issue,
                .loaded_bytes = threads * kernel.bytes_in,
                .stored_bytes = threads * kernel.bytes_out,
                .read_bytes = threads * kernel.bytes_in,
                .written_bytes = threads * kernel.bytes_out,
                .chain_cycles = kernel.alu * std::max(alone, dependent),
                .wait_cycles = waits * latency,
                .waits = waits,
                .loads = fetches};
  warp.instructions[static_cast<std::size_t>(Pipe::fp32)] = kernel.alu;
  warp.instructions[static_cast<std::size_t>(Pipe::texture)] = kernel.fetches;
  warp.pipe_cycles[static_cast<std::size_t>(Pipe::texture)] = kernel.fetches * threads / rates.fetch_units;
  return warp;
}

void add_assumptions(Prediction& prediction, const Profile& profile) {
  if (std::ranges::count(prediction.loops, TripOrigin::assumed, &LoopCost::origin) > 0) {
    prediction.assumptions.push_back(
        fmt::format("Where a loop's length is not known: {} rounds, {} for one around others, and 1 if it strides by "
                    "the grid; --trips LINE=N sets it.",
                    assumed_inner_trips, assumed_outer_trips));
  }
  const auto has_unknown_bytes = [](const FunctionProfile& function) {
    return std::ranges::any_of(function.traffic, [&](const auto& it) {
      return function.instructions()[it.first].async_role == AsyncRole::bulk_copy && it.second.l2_bytes == 0 &&
             function.frequency_at(it.first) > 0;
    });
  };
  if (std::ranges::any_of(profile.functions, has_unknown_bytes))
    prediction.assumptions.emplace_back("The size of a copy by TMA is not known, so its traffic is left out.");
  if (profile.is_counted) return;
  std::set<Certainty> strides;
  for (const FunctionProfile& function : profile.functions) {
    for (const auto& [at, access] : function.summary.accesses) {
      if (function.instructions()[at].space != AddressSpace::local && function.frequency_at(at) > 0)
        strides.insert(access.address.stride_certainty);
    }
  }
  if (strides.contains(Certainty::assumed))
    prediction.assumptions.emplace_back("A stride that comes from a parameter is as long as a row of the launch.");
  if (strides.contains(Certainty::data))
    prediction.assumptions.emplace_back("Addresses that cannot be worked out are coalesced, and each is used once.");
}

void add_path_range(Prediction& prediction, Profile& profile, const KernelAnalysis& analysis,
                    const ThreadSample& sample) {
  Range<double> range{prediction.time_us, prediction.time_us};
  for (const PathChoice choice : {PathChoice::cheapest, PathChoice::costliest}) {
    estimate_frequencies(profile, analysis.code, sample, choice);
    const double time = time_us_of(total_work(profile, sample.context()), sample.context());
    range = {std::min(range.min, time), std::max(range.max, time)};
  }
  prediction.paths_us = range;
}

}  // namespace

Prediction prediction_of(const KernelAnalysis& analysis, const LaunchContext& context) {
  const ThreadSample sample(context);
  Profile profile = profile_of(analysis, sample);
  Prediction prediction{.is_counted = profile.is_counted};
  const WarpWork warp = add_cost_breakdown(prediction, profile, analysis, context);
  if (context.captured != nullptr) prediction.measured_us = context.captured->replay_us;
  prediction.next_step = predict_next_step(profile, warp, analysis.code, context);
  const auto& step = context.occupancy().next_step;
  prediction.more_occupancy = supported_effect_of(
      prediction, step && step->registers < context.row->kernel.registers && context.traits().takes_register_budget);
  prediction.time_range_us = time_range_of(prediction);
  prediction.inefficient_accesses = inefficient_accesses_in(profile, analysis, sample, prediction.time_us);
  if (warp.spill_bytes > 0) prediction.payoffs = payoffs_of(profile, context);
  for (const Instruction& instruction : analysis.instructions()) {
    if (instruction.indexes_registers && !prediction.indexed_register_access)
      prediction.indexed_register_access = analysis.source_location(instruction);
  }
  add_assumptions(prediction, profile);
  if (profile.has_unresolved_branches && !profile.is_counted) add_path_range(prediction, profile, analysis, sample);
  return prediction;
}

Prediction prediction_of(const PlainKernel& kernel, const LaunchContext& context) {
  const WarpWork warp = plain_work_of(kernel, context);
  Prediction prediction;
  add_time_and_bottleneck(prediction, warp, context);
  prediction.launch.items = kernel.items;
  // Plain numbers get the classic answer: the warps that are needed to keep the ALUs busy.
  if (kernel.alu > 0)
    prediction.latency.warps_for_dependencies =
        warp.chain_cycles / (kernel.alu * context.warp_size / context.rates.fp32_lanes);
  prediction.latency.warps_for_memory =
      std::max(prediction.latency.warps_for_memory, prediction.latency.warps_for_dependencies);
  for (ThroughputLimit& limit : prediction.limits) {
    if (limit.kind == Bottleneck::memory) limit.per_item = kernel.bytes_in + kernel.bytes_out;
    if (limit.microseconds > 0)
      limit.per_clock =
          limit.per_item * static_cast<double>(kernel.items) / (limit.microseconds * prediction.clock_mhz);
  }
  if (const auto& step = context.occupancy().next_step) {
    const double time_us = time_us_of(warp, context, step->blocks);
    prediction.next_step = {step->percent, time_us, time_us};
  }
  prediction.more_occupancy = occupancy_effect_of(prediction);
  return prediction;
}

TimeEstimate estimate_time(const KernelAnalysis& analysis, const LaunchContext& context) {
  const WarpWork warp = total_work(profile_of(analysis, ThreadSample(context)), context);
  double useful = (warp.loaded_bytes + warp.stored_bytes) / 4 / context.warp_size;
  for (const Pipe pipe : {Pipe::fp32, Pipe::fp64, Pipe::fp16, Pipe::tensor}) useful += warp.count_of(pipe);
  return {time_us_of(warp, context), useful};
}

}  // namespace regpress
