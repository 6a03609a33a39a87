#include "commands/tune/timed_search.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "commands/tune/goals.hpp"

namespace regpress {
namespace {

// A smaller speed-up is not worth an edit.
constexpr double min_gain = 1.01;

std::vector<Candidate*> time_all(VariantSet& variants, Benchmark& benchmark, const Deadline& deadline) {
  std::vector<Candidate*> all;
  for (Candidate& candidate : variants.candidates) all.push_back(&candidate);
  std::stable_sort(all.begin() + 1, all.end(), [](const Candidate* one, const Candidate* other) {
    return one->variant.predicted_speedup > other->variant.predicted_speedup;
  });
  return rank_by_timing(all, benchmark.measurer(0), deadline);
}

// The search follows what can go into a patch, and tries flags on top of that at its end.
std::vector<Candidate*> without_flags(std::vector<Candidate*> ranked) {
  std::erase_if(ranked, [](const Candidate* it) { return needs_flags(it->change) || !it->is_legal(); });
  return ranked;
}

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

// Combines the leader and the best budgets with each knob that did no harm, and the leader with other budgets.
void request_neighbours(VariantSet& variants, const std::vector<Candidate*>& ranked) {
  std::vector<Change> knobs;
  for (const Candidate* const it : best_of(ranked, 4, [](const Candidate& it) {
         const bool is_one_knob = knob_count(it.change) == 1 || it.change == Change{.values = it.change.values};
         return needs_source(it.change) && is_one_knob && it.variant.speedup_or_zero() > 0.98;
       }))
    knobs.push_back(it->change);
  // A coarse kernel may be fast only with other knobs, such as the constants that let its rounds overlap.
  for (const Candidate* const it : best_of(ranked, 1, [](const Candidate& any) {
         return any.change.coarsening && any.variant.speedup_or_zero() > 0.98;
       }))
    knobs.push_back({.coarsening = it->change.coarsening});
  if (variants.tunable.launches.only_block) knobs.push_back({.exact_block = variants.tunable.launches.only_block});
  std::vector<const Candidate*> bases = best_budgets(ranked);
  const Candidate& leader = *ranked.front();
  bases.push_back(&leader);
  // A coarse kernel takes over the loops and values of the best plain one, whose budget does not suit it.
  if (leader.change.coarsening) {
    const auto others =
        best_of(ranked, 1, [](const Candidate& it) { return !it.change.coarsening && !it.change.reshape; });
    knobs.push_back({.unroll = others.front()->change.unroll, .values = others.front()->change.values});
  }
  for (const Candidate* const base : bases) {
    for (const Change& knob : knobs) request_near(variants, combined(base->change, knob), *base);
  }
  constexpr int largest_factor = 64;
  for (const auto& [loop, factor] : leader.change.unroll) {
    for (const int other : {std::min(2 * factor, largest_factor), std::max(factor / 2, 1)})
      request_near(variants, combined(leader.change, {.unroll = {{loop, other}}}), leader);
  }
  if (leader.is_original || (!needs_source(leader.change) && !leader.change.exact_block)) return;
  // A new block has budgets of its own. The loosest one matters most.
  if (const Change& it = leader.change; it.reshape || it.coarsening) {
    const auto threads = static_cast<int>(volume(it.reshape ? it.reshape->to : it.coarsening->new_block()));
    const int bound = it.reshape ? std::max(threads, variants.tunable.block()) : threads;
    request_near(variants, combined(it, {.max_threads = bound, .min_blocks = 1}), leader);
  }
  for (const Change& budget : proposed_changes(variants.tunable, {KnobKind::budget})) {
    if (budget.min_blocks && budget.max_threads == variants.tunable.launches.largest_block && !budget.shared_spills)
      request_near(variants, combined(leader.change, budget), leader);
  }
}

// Unrolling often pays only together with a looser budget, which a search of one knob at a time would miss.
void request_unrolling_with_registers(VariantSet& variants) {
  if (!variants.tunable.source || !variants.tunable.launches.largest_block) return;
  for (const SourceLocation& loop : variants.tunable.source->hot_loops) {
    for (const int factor : {2, 4})
      variants.request(
          {.max_threads = variants.tunable.launches.largest_block, .min_blocks = 1, .unroll = {{loop, factor}}}, true);
  }
}

// Backward elimination: the leader is tried without each of its values, and then without all that did not pay.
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

// The user gets a source edit, so the leaders that came from PTX are compiled again from the source.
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

std::vector<const Candidate*> finalists(const VariantSet& variants, std::vector<Candidate*> ranked) {
  std::erase_if(ranked, [&](const Candidate* it) {
    const bool is_ptx_proxy = variants.tunable.source && !it->variant.is_from_source && it->is_legal();
    return it->is_original || is_ptx_proxy || it->variant.speedup_or_zero() < min_gain;
  });
  // Each knob costs a small penalty. A promise costs more, and so does a flag, which affects the whole file.
  const auto score = [](const Candidate* it) {
    return it->variant.speedup_or_zero() *
           (1 - (0.002 * knob_count(it->change)) - (needs_flags(it->change) ? 0.005 : 0) -
            (0.003 * static_cast<int>(it->legality.edit_class)) - (it->is_legal() ? 0 : 0.02));
  };
  std::ranges::stable_sort(ranked, std::greater(), score);
  return {ranked.begin(), ranked.end()};
}

// The registers that a budget leaves, as a share of the kernel's own.
double tightness_of(const Change& change, const TunableKernel& tunable) {
  const auto steps = budget_steps(tunable, change.max_threads.value_or(tunable.block()));
  const auto step = std::ranges::find(steps, change.min_blocks, &BudgetStep::min_blocks);
  const int own = std::max(1, tunable.row.kernel.registers.value_or(1));
  return static_cast<double>(change.register_cap.value_or(step == steps.end() ? own : step->registers)) / own;
}

// Tighter budgets wait until the looser ones are timed.
constexpr double first_tightness = 0.7;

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

// Returns the timed candidates, fastest first.
std::vector<Candidate*> climb(VariantSet& variants, Benchmark& benchmark, const SearchOptions& options) {
  std::vector<Candidate*> ranked = time_all(variants, benchmark, options.deadline);
  const auto time_new_ones = [&] {
    const std::size_t known = variants.candidates.size();
    VariantSet::compile_requested(std::array{&variants}, options.threads, options.progress, options.deadline);
    if (variants.candidates.size() > known) ranked = time_all(variants, benchmark, options.deadline);
  };
  constexpr int max_passes = 3;
  double lead = 0;
  for (int pass = 0; options.combines && pass < max_passes; ++pass) {
    std::vector<Candidate*> leaders = without_flags(ranked);
    if (leaders.front()->variant.speedup_or_zero() < 1.02 * lead) break;
    lead = leaders.front()->variant.speedup_or_zero();
    request_neighbours(variants, leaders);
    if (pass == 0 && !spills_only_hurt(variants)) request_budgets(variants, 0);
    if (pass == 0) request_unrolling_with_registers(variants);
    // An edit that reaches other kernels may have to give way to one that does not.
    if (std::erase_if(leaders, [](const Candidate* it) { return !it->side_effects.empty(); }) > 0)
      request_neighbours(variants, leaders);
    time_new_ones();
  }
  if (const Change leader = without_flags(ranked).front()->change; options.combines && leader.values.size() > 1) {
    request_without_each_value(variants, leader);
    time_new_ones();
    request_with_paying_values(variants, leader);
  }
  if (options.combines) request_flags(variants, without_flags(ranked));
  time_new_ones();
  // Without this last step there would be no edit to give, so it is taken however late it is.
  if (variants.tunable.source) request_from_source(variants, ranked);
  const std::size_t known = variants.candidates.size();
  VariantSet::compile_requested(std::array{&variants}, options.threads, options.progress, {.is_binding = false});
  if (variants.candidates.size() > known) ranked = time_all(variants, benchmark, {.is_binding = false});
  return ranked;
}

// The same change for a value that the recorded launch lacks, so that a replay runs the body behind the guard.
Change with_other_value(Change change) {
  std::string& literal = change.values.begin()->second;
  const auto integer = parse_integer<std::int64_t>(literal);
  literal = integer ? std::to_string(*integer == 1 ? 0 : *integer - 1) : literal == "0.75f" ? "0.25f" : "0.75f";
  return change;
}

// Both bodies share one count of registers, so a specialised one can slow the launches that have other values. Only the
// first few are checked, and the others are dropped.
void drop_those_that_slow_other_values(std::vector<const Candidate*>& ranked, VariantSet& variants,
                                       Benchmark& benchmark, unsigned threads) {
  constexpr std::size_t most_checked = 4;
  constexpr double least_speedup = 0.985;
  const auto is_guarded = [&](const Candidate* it) {
    return !it->change.values.empty() && variants.tunable.assumed.values.empty();
  };
  std::vector<const Candidate*> checked;
  for (const bool has_flags : {false, true}) {
    for (const Candidate* const it : ranked) {
      if (is_guarded(it) && needs_flags(it->change) == has_flags && checked.size() < most_checked + (has_flags ? 1 : 0))
        checked.push_back(it);
    }
  }
  std::vector<std::optional<Candidate>> others(checked.size());
  parallel_for(checked.size(), threads, [&](std::size_t at) {
    failure_of([&] { others[at] = build_from_source(variants.tunable, with_other_value(checked[at]->change)); });
  });
  std::set<const Candidate*> harmless;
  for (std::size_t at = 0; at < checked.size(); ++at) {
    const std::optional<Candidate>& other = others[at];
    Measurer& measurer = benchmark.measurer(0);
    const auto timing = other && measurer.verify(other->code()).allows_timing()
                            ? time_in_pairs(variants.candidates.front(), *other, measurer)
                            : std::nullopt;
    if (timing && timing->speedup.value >= least_speedup) {
      harmless.insert(checked[at]);
    } else {
      std::ranges::find(variants.candidates, checked[at]->fingerprint, &Candidate::fingerprint)->variant.remark =
          timing
              ? fmt::format("it slows launches with other values by {:.0f}%", 100 * ((1 / timing->speedup.value) - 1))
              : "its body for other values does not give the same output";
    }
  }
  std::erase_if(ranked, [&](const Candidate* it) { return is_guarded(it) && !harmless.contains(it); });
}

}  // namespace

Measurer& Benchmark::measurer(std::size_t shape) {
  if (!measurers_.at(shape)) measurers_[shape] = shapes_[shape].open();
  return *measurers_[shape];
}

Benchmark::Evaluation Benchmark::evaluate(const Candidate& original, const Candidate& variant) {
  Evaluation evaluation;
  std::vector<std::pair<Estimate, double>> speedups;
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    const Verdict verdict = measurer(shape).verify(variant.code());
    if (verdict.verification > evaluation.verdict.verification) evaluation.verdict = verdict;
    const auto result = verdict.allows_timing() ? time_in_pairs(original, variant, measurer(shape)) : std::nullopt;
    if (!result) {
      evaluation.objection =
          fmt::format("with launch shape {}, {}", shape + 1, verdict.allows_timing() ? "it failed" : verdict.remark);
      return evaluation;
    }
    const Estimate& speedup = evaluation.timings.emplace_back(*result).speedup;
    if (speedup.high < 1 && speedup.value < 1 / min_gain)
      evaluation.objection =
          fmt::format("it slows launch shape {} by {:.0f}%", shape + 1, 100 * ((1 / speedup.value) - 1));
    speedups.emplace_back(speedup, shapes_[shape].weight);
  }
  evaluation.speedup = overall_speedup(speedups);
  return evaluation;
}

