#include "commands/tune/neighbours.hpp"

#include <algorithm>

#include "commands/tune/knob.hpp"
#include "commands/tune/triton/resizing.hpp"

namespace regpress {
namespace {

// PTX compiles faster, and gives the same code for any knob that nvcc's front end does not see.
void request_near(VariantSet& variants, const Change& change, const Candidate& base) {
  const TunableKernel& tunable = variants.tunable;
  variants.request(change, needs_source(change) || !tunable.ptx ||
                               (tunable.source && (base.variant.is_from_source || change.exact_block)));
}

std::vector<const Candidate*> best_of(const std::vector<Candidate*>& ranked, std::size_t count,
                                      const std::function<bool(const Candidate&)>& is_wanted) {
  std::vector<const Candidate*> found;
  for (const Candidate* const it : ranked) {
    if (found.size() < count && is_wanted(*it)) found.push_back(it);
  }
  return found;
}

std::vector<const Candidate*> best_budgets(const std::vector<Candidate*>& ranked) {
  return best_of(ranked, 2, [](const Candidate& it) {
    return (it.change.register_cap || it.change.min_blocks) && !needs_source(it.change);
  });
}

// The registers that a budget leaves, as a share of the kernel's own.
double tightness_of(const Change& change, const TunableKernel& tunable) {
  const auto steps = budget_steps(tunable, change.max_threads.value_or(tunable.block()));
  const auto step = std::ranges::find(steps, change.min_blocks, &BudgetStep::min_blocks);
  const int own = std::max(1, tunable.row.kernel.registers.value_or(1));
  return static_cast<double>(change.register_cap.value_or(step == steps.end() ? own : step->registers)) / own;
}

void request_budgets(VariantSet& variants, double least_tightness) {
  const TunableKernel& tunable = variants.tunable;
  const bool has_ptx = tunable.ptx != nullptr;
  for (const Change& change : proposed_changes(tunable, {KnobKind::budget})) {
    if (tightness_of(change, tunable) < least_tightness) continue;
    if (has_ptx && change.flags.empty()) variants.request(change, false);
    // nvcc's front end sees launch bounds too, and writes other PTX for them.
    const bool is_own_block = change.max_threads == tunable.launches.largest_block ||
                              (change.max_threads && change.max_threads == tunable.row.kernel.declared.max_threads);
    if (!has_ptx || !change.flags.empty() || (tunable.source && is_own_block && !change.shared_spills))
      variants.request(change, true);
  }
}

// Once every budget that spills is slower, a tighter one will be too.
bool spills_only_hurt(const VariantSet& variants) {
  double best = 0;
  for (const Candidate& it : variants.candidates) {
    if (it.variant.row.kernel.stack_bytes > variants.tunable.row.kernel.stack_bytes && !needs_source(it.change))
      best = std::max(best, it.variant.speedup_or_zero());
  }
  return best > 0 && best < 1;
}

std::vector<Change> harmless_knobs(const TunableKernel& tunable, const std::vector<Candidate*>& ranked) {
  const auto is_harmless = [](const Candidate& it) { return it.variant.speedup_or_zero() > 0.98; };
  std::vector<Change> knobs;
  for (const Candidate* const it : best_of(ranked, 4, [&](const Candidate& any) {
         const bool is_one_knob = knob_count(any.change) == 1 || any.change == Change{.values = any.change.values};
         return needs_source(any.change) && is_one_knob && is_harmless(any);
       }))
    knobs.push_back(it->change);
  // A second kernel may be fast only with other knobs, such as the constants that let its rounds overlap.
  for (const Candidate* const it :
       best_of(ranked, 1, [&](const Candidate& any) { return any.change.coarsening && is_harmless(any); }))
    knobs.push_back({.coarsening = it->change.coarsening});
  // It takes over the loops and values of the best plain one, whose budget does not suit it.
  for (const Candidate* const it : best_of(ranked, ranked.front()->change.coarsening ? 1 : 0,
                                           [](const Candidate& any) { return !any.change.coarsening; }))
    knobs.push_back({.unroll = it->change.unroll, .values = it->change.values});
  if (tunable.launches.only_block) knobs.push_back({.exact_block = tunable.launches.only_block});
  return knobs;
}

void request_other_budgets(VariantSet& variants, const Candidate& leader) {
  const Change& change = leader.change;
  // A new block has budgets of its own. The loosest one matters most.
  if (change.reshape || change.coarsening) {
    const std::int64_t bound = change.reshape
                                   ? std::max<std::int64_t>(volume(change.reshape->to), variants.tunable.block())
                                   : volume(change.coarsening.value_or(Coarsening{}).new_block());
    request_near(variants, combined(change, {.max_threads = static_cast<int>(bound), .min_blocks = 1}), leader);
  }
  for (const Change& budget : proposed_changes(variants.tunable, {KnobKind::budget})) {
    if (budget.min_blocks && budget.max_threads == variants.tunable.launches.largest_block && !budget.shared_spills)
      request_near(variants, combined(change, budget), leader);
  }
}

// A Triton kernel's best warps and stages depend on its block sizes.
void request_keywords_for_sizes(VariantSet& variants, const std::vector<Candidate*>& ranked) {
  for (const Candidate* const resized :
       best_of(ranked, 1, [](const Candidate& it) { return !block_sizes_in(it.change).empty(); })) {
    for (const Change& change : proposed_changes(variants.tunable, {KnobKind::source})) {
      if (block_sizes_in(change).empty())
        variants.request(combined({.keywords = block_sizes_in(resized->change)}, change));
    }
  }
}

}  // namespace

std::vector<Candidate*> without_flags(std::vector<Candidate*> ranked) {
  std::erase_if(ranked, [](const Candidate* it) { return needs_flags(it->change) || !it->is_legal(); });
  return ranked;
}

void request_single_knobs(VariantSet& variants, bool defers_tight_budgets) {
  constexpr double first_tightness = 0.7;
  const TunableKernel& tunable = variants.tunable;
  const bool has_ptx = tunable.ptx != nullptr;
  if (has_ptx) variants.request({}, false);
  request_budgets(variants, defers_tight_budgets ? first_tightness : 0);
  for (const Change& change : proposed_changes(tunable, {KnobKind::flag})) variants.request(change, !has_ptx);
  for (const Change& change : proposed_changes(tunable, {KnobKind::source})) {
    if (tunable.unit || !needs_source(change)) variants.request(change);
  }
}

void request_tight_budgets(VariantSet& variants) {
  if (!spills_only_hurt(variants)) request_budgets(variants, 0);
}

void request_neighbours(VariantSet& variants, const std::vector<Candidate*>& ranked) {
  constexpr int largest_factor = 64;
  const std::vector<Change> knobs = harmless_knobs(variants.tunable, ranked);
  std::vector<const Candidate*> bases = best_budgets(ranked);
  const Candidate& leader = *ranked.front();
  bases.push_back(&leader);
  for (const Candidate* const base : bases) {
    for (const Change& knob : knobs) request_near(variants, combined(base->change, knob), *base);
  }
  for (const auto& [loop, factor] : leader.change.unroll) {
    for (const int other : {std::min(2 * factor, largest_factor), std::max(factor / 2, 1)})
      request_near(variants, combined(leader.change, {.unroll = {{loop, other}}}), leader);
  }
  if (!leader.is_original && (needs_source(leader.change) || leader.change.exact_block))
    request_other_budgets(variants, leader);
  request_keywords_for_sizes(variants, ranked);
}

void request_unrolling_with_registers(VariantSet& variants) {
  if (!variants.tunable.source || !variants.tunable.launches.largest_block) return;
  for (const SourceLocation& loop : variants.tunable.source->hot_loops) {
    for (const int factor : {2, 4, 8})
      variants.request(
          {.max_threads = variants.tunable.launches.largest_block, .min_blocks = 1, .unroll = {{loop, factor}}}, true);
  }
}

void request_without_each_value(VariantSet& variants, const Change& leader) {
  for (const auto& [name, value] : leader.values) {
    Change fewer = leader;
    fewer.values.erase(name);
    variants.request(fewer, true);
  }
}

void request_with_paying_values(VariantSet& variants, const Change& leader) {
  const auto speedup_of = [&](const Change& change) -> std::optional<double> {
    const auto found = std::ranges::find(variants.candidates, change, &Candidate::change);
    return found == variants.candidates.end() ? std::nullopt : std::optional(found->variant.speedup_or_zero());
  };
  Change fewest = leader;
  double best = speedup_of(leader).value_or(0);
  for (const Candidate& it : variants.candidates) best = std::max(best, it.variant.speedup_or_zero());
  for (const auto& [name, value] : leader.values) {
    Change fewer = leader;
    fewer.values.erase(name);
    // A change that is missing gave the same code as another.
    if (speedup_of(fewer).value_or(best) * min_gain >= best) fewest.values.erase(name);
  }
  variants.request(fewest, true);
}

void request_flags(VariantSet& variants, const std::vector<Candidate*>& ranked) {
  for (const Change& flag : proposed_changes(variants.tunable, {KnobKind::flag})) {
    request_near(variants, combined(ranked.front()->change, flag), *ranked.front());
    for (const Candidate* const budget : best_budgets(ranked)) {
      if (!budget->change.exact_block) variants.request(combined(budget->change, flag), !variants.tunable.ptx);
    }
  }
}

void request_from_source(VariantSet& variants, const std::vector<Candidate*>& ranked) {
  std::vector<Candidate*> without_values = without_flags(ranked);
  std::erase_if(without_values, [](const Candidate* it) { return !it->change.values.empty(); });
  for (const auto& [leaders, count] : {std::pair(ranked, 2), {without_flags(ranked), 3}, {without_values, 1}}) {
    for (const Candidate* const it :
         best_of(leaders, count, [](const Candidate& any) { return any.variant.speedup_or_zero() > min_gain; })) {
      if (!it->variant.is_from_source) variants.request(it->change, true);
    }
  }
}

}  // namespace regpress
