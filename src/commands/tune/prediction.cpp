#include "commands/tune/goals.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "commands/predict/model/arguments.hpp"
#include "commands/predict/model/prediction.hpp"
#include "containers/unpack.hpp"
#include "target/cuda.hpp"
#include "target/rates.hpp"
#include "target/target.hpp"

namespace regpress {
namespace {

// Where a line of the file is once the patch has been made.
int line_after(const Patch& patch, const SourceIndex& file, int line) {
  const auto edits = patch.edits.find(file.path());
  if (edits == patch.edits.end()) return line;
  const std::size_t start = file.offset_of(file.line(line)) + file.line(line).find_first_not_of(" \t");
  std::ptrdiff_t added = 0;
  for (const TextEdit& edit : edits->second) {
    if (edit.offset + edit.length <= start)
      added +=
          std::ranges::count(edit.text, '\n') - std::ranges::count(file.text().substr(edit.offset, edit.length), '\n');
  }
  return line + static_cast<int>(added);
}

// The lines with text of the loop around this line, without those of its inner loops.
std::vector<int> own_lines_of_loop(const SourceIndex& file, int named) {
  const SourceFunction* const function = file.function_at(named);
  const SyntaxNode* const loop = function != nullptr ? function->loop_around(named) : nullptr;
  if (loop == nullptr) return {};
  std::vector<int> lines;
  for (int line = loop->first_line(); line <= loop->last_line(); ++line) {
    if (function->loop_around(line) == loop && !trim(file.line(line)).empty()) lines.push_back(line);
  }
  return lines;
}

// --trips names any line of a loop in the source as it is. This gives the count for each of that loop's own lines in
// the variant's source, since its branch may be on any of them.
Workload workload_for(Workload workload, const TunableKernel& tunable, const Candidate& candidate) {
  if (!tunable.source || workload.trips.empty()) return workload;
  const Patch patch =
      candidate.variant.is_from_source ? edits_for(std::array{tunable.edit_for(candidate.change)}).patch : Patch{};
  for (const TripCount& count : std::exchange(workload.trips, {})) {
    const std::size_t known = workload.trips.size();
    for (const auto& [path, file] : tunable.source->files) {
      for (const int line : own_lines_of_loop(*file, count.line.value_or(0)))
        workload.trips.push_back({.line = line_after(patch, *file, line), .trips = count.trips});
    }
    // An address means nothing in other code.
    if (workload.trips.size() == known && (!count.address || candidate.is_original)) workload.trips.push_back(count);
  }
  return workload;
}

std::optional<TimeEstimate> predicted_time(const TunableKernel& tunable, const Candidate& candidate,
                                           const Workload& workload, bool uses_counts) try {
  const Row& row = candidate.variant.row;
  if (!row.occupancy || row.fails() || candidate.change.reshape || candidate.change.coarsening ||
      !candidate.change.keywords.empty())
    return std::nullopt;
  KernelCode code = std::move(code_of({&row.kernel, 1}).front());
  if (uses_counts && candidate.is_original) add_counted_lines(code, row.kernel);
  if (uses_counts && !candidate.is_original)
    add_ptx_lines(code, unpack(row.kernel.module->image.value_or(Image{}).payload), row.kernel.name->symbol);
  LaunchContext context =
      launch_context_for(row, &code, tunable.launch, workload_for(workload, tunable, candidate), rates_of(row));
  const KernelAnalysis analysis(row, code, {});
  add_arguments(context, tunable.source ? tunable.source->parameters : kernel_parameters(analysis), workload);
  return estimate_time(analysis, context);
} catch (const Error&) {
  return std::nullopt;
}

// An assumed trip count can mean different amounts of work in two variants, which would pass for a speed-up.
bool do_equal_work(const TimeEstimate& one, const TimeEstimate& other, const Change& change) {
  constexpr double slack = 1.15;
  return !change.macros.empty() ||
         (one.useful_work <= slack * other.useful_work && other.useful_work <= slack * one.useful_work);
}

}  // namespace

void predict_variants(std::span<VariantSet* const> sets, const Workload& workload, unsigned threads,
                      const Progress& progress) {
  struct Task {
    VariantSet* variants;
    Candidate* candidate;
    bool uses_counts;
    std::optional<TimeEstimate> estimate;
  };
  std::vector<Task> tasks;
  for (VariantSet* const variants : sets) {
    // Counts carry over only to edits of the PTX, so the original is predicted both ways.
    if (variants->tunable.has_counted_ptx) tasks.push_back({variants, &variants->candidates.front(), false});
    for (Candidate& it : variants->candidates)
      tasks.push_back({variants, &it, variants->tunable.has_counted_ptx && !it.variant.is_from_source});
  }
  parallel_for(tasks.size(), threads, progress, "Predicting variants", [&](std::size_t at) {
    tasks[at].estimate =
        predicted_time(tasks[at].variants->tunable, *tasks[at].candidate, workload, tasks[at].uses_counts);
  });
  std::array<std::optional<TimeEstimate>, 2> originals;
  for (const Task& task : tasks) {
    auto& original = originals.at(task.uses_counts ? 1 : 0);
    if (task.candidate->is_original) original = task.estimate;
    if (!task.estimate || !original || !do_equal_work(*task.estimate, *original, task.candidate->change)) continue;
    Variant& variant = task.candidate->variant;
    variant.predicted_speedup = original->time_us / task.estimate->time_us;
    variant.predicted_us = task.candidate->is_original
                               ? task.estimate->time_us
                               : task.variants->candidates.front().variant.predicted_us.value_or(original->time_us) /
                                     *variant.predicted_speedup;
  }
}

std::vector<const Candidate*> ranked_by_prediction(const VariantSet& variants) {
  constexpr double min_predicted_gain = 1.05;
  const auto score = [](const Candidate* it) {
    return it->variant.predicted_speedup.value_or(0) * (1 - (0.005 * knob_count(it->change)));
  };
  std::vector<const Candidate*> ranked;
  for (const Candidate& it : variants.candidates) {
    if (score(&it) > min_predicted_gain) ranked.push_back(&it);
  }
  std::ranges::stable_sort(ranked, std::greater(), score);
  return ranked;
}

}  // namespace regpress