void Benchmark::Evaluation::record_in(Variant& variant) const {
  variant.verification = verdict.verification;
  variant.remark = objection.empty() ? verdict.remark : objection;
  if (speedup.samples == 0) return;
  variant.time_us = timings.front().variant_us;
  variant.speedup = speedup;
}

void request_single_knobs(VariantSet& variants, bool defers_tight_budgets) {
  const TunableKernel& tunable = variants.tunable;
  const bool has_ptx = tunable.ptx != nullptr;
  if (has_ptx) variants.request({}, false);
  request_budgets(variants, defers_tight_budgets ? first_tightness : 0);
  for (const Change& change : proposed_changes(tunable, {KnobKind::flag})) variants.request(change, !has_ptx);
  for (const Change& change : proposed_changes(tunable, {KnobKind::source})) {
    if (tunable.unit || !needs_source(change)) variants.request(change);
  }
}

TimedChoice search_by_timing(Goal goal, VariantSet& variants, Benchmark& benchmark, const SearchOptions& options) {
  const bool is_fastest = goal == Goal::fastest;
  Candidate& original = variants.candidates.front();
  if (!is_fastest) rank_by_timing({&original}, benchmark.measurer(0));
  TimedChoice result;
  const auto is_confirmed = [&](const Candidate& finalist) {
    const auto [entry, is_new] = result.evaluations.try_emplace(&finalist);
    Benchmark::Evaluation& it = entry->second;
    if (is_new) {
      it = benchmark.evaluate(original, finalist);
      if (is_fastest && it.objection.empty() && (it.speedup.low <= 1 || it.speedup.value < min_gain))
        it.objection = "its gain did not hold when timed afresh";
      it.record_in(std::ranges::find(variants.candidates, finalist.fingerprint, &Candidate::fingerprint)->variant);
    }
    // Any other goal counts even where it costs time.
    return is_fastest ? it.objection.empty() : it.speedup.samples > 0;
  };
  std::vector<const Candidate*> ranked =
      is_fastest ? finalists(variants, climb(variants, benchmark, options)) : ranked_successes(goal, variants);
  if (is_fastest) drop_those_that_slow_other_values(ranked, variants, benchmark, options.threads);
  result.choice = choose(ranked, is_confirmed);
  return result;
}

}  // namespace regpress
