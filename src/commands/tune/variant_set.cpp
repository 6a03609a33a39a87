#include "commands/tune/variant_set.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "commands/tune/legality.hpp"

namespace regpress {
namespace {

// --try gives a line but no file. Prefer a file with a loop or a callee at that line, hot loops first.
Change with_files(Change change, const KernelSource& source) {
  std::vector<SourceLocation> known = source.hot_loops;
  for (const auto& [callee, is_inlined] : source.callees) known.push_back(callee);
  for (const auto& [path, file] : source.files) {
    for (const SourceFunction& function : file->functions()) {
      for (const SyntaxNode* const loop : function.loops) known.push_back({path, loop->first_line()});
    }
  }
  const auto locate = [&](auto& knobs) {
    for (const auto& [location, value] : std::exchange(knobs, {})) {
      const auto found = std::ranges::find(known, location.line, &SourceLocation::line);
      knobs[found != known.end() ? *found : location] = value;
    }
  };
  locate(change.unroll);
  locate(change.inlining);
  for (Rewrite rewrite : std::exchange(change.rewrites, {})) {
    const auto has_variable = [&](const std::string& path) {
      const SourceFunction* const function = source.files.at(path)->function_at(rewrite.location.line);
      return function != nullptr && function->find(rewrite.variable, rewrite.location.line) != nullptr;
    };
    for (const auto& [path, file] : source.files) {
      if (has_variable(path) && !(source.files.contains(rewrite.location.file) && has_variable(rewrite.location.file)))
        rewrite.location.file = path;
    }
    change.rewrites.insert(std::move(rewrite));
  }
  return change;
}

}  // namespace

VariantSet::VariantSet(TunableKernel kernel) : tunable(std::move(kernel)), candidates{candidate_of(tunable.row, {})} {
  candidates.front().is_original = true;
  const int block = tunable.row.kernel.declared.max_threads.value_or(tunable.row.occupancy.value_or(Occupancy{}).block);
  can_write_budget_ = tunable.obstacle_to({.max_threads = block, .min_blocks = 1}).empty() ||
                      tunable.obstacle_to({.register_cap = 64}).empty();
}

void VariantSet::request(const Change& change, bool from_source) {
  if (tunable.source && !tunable.obstacle_to(change).empty()) {
    if (can_write_budget_ || !tunable.ptx || needs_source(change) || change.exact_block) return;
    from_source = false;
  }
  if (is_consistent(change, tunable)) enqueue({change, from_source});
}

void VariantSet::request_named(const std::string& text) {
  const auto& source = tunable.source;
  const std::string file =
      source ? source->lambda.value_or(source->definition.value_or(SourceLocation{source->main_file})).file : "";
  Change change = parse_change(text, file);
  if (source) change = with_files(change, *source);
  // A change that cannot be written in the source can still be tried on the PTX.
  const bool from_ptx = tunable.ptx && !needs_source(change) && !tunable.obstacle_to(change).empty();
  enqueue({change, tunable.unit && !from_ptx});
}

void VariantSet::enqueue(const Request& request) {
  if (requested_.insert(request).second) pending_.push_back(request);
}

void VariantSet::add(Candidate candidate) {
  if (breaks_register_reallocation(tunable.row, candidate.variant.row)) {
    ++setmaxnreg_rejections;
    return;
  }
  candidate.legality = legality_of(candidate, tunable);
  const auto duplicate = std::ranges::find(candidates, candidate.fingerprint, &Candidate::fingerprint);
  if (duplicate == candidates.end()) {
    candidates.push_back(std::move(candidate));
    return;
  }
  ++duplicates;
  // Among changes that give the same code, prefer one that can be patched, promises little and is short.
  const auto cost = [](const Candidate& it) {
    const int waves = it.variant.row.occupancy.value_or(Occupancy{}).waves_per_simd;
    return std::tuple(!it.is_legal(), compiler_input(it.change).flags.size(), !it.variant.is_from_source,
                      it.side_effects.size(), knob_count(it.change), it.legality.edit_class,
                      std::abs(it.change.waves_per_eu.value_or(waves) - waves));
  };
  if (duplicate == candidates.begin() || cost(candidate) >= cost(*duplicate)) return;
  Variant measured = duplicate->variant;
  measured.change = candidate.variant.change;
  measured.is_from_source = candidate.variant.is_from_source;
  measured.row = candidate.variant.row;
  *duplicate = std::move(candidate);
  duplicate->variant = std::move(measured);
}

void VariantSet::compile_requested(std::span<VariantSet* const> sets, unsigned threads, const Progress& progress,
                                   const Deadline& deadline) {
  struct Task {
    VariantSet* variants;
    Request request;
    std::optional<Candidate> candidate;
    std::string failure;
  };
  std::vector<Task> tasks;
  for (VariantSet* const variants : sets) {
    for (Request& request : std::exchange(variants->pending_, {})) tasks.push_back({variants, std::move(request)});
  }
  // Longest job first: a source compiles more slowly than PTX. Under a deadline, those go first that cost
  // least and gain most often.
  std::ranges::stable_partition(tasks, [](const Task& task) { return task.request.from_source; });
  if (deadline.time)
    std::ranges::stable_sort(tasks, {}, [](const Task& task) {
      const Change& change = task.request.change;
      return std::tuple(task.request.from_source, needs_flags(change) || change.shared_spills, change.values.empty(),
                        !change.reshape && !change.coarsening);
    });
  parallel_for(tasks.size(), threads, progress, "Compiling variants", [&](std::size_t at) {
    Task& task = tasks[at];
    if (deadline.has_passed()) return;
    try {
      task.candidate = build_variant(task.variants->tunable, task.request.change, task.request.from_source);
    } catch (const std::runtime_error& error) {
      task.failure = fmt::format("{}: {}", text_of(task.request.change), error.what());
    }
  });
  for (Task& task : tasks) {
    if (task.candidate) {
      task.variants->add(std::move(*task.candidate));
    } else if (task.failure.empty()) {
      ++task.variants->untried;
    } else if (task.variants->failures++ == 0) {
      task.variants->first_failure = task.failure;
    }
  }
}

}  // namespace regpress
