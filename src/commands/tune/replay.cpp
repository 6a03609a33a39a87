#include "commands/tune/replay.hpp"
#include <algorithm>

#include <numeric>

#include "commands/capture/replayer.hpp"
#include "commands/predict/predict.hpp"
#include "commands/tune/goals.hpp"
#include "commands/tune/timed_search.hpp"

namespace regpress {
namespace {

using Shapes = std::vector<capture::Shape>;

// The time saved, as a share of the program's GPU time. Launches of a shape that was not recorded count as unchanged,
// and so do those that a pointer guard may send to the original code.
double saving_of(const TunedKernel& kernel, const std::optional<Estimate>& speedup, bool needs_separate_buffers) {
  double all = 0;
  double changed = 0;
  for (const LaunchShape& shape : kernel.shapes) {
    const std::uint64_t excluded =
        needs_separate_buffers ? std::min(shape.aliased_launches.value_or(0), shape.launches) : 0;
    all += shape.median_us.value_or(0) * static_cast<double>(shape.launches);
    if (shape.is_recorded) changed += shape.median_us.value_or(0) * static_cast<double>(shape.launches - excluded);
  }
  return all > 0 && speedup ? kernel.share.value_or(0) * changed / all * (1 - (1 / speedup->value)) : 0;
}

// The indices of the recorded shapes, the one with the most time first.
std::vector<std::size_t> recorded_shapes(const Shapes& shapes) {
  std::vector<std::size_t> order;
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    if (shapes[shape].recorded_launch > 0) order.push_back(shape);
  }
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t it) { return std::pair(shapes[it].total_us, shapes[it].launches); });
  return order;
}

Benchmark benchmark_for(const ReplaySetup& setup, std::size_t kernel) {
  const Shapes& shapes = setup.manifest->kernels[kernel].shapes;
  std::vector<Benchmark::Shape> timed;
  for (const std::size_t shape : recorded_shapes(shapes)) {
    const auto open = [setup, kernel, shape, &shapes] {
      auto replayer = std::make_unique<Replayer>(setup.folder, *setup.manifest, kernel, shape, setup.options);
      std::vector<std::size_t> buffers(shapes[shape].regions.size());
      std::iota(buffers.begin(), buffers.end(), 0);
      if (setup.poisons_outputs) replayer->poison(buffers);
      return replayer;
    };
    timed.push_back(
        {open, std::max(1e-3, shapes[shape].total_us.value_or(static_cast<double>(shapes[shape].launches)))});
  }
  return Benchmark(std::move(timed));
}

void warn_of_aliasing(const TunedKernel& kernel, bool is_unguarded, Diagnostics& diagnostics) {
  std::uint64_t all = 0;
  std::uint64_t aliased = 0;
  for (const LaunchShape& shape : kernel.shapes) {
    all += shape.launches;
    aliased += shape.aliased_launches.value_or(0);
  }
  if (aliased == 0) return;
  diagnostics.warn(kernel.original.row.kernel.name->demangled,
                   fmt::format("{} of its {} launches passed two pointers into one allocation; {}", aliased, all,
                               is_unguarded ? "--assume restrict changes their result if the ranges overlap"
                                            : "where the ranges overlap, they run the original's body"));
}

void warn_if_untypical(const TunedKernel& kernel, const capture::Shape& shape, Diagnostics& diagnostics) {
  if (!shape.recorded_us || !shape.median_us || capture::is_typical(*shape.recorded_us, *shape.median_us)) return;
  diagnostics.warn(
      kernel.original.row.kernel.name->demangled,
      fmt::format("the recorded launch took {:.0f} us, and the median one {:.0f} us, so the gain may not be typical",
                  *shape.recorded_us, *shape.median_us));
}

// The model's largest limit. Empty if it rests on a guessed trip count, exceeds the measured time, or explains
// almost none of it.
std::optional<ThroughputLimit> largest_limit_of(const Candidate& original, const TunableKernel& tunable) {
  const Row& row = original.variant.row;
  Diagnostics ignored;
  const auto prediction =
      predictions_for({row}, {.report = {.query = {.launch = tunable.launch}}}, ignored, {}).front();
  if (!prediction || !original.variant.time_us ||
      std::ranges::count(prediction->loops, TripOrigin::assumed, &LoopCost::origin) > 0)
    return std::nullopt;
  const ThroughputLimit limit = std::ranges::max(prediction->limits, {}, &ThroughputLimit::microseconds);
  constexpr double least_share = 0.1;
  const double share = limit.microseconds / original.variant.time_us->value;
  return share >= least_share && share <= 1 ? std::optional(limit) : std::nullopt;
}

}  // namespace

