#include "commands/predict/model/profile_passes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace regpress {
namespace {

// Unrolling repeats each access and each floating-point operation, and multiplies the induction variable's step. The
// unroll factor is the greatest common divisor of those counts.
int unroll_factor_of(const FunctionProfile& function, Index loop) {
  std::map<std::pair<LocationId, std::string_view>, std::int64_t> repeats;
  std::map<std::string_view, std::int64_t> others;
  for (const Index member : function.graph().members(loop)) {
    const BasicBlock& block = function.graph().blocks()[member];
    for (Index at = block.first; block.loop == loop && at < block.end; ++at) {
      const Instruction& it = function.instructions()[at];
      const bool is_work = is_math_or_memory(it.operation) && it.space != AddressSpace::constant;
      ++others[it.mnemonic()];
      if (is_work && it.spill == SpillStorage::none)
        repeats[{it.location, it.mnemonic()}] +=
            it.space == AddressSpace::shared ? std::max(1, it.access_bytes / 4) : 1;
    }
  }
  std::int64_t common = function.summary.loops[loop].step;
  for (const auto& [kind, count] : repeats) common = std::gcd(common, count);
  if (repeats.empty())
    common = std::gcd(common, std::ranges::max_element(others, {}, [](const auto& it) { return it.second; })->second);
  return function.summary.loops[loop].exit == no_index ? 1 : static_cast<int>(common);
}

// A grid-stride loop is assumed to run once, because the launch is assumed to cover its data.
bool is_grid_stride(const LoopSummary& loop, const LaunchContext& context) {
  // An unknown parameter is assumed to be as large as the launch, so a step that may be one proves nothing.
  if ((loop.inputs & grid_size_bit) == 0 && std::popcount(loop.inputs) > 1) return false;
  const std::int64_t step = loop.step;
  constexpr std::int64_t min_width = 17;
  for (std::size_t axis = 0; axis < context.grid.size(); ++axis) {
    const std::int64_t width = context.grid.at(axis) * context.block.at(axis);
    if (width >= min_width && step > 0 && (step % width == 0 || (step >= min_width && step == context.grid.at(axis))))
      return true;
  }
  return false;
}

// The compiler puts a bulk copy in a loop over the lanes that ask for it, and programs let only one lane ask.
bool only_picks_lane(const FunctionProfile& function, Index loop) {
  std::set<AsyncRole> roles;
  for (const Index member : function.graph().members(loop)) {
    const BasicBlock& block = function.graph().blocks()[member];
    for (Index at = block.first; at < block.end; ++at) roles.insert(function.instructions()[at].async_role);
  }
  return function.summary.loops[loop].step == 0 && roles == std::set{AsyncRole::none, AsyncRole::bulk_copy};
}

const TripCount* given_for(const Instruction& latch, const LoopSummary& summary, const KernelAnalysis& analysis,
                           const LaunchContext& context) {
  const TripCount* found = nullptr;
  for (const TripCount& count : context.trips) {
    const bool is_for_all = !count.line && !count.address;
    if (is_for_all ? found == nullptr && !summary.trips : names_loop(count, latch, analysis)) found = &count;
  }
  return found;
}

}  // namespace

bool names_loop(const TripCount& count, const Instruction& latch, const KernelAnalysis& analysis) {
  const SourceLocation location = analysis.source_location(latch);
  if (count.address == location.address || count.line == location.line) return true;
  const auto frames = analysis.user_frames(latch);
  const SourceIndex* const source = frames.empty() ? nullptr : analysis.source(frames.front());
  const SourceFunction* const around = source != nullptr ? source->function_at(location.line) : nullptr;
  if (around == nullptr || !count.line) return false;
  // Any line within the source loop selects it.
  return around->loop_around(*count.line) != nullptr &&
         around->loop_around(*count.line) == around->loop_around(location.line);
}

std::vector<LoopTrips> trip_counts_of(const FunctionProfile& function, const KernelAnalysis& analysis,
                                      const LaunchContext& context) {
  const std::vector<Loop>& loops = function.graph().loops();
  std::vector<LoopTrips> all(loops.size());

  std::map<Index, Index> previous;  // by parent
  for (const Index header : function.graph().reverse_postorder()) {
    if (!function.graph().is_header(header)) continue;
    const Index loop = function.graph().loop_of(header);
    const LoopSummary& summary = function.summary.loops[loop];
    const Instruction& latch = function.instructions()[loops[loop].latch];
    LoopTrips& own = all[loop];
    own = {.unroll_factor = unroll_factor_of(function, loop), .location = analysis.source_location(latch)};
    const Index sibling = std::exchange(previous.try_emplace(loops[loop].parent, no_index).first->second, loop);
    // The remainder loop follows the unrolled loop that was made from the same source line.
    const bool is_remainder = sibling != no_index && all[sibling].unroll_factor > own.unroll_factor &&
                              all[sibling].location.line == own.location.line;
    const TripCount* const given = given_for(latch, summary, analysis, context);
    if (only_picks_lane(function, loop) || (given == nullptr && summary.trips)) {
      own.trips = summary.trips.value_or(1);
      own.origin = TripOrigin::constant;
      continue;
    }
    // The unrolled loop takes all the iterations, even a fractional number, and its remainder loop takes none.
    const double wanted = is_remainder                       ? 0
                          : given != nullptr                 ? given->trips
                          : is_grid_stride(summary, context) ? own.unroll_factor
                          : loops[loop].is_innermost         ? assumed_inner_trips
                                                             : assumed_outer_trips;
    own.trips = wanted / own.unroll_factor;

    own.origin = given != nullptr ? TripOrigin::given : TripOrigin::assumed;
  }
  return all;
}

}  // namespace regpress
