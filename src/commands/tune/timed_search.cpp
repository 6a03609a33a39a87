#include "commands/tune/timed_search.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/vectors.hpp"
#include "commands/tune/goals.hpp"
#include "commands/tune/neighbours.hpp"

namespace regpress {
namespace {

std::vector<Candidate*> time_all(VariantSet& variants, Benchmark& benchmark, const Deadline& deadline) {
  std::vector<Candidate*> all;
  for (Candidate& candidate : variants.candidates) all.push_back(&candidate);
  std::stable_sort(all.begin() + 1, all.end(), [](const Candidate* one, const Candidate* other) {
    return one->variant.predicted_speedup > other->variant.predicted_speedup;
  });
  return rank_by_timing(all, benchmark.measurer(0), deadline);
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
    if (pass == 0) request_tight_budgets(variants);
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

// Returns those whose body for other values is as fast as the original. Each of the rest gets a remark.
std::vector<const Candidate*> harmless_for_other_values(std::span<const Candidate* const> checked, VariantSet& variants,
                                                        Benchmark& benchmark, unsigned threads) {
  constexpr double least_speedup = 0.98;
  std::vector<std::optional<Candidate>> others(checked.size());
  parallel_for(checked.size(), threads, [&](std::size_t at) {
    failure_of([&] { others[at] = build_from_source(variants.tunable, with_other_value(checked[at]->change)); });
  });
  std::vector<const Candidate*> harmless;
  for (std::size_t at = 0; at < checked.size(); ++at) {
    const std::optional<Candidate>& other = others[at];
    Measurer& measurer = benchmark.measurer(0);
    const auto timing = other && measurer.verify(other->code()).allows_timing()
                            ? time_in_pairs(variants.candidates.front(), *other, measurer)
                            : std::nullopt;
    if (timing && timing->speedup.value >= least_speedup) {
      harmless.push_back(checked[at]);
    } else {
      std::ranges::find(variants.candidates, checked[at]->fingerprint, &Candidate::fingerprint)->variant.remark =
          timing
              ? fmt::format("it slows launches with other values by {:.0f}%", 100 * ((1 / timing->speedup.value) - 1))
              : "its body for other values does not give the same output";
    }
  }
  return harmless;
}

// Both bodies share one count of registers, so a specialised one can slow the launches that have other values. The
// fastest are checked, a few at a time, until one that needs no flag passes. The others are dropped.
void drop_those_that_slow_other_values(std::vector<const Candidate*>& ranked, VariantSet& variants,
                                       Benchmark& benchmark, unsigned threads) {
  constexpr int most_rounds = 4;
  const auto is_guarded = [&](const Candidate* it) {
    return !it->change.values.empty() && variants.tunable.assumed.values.empty();
  };
  const auto needs_no_flag = [](const Candidate* it) { return !needs_flags(it->change); };
  const auto best_unguarded =
      std::ranges::find_if(ranked, [&](const Candidate* it) { return !is_guarded(it) && needs_no_flag(it); });
  std::vector<const Candidate*> unchecked(ranked.begin(), best_unguarded);
  std::vector<const Candidate*> harmless;
  const double occupancy = variants.tunable.row.occupancy.value_or(Occupancy{}).percent;
  for (int round = 0; round < most_rounds && std::ranges::none_of(harmless, needs_no_flag); ++round) {
    std::vector<const Candidate*> checked;
    const auto check_best = [&](int count, const std::function<bool(const Candidate*)>& is_wanted) {
      std::erase_if(unchecked, [&](const Candidate* it) {
        const bool is_taken = is_guarded(it) && is_wanted(it) && count-- > 0;
        if (is_taken) checked.push_back(it);
        return is_taken;
      });
    };
    check_best(round == 0 ? 1 : 0, std::not_fn(needs_no_flag));
    check_best(2, needs_no_flag);
    check_best(2, [&](const Candidate* it) {
      return needs_no_flag(it) && it->variant.row.occupancy.value_or(Occupancy{}).percent >= occupancy;
    });
    append(harmless, harmless_for_other_values(checked, variants, benchmark, threads));
  }
  std::erase_if(ranked, [&](const Candidate* it) { return is_guarded(it) && std::ranges::count(harmless, it) == 0; });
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