void measure_by_replay(KernelSearch& search, const ReplaySetup& setup) {
  const Candidate& original = search.variants->candidates.front();
  search.measure = [setup, kernel = search.manifest_index, &original](Candidate& edited) {
    const Benchmark::Evaluation it = benchmark_for(setup, kernel).evaluate(original, edited);
    it.record_in(edited.variant);
    return it.verdict.verification == Verification::unverified ? it.verdict.remark : it.objection;
  };
}

void choose_by_replay(KernelSearch& search, const ReplaySetup& setup, const SearchOptions& options,
                      Diagnostics& diagnostics) try {
  TunedKernel& result = search.result;
  if (!search.variants) throw Error("{}", result.obstacle);
  VariantSet& variants = *search.variants;
  // Where timing them all takes long, predictions decide which go first.
  constexpr double long_search_us = 2e6;
  const auto launch_us = std::ranges::max(result.shapes, {}, &LaunchShape::median_us).median_us;
  if (launch_us.value_or(0) * static_cast<double>(variants.candidates.size()) > long_search_us)
    predict_variants(std::array{&variants}, {}, options.threads, options.progress);

  const Goal goal = result.goal.value_or(Goal::fastest);
  Benchmark benchmark = benchmark_for(setup, search.manifest_index);
  const TimedChoice found = search_by_timing(goal, variants, benchmark, options);
  if (goal != Goal::fastest)
    result.is_reached = found.choice.best != nullptr || meets(goal, result.original.row, result.original.row);
  Candidate& original = variants.candidates.front();
  if (!options.deadline.has_passed()) result.occupancy_sweep = sweep_occupancy(original, benchmark.measurer(0));

  const Shapes& shapes = setup.manifest->kernels[search.manifest_index].shapes;
  const std::vector<std::size_t> recorded = recorded_shapes(shapes);
  search.choice = found.choice;
  if (const Candidate* const best = found.choice.best) {
    const std::vector<PairedTiming>& timings = found.evaluations.at(best).timings;
    original.variant.time_us = timings.front().original_us;
    for (std::size_t at = 0; at < timings.size(); ++at) result.shapes[recorded[at]].speedup = timings[at].speedup;
    search.priority = saving_of(result, best->variant.speedup, best->change.restrict_pointers);
    if (best->change.restrict_pointers)
      warn_of_aliasing(result, variants.tunable.assumed.restrict_pointers, diagnostics);
  } else {
    search.choice.best = &original;
    result.bound = largest_limit_of(original, variants.tunable);
  }
  measure_by_replay(search, setup);
  const auto reordered = std::ranges::find_if(variants.candidates, [](const Candidate& it) {
    return it.reorders_sums && it.variant.verification == Verification::wrong;
  });
  if (reordered != variants.candidates.end())
    diagnostics.warn(result.original.row.kernel.name->demangled,
                     fmt::format("{} was not timed: {}", reordered->variant.change, reordered->variant.remark));
  warn_if_untypical(result, shapes[recorded.front()], diagnostics);
} catch (const Error& error) {
  search.result.obstacle = error.what();
  diagnostics.warn(search.result.original.row.kernel.name->demangled, "it was not tuned: " + search.result.obstacle);
}

void add_program_speedup(TuningSession& session) {
  TuneReport& report = session.report;
  if (std::ranges::none_of(report.kernels, [](const TunedKernel& it) { return it.share && it.original.time_us; }))
    return;
  double saved = 0;
  double saved_by_patch = 0;
  Range<double> saved_range{0, 0};
  for (const KernelSearch& search : session.searches) {
    saved += search.priority;
    if (const Candidate* const best = search.choice.best;
        best != nullptr && !best->is_original && best->variant.speedup) {
      const auto saving = [&](double speedup) {
        return saving_of(search.result, Estimate{speedup}, best->change.restrict_pointers);
      };
      saved_range.min += saving(best->variant.speedup->low);
      saved_range.max += saving(best->variant.speedup->high);
    }
    if (const auto& patched = search.result.patched)
      saved_by_patch += saving_of(search.result, patched->variant.speedup, search.patched_change.restrict_pointers);
  }
  report.program_speedup = 1 / (1 - saved);
  report.program_speedup_range = {1 / (1 - saved_range.min), 1 / (1 - saved_range.max)};
  report.patch_speedup = 1 / (1 - saved_by_patch);
}

}  // namespace regpress
