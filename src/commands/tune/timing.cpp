#include "commands/tune/timing.hpp"

#include <algorithm>
#include <chrono>
#include <map>

namespace regpress {
namespace {

constexpr int min_passes = 3;
constexpr int max_passes = 40;
constexpr double precision = 0.004;
constexpr double time_limit_us = 2e6;

bool is_precise(const Estimate& estimate) { return estimate.high - estimate.value <= precision * estimate.value; }

struct Samples {
  Candidate* candidate = nullptr;
  std::vector<double> times;
  std::vector<double> speedups;  // against the original in the same pass
};

// Returns false if the run fails.
bool run_once(Samples& samples, const Samples& original, Measurer& measurer) {
  Variant& variant = samples.candidate->variant;
  const auto time = measurer.time(samples.candidate->code(), 0);
  if (!time) {
    variant.verification = Verification::failed;
    variant.remark = "it failed while being timed";
    variant.time_us = variant.speedup = std::nullopt;
    return false;
  }
  samples.times.push_back(*time);
  samples.speedups.push_back(original.times.back() / *time);
  variant.time_us = estimate_of(samples.times);
  variant.speedup = estimate_of(samples.speedups);
  return true;
}

Estimate speedup_of(const Samples& samples) { return samples.candidate->variant.speedup.value_or(Estimate{}); }

std::vector<Samples> verified_contenders(const std::vector<Candidate*>& candidates, Measurer& measurer,
                                         const Deadline& deadline) {
  constexpr double hopeless = 0.97;
  constexpr double unlikely = 0.8;
  constexpr std::chrono::seconds verification_time_limit(10);
  double best = 1;
  for (const Candidate* const it : candidates) best = std::max(best, it->variant.speedup_or_zero());
  std::vector<Samples> contenders;
  const Deadline for_unlikely{Deadline::Clock::now() + verification_time_limit};
  // To time a variant mostly costs far less than it did to compile it, so that work is not thrown away at the deadline.
  const Deadline grace{Deadline::Clock::now() + std::chrono::seconds(2)};
  for (Candidate* const candidate : candidates) {
    Variant& variant = candidate->variant;
    if (variant.verification == Verification::not_run && variant.predicted_speedup.value_or(1) < unlikely &&
        for_unlikely.has_passed()) {
      variant.remark = "it was predicted to be slower, and time ran short";
      continue;
    }
    if (variant.verification == Verification::not_run && !candidate->is_original && deadline.has_passed() &&
        grace.has_passed()) {
      variant.remark = "time ran short";
      continue;
    }
    if (variant.row.fails() && variant.verification == Verification::not_run) {
      variant.verification = Verification::failed;
      variant.remark = "it cannot be launched with this block";
    }
    if (variant.verification == Verification::not_run) {
      const Verdict verdict = measurer.verify(candidate->code());
      variant.verification = verdict.verification;
      variant.remark = verdict.remark;
    }
    const bool has_lost = !contenders.empty() && variant.speedup && variant.speedup->value < hopeless * best;
    if (Verdict{variant.verification}.allows_timing() && !has_lost) contenders.push_back({candidate});
  }
  return contenders;
}

}  // namespace

std::vector<Candidate*> rank_by_timing(const std::vector<Candidate*>& candidates, Measurer& measurer,
                                       const Deadline& deadline) {
  std::vector<Samples> contenders = verified_contenders(candidates, measurer, deadline);
  if (contenders.empty() || contenders.front().candidate != candidates.front())
    throw Error("it cannot be replayed: {}", candidates.front()->variant.remark);
  double spent_us = 0;
  for (int pass = 1; pass <= max_passes; ++pass) {
    if (!run_once(contenders.front(), contenders.front(), measurer)) throw Error("it failed while being timed");
    for (auto samples = contenders.begin() + 1; samples != contenders.end();)
      samples = run_once(*samples, contenders.front(), measurer) ? samples + 1 : contenders.erase(samples);
    for (const Samples& samples : contenders) spent_us += samples.times.back();
    const Estimate best =
        speedup_of(*std::ranges::max_element(contenders, {}, [](const Samples& it) { return speedup_of(it).value; }));
    // With long kernels one run is enough to drop those that are far behind.
    constexpr double long_run_us = 5000;
    const auto is_eliminated = [&](const Samples& it) {
      return speedup_of(it).high < best.low ||
             (it.times.back() > long_run_us && speedup_of(it).value < 0.95 * best.value);
    };
    contenders.erase(std::remove_if(contenders.begin() + 1, contenders.end(), is_eliminated), contenders.end());
    const bool is_settled = contenders.size() <= 2 || std::ranges::all_of(contenders, [](const Samples& it) {
                              return is_precise(speedup_of(it));
                            });
    if (pass >= min_passes && (is_settled || spent_us > time_limit_us || deadline.has_passed())) break;
  }
  std::vector<Candidate*> ranked = candidates;
  std::erase_if(ranked, [](const Candidate* it) { return !it->variant.speedup; });
  std::ranges::stable_sort(ranked, std::greater(), [](const Candidate* it) { return it->variant.speedup_or_zero(); });
  return ranked;
}

std::optional<PairedTiming> time_in_pairs(const Candidate& original, const Candidate& variant, Measurer& measurer) {
  constexpr int min_pairs = 6;
  constexpr int max_pairs = 100;
  std::array<std::vector<double>, 3> samples;
  double spent_us = 0;
  for (int pair = 1; pair <= max_pairs; ++pair) {
    // The order alternates, so that neither always runs first.
    const auto first = measurer.time((pair % 2 == 0 ? original : variant).code(), 0);
    const auto second = measurer.time((pair % 2 == 0 ? variant : original).code(), 0);
    if (!first || !second) return std::nullopt;
    samples[0].push_back(pair % 2 == 0 ? *first : *second);
    samples[1].push_back(pair % 2 == 0 ? *second : *first);
    samples[2].push_back(samples[0].back() / samples[1].back());
    spent_us += *first + *second;
    if (pair >= min_pairs && (is_precise(estimate_of(samples[2])) || spent_us > time_limit_us)) break;
  }
  return PairedTiming{estimate_of(samples[0]), estimate_of(samples[1]), estimate_of(samples[2])};
}

std::vector<OccupancyPoint> sweep_occupancy(const Candidate& original, Measurer& measurer) {
  const Row& row = original.variant.row;
  if (!row.occupancy || row.gpu == nullptr) return {};
  const ComputeUnit unit(*row.gpu, row.kernel, std::nullopt);
  const BlockDemand demand{.threads = row.occupancy->block, .shared_bytes = row.total_shared_bytes().value_or(0)};
  std::map<int, std::int64_t, std::greater<>> paddings = {{row.occupancy->blocks, 0}};
  // The least padding that keeps one more block out leaves the most for L1.
  for (const int quarters : {3, 2, 1}) {
    const int blocks = row.occupancy->blocks * quarters / 4;
    const auto budget = blocks > 0 ? unit.shared_budget(demand, blocks + 1) : std::nullopt;
    if (budget && *budget < row.gpu->limits.max_shared)
      paddings.try_emplace(blocks, std::max<std::int64_t>(0, *budget + 1 - demand.shared_bytes));
  }
  std::map<int, std::vector<double>> times;
  for (int pass = 0; pass < min_passes; ++pass) {
    for (const auto& [blocks, padding] : paddings) {
      if (const auto time = measurer.time(original.code(), padding)) times[blocks].push_back(*time);
    }
  }
  std::vector<OccupancyPoint> points;
  for (const auto& [blocks, padding] : paddings) {
    if (times.contains(blocks)) points.push_back({unit.percent(blocks, demand.threads), estimate_of(times[blocks])});
  }
  return points;
}

}  // namespace regpress
