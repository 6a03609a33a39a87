#include "analysis/explanation.hpp"

#include <algorithm>
#include <set>

namespace regpress {
namespace {

// The number of registers up to the highest that the code names, which is how the compiler counts them.
int span_of(const KernelAnalysis& analysis) {
  std::array<int, 2> highest{};
  for (const Function& function : analysis.code.functions) {
    for (const Instruction& instruction : function.instructions) {
      for (const auto* const operands : {&instruction.results, &instruction.sources}) {
        for_each_register(*operands, [&](Register reg, const Operand&) {
          if (is_per_thread(reg))
            highest.at(reg / registers_per_file) = std::max(highest.at(reg / registers_per_file), index_of(reg) + 1);
        });
      }
    }
  }
  const bool is_separate = analysis.row.gpu != nullptr && analysis.row.gpu->accumulators == Accumulators::separate;
  return is_separate || highest[1] == 0 ? std::ranges::max(highest) : round_up(highest[0], 4) + highest[1];
}

std::optional<AllocationGap> gap_of(const KernelAnalysis& analysis) {
  const auto declared = analysis.row.kernel.registers;
  if (!declared) return std::nullopt;
  const int span = std::max(span_of(analysis), analysis.pressure.peak_live());
  const int above = *declared - span;
  const int reserved = std::clamp(above, 0, analysis.code.reserved_registers);
  return AllocationGap{.reserved = reserved,
                       .layout = span - analysis.pressure.peak_live(),
                       .unused = std::max(0, above - reserved),
                       .reallocated = std::max(0, -above)};
}

void add_peaks(const KernelAnalysis& analysis, Explanation& explanation) {
  const FunctionPressure& kernel = analysis.pressure.kernel();
  explanation.peak_live = analysis.pressure.peak_live();
  explanation.peak = analysis.source_location(analysis.instructions()[kernel.peak]);
  for (Index at = 0; at < kernel.counts.size(); ++at) {
    const auto& [vectors, accumulators, scalars, predicates] = kernel.counts[at];
    explanation.peak_accumulator = std::max(explanation.peak_accumulator, accumulators);
    explanation.peak_scalar = std::max(explanation.peak_scalar, scalars);
    explanation.peak_predicate = std::max(explanation.peak_predicate, predicates);
    if (analysis.instructions()[at].flow != Flow::call)
      explanation.peak_outside_calls = std::max(explanation.peak_outside_calls, kernel.live[at]);
  }
}

std::optional<int> next_step_live_of(const KernelAnalysis& analysis) {
  const auto& occupancy = analysis.row.occupancy;
  // With setmaxnreg the declared count is an average over warps, and no line has to fit it.
  if (!occupancy || !occupancy->next_step || !occupancy->limiters.has(Resource::registers) ||
      !analysis.code.register_reallocations.empty())
    return std::nullopt;
  return occupancy->next_step->registers - analysis.code.reserved_registers;
}

}  // namespace

Explanation explanation_of(const KernelAnalysis& analysis, bool with_listing) {
  Explanation explanation{.unknown_opcodes = analysis.code.unknown_opcodes,
                          .register_flag = analysis.code.register_flag,
                          .gap = gap_of(analysis),
                          .next_step_live = next_step_live_of(analysis),
                          .local_memory = local_memory_of(analysis),
                          .spills = spill_sites(analysis),
                          .calls = call_sites(analysis),
                          .double_promotions = double_promotions(analysis),
                          .slow_trigonometry = slow_trigonometry_sites(analysis),
                          .source = source_pressure(analysis)};
  for (const Function& function : analysis.code.functions)
    explanation.instructions += static_cast<int>(function.instructions.size());
  for (const auto& [address, count] : analysis.code.register_reallocations) explanation.reallocations.push_back(count);
  add_peaks(analysis, explanation);
  add_holders(analysis, explanation);
  if (explanation.next_step_live) explanation.out_of_reach = floor_above(analysis, *explanation.next_step_live);
  explanation.folded_files = analysis.folded_files();
  explanation.has_lines = !explanation.source.empty();
  constexpr Index context = 8;
  const Index peak = analysis.pressure.kernel().peak;
  if (with_listing) {
    explanation.listing = listing_pressure(analysis, 0, no_index);
  } else if (!explanation.has_lines) {
    explanation.listing = listing_pressure(analysis, peak - std::min(peak, context), peak + context + 1);
  }
  return explanation;
}

}  // namespace regpress
