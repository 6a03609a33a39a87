// The passes of `tune`: find the kernels, compile their variants, choose among them, and make the patch.
#include "commands/tune/tune.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "commands/tune/goals.hpp"
#include "commands/tune/hand_over.hpp"
#include "commands/tune/neighbours.hpp"
#include "commands/tune/replay.hpp"
#include "commands/tune/timed_search.hpp"
#include "commands/tune/trial_build.hpp"

namespace regpress {
namespace {

// While one lives, Ctrl-C ends the search and not the command.
struct Interruptible : NonCopyable {
  Interruptible() { CleanupLock()->can_finish_early = true; }
  ~Interruptible() { CleanupLock()->can_finish_early = false; }
};

void request_all_knobs(VariantSet& variants) {
  for (const Change& change : proposed_changes(variants.tunable, {KnobKind::budget, KnobKind::flag, KnobKind::source}))
    variants.request(change);
}

// The changes of --try take the place of the search's own.
SearchOptions start_search(const TuningSession& session, const TuneOptions& options,
                           const std::function<void(VariantSet&)>& request) {
  for (VariantSet* const variants : session.variant_sets()) {
    if (options.changes.empty()) request(*variants);
    for (const std::string& text : options.changes) variants->request_named(text);
  }
  for (const auto& [name, value] : options.assumed.values) {
    const auto has_it = [&name = name](const VariantSet* it) {
      return it->tunable.source && it->tunable.source->has_value_named(name);
    };
    if (std::ranges::none_of(session.variant_sets(), has_it))
      throw Error("--assume {0}={1}: no kernel whose source was found has an integer parameter {0}", name, value);
  }
  // The rest of the time is for confirming the winners, and for checking the patch.
  constexpr double search_share = 0.8;
  return {options.changes.empty(), options.query.threads, options.progress,
          options.deadline.share_from(Deadline::Clock::now(), search_share)};
}

// Each kernel has its share of the time that is left, so one that overruns costs all the later ones alike. The next
// kernel is compiled meanwhile.
void measure_kernels(TuningSession& session, const ReplaySetup& replay, const SearchOptions& options) {
  std::vector<KernelSearch>& searches = session.searches;
  std::vector<double> shares_before = {0};
  for (const KernelSearch& it : searches)
    shares_before.push_back(shares_before.back() + (it.variants ? it.result.share.value_or(1) : 0) + 1e-9);
  // The time at which kernel `at` has had this part of its share, if kernel `first` starts now.
  const auto deadline_at = [&](std::size_t first, std::size_t at, double part) {
    const double until = std::lerp(shares_before[at], shares_before[at + 1], part);
    return options.deadline.share_from(Deadline::Clock::now(),
                                       (until - shares_before[first]) / (shares_before.back() - shares_before[first]));
  };
  const auto compile = [&](std::size_t first, std::size_t at, const Progress& progress) {
    if (at < searches.size() && searches[at].variants)
      VariantSet::compile_requested(std::array{searches[at].variants.get()}, options.threads, progress,
                                    deadline_at(first, at, 0.5));
  };
  compile(0, 0, options.progress);
  for (std::size_t at = 0; at < searches.size(); ++at) {
    std::future<void> next = std::async(std::launch::async, compile, at, at + 1, Progress());
    if (options.progress) options.progress("Measuring kernels", at, searches.size());
    SearchOptions own = options;
    own.deadline = deadline_at(at, at, 1);
    choose_by_replay(searches[at], replay, own, session.report.diagnostics);
    next.get();
  }
}

TuningSession tune_files(const TuneOptions& options) {
  TuningSession session = open_files(options);
  const std::vector<VariantSet*> sets = session.variant_sets();
  const Interruptible interruptible;
  search_by_compiling(sets, start_search(session, options, request_all_knobs), [&](const VariantSet& it) {
    const Goal goal = options.goal.value_or(default_goal(it.tunable.row).value_or(Goal::fastest));
    return goal == Goal::fastest ? Changes{} : combinations_for(goal, it);
  });
  std::vector<VariantSet*> predicted;
  for (const KernelSearch& it : session.searches) {
    if (it.variants && it.result.goal == Goal::fastest) predicted.push_back(it.variants.get());
  }
  predict_variants(predicted, options.workload, options.query.threads, options.progress);
  for (KernelSearch& search : session.searches) {
    // A kernel that is already known to miss its goal is a result, and no fault of the input.
    if (!search.variants && !search.result.is_reached.has_value())
      session.report.diagnostics.fail(search.result.original.row.kernel.name->demangled, search.result.obstacle);
    choose_untimed(search);
  }
  hand_over_results(session);
  return session;
}

TuningSession tune_capture(const std::string& folder, const TuneOptions& options) {
  const capture::Manifest manifest = capture::read_manifest(std::filesystem::path(folder) / capture::manifest_name);
  TuningSession session = open_capture(folder, manifest, options);
  TuneReport& report = session.report;
  const SearchOptions search = start_search(session, options, [&](VariantSet& it) {
    request_single_knobs(it, report.is_measured && options.goal.value_or(Goal::fastest) == Goal::fastest);
  });
  const Interruptible interruptible;
  // With another value of a macro, a kernel may leave out some of its work.
  const auto defines_macro = [](const std::string& text) { return !parse_change(text, "").macros.empty(); };
  const ReplaySetup replay{folder, &manifest, options.replay,
                           !options.parameters.empty() || std::ranges::any_of(options.changes, defines_macro)};
  if (report.is_measured) {
    measure_kernels(session, replay, search);
  } else {
    VariantSet::compile_requested(session.variant_sets(), search.threads, search.progress, search.deadline);
    predict_variants(session.variant_sets(), options.workload, search.threads, search.progress);
    std::ranges::for_each(session.searches, choose_untimed);
  }
  hand_over_results(session);
  add_program_speedup(session);
  if (report.is_measured && !report.kernels.empty() &&
      std::ranges::none_of(report.kernels, [](const TunedKernel& it) { return it.obstacle.empty(); }))
    report.diagnostics.fail(folder, "no kernel could be tuned");
  return session;
}

TuningSession tune_inputs(const TuneOptions& options) {
  if (!options.build_command.empty()) throw Error("--build needs --run PROGRAM");
  const auto& inputs = options.query.inputs;
  if (std::ranges::count_if(inputs, capture::is_capture) > 1) throw Error("give one capture at a time");
  const auto folder = std::ranges::find_if(inputs, capture::is_capture);
  return folder == inputs.end() ? tune_files(options) : tune_capture(*folder, options);
}

TuningSession tune_program(TuneOptions options) {
  const auto trial = options.build_command.empty()
                         ? nullptr
                         : std::make_unique<TrialBuild>(options.build_command, options.capture, options.query);
  if (trial && trial->database()) options.query.compile_commands = trial->database();
  const Scratch scratch;
  capture::Settings& settings = options.capture.settings;
  options.capture.is_kept = !options.capture.folder.empty();
  settings.least_share =
      options.capture.is_kept ? std::min(settings.least_share, options.least_share) : options.least_share;
  if (options.capture.folder.empty()) options.capture.folder = scratch.path("capture");
  options.capture.kernel_patterns = options.query.kernel_patterns;
  const CaptureReport captured = capture_program(options.capture);
  TuningSession session = tune_capture(options.capture.folder, options);
  session.report.diagnostics.add(captured.diagnostics);
  if (CleanupLock()->is_asked_to_finish) return session;
  if (trial && !session.patch.edits.empty()) session.report.program_check = trial->check(session.patch, session.units);
  if (trial && session.patch.edits.empty()) session.report.diagnostics.warn("--build", "there is no patch to try");
  return session;
}

void apply(const Patch& patch, TuneReport& report) {
  for (const TunedKernel& kernel : report.kernels) {
    if (!kernel.hand_over || !kernel.best || kernel.best->verification != Verification::unverified) continue;
    report.holds_back = true;
    report.diagnostics.warn(kernel.original.row.kernel.name->demangled,
                            "its best variant was not applied, since its output could not be verified");
  }
  if (report.program_check && !report.program_check->passes()) {
    report.diagnostics.warn("--apply", "no file was patched, since the patched program does not pass its check");
    return;
  }
  report.diagnostics.attempt("--apply", [&] {
    patch.apply();
    report.patched_files = report.edited_files;
  });
}

}  // namespace

TuneReport tune(const TuneOptions& options) {
  // A mistyped change should fail before anything is compiled.
  for (const std::string& text : options.changes) parse_change(text, "");
  TuningSession session = options.capture.command.empty() ? tune_inputs(options) : tune_program(options);
  TuneReport& report = session.report;
  report.patch = session.patch.diff();
  for (const auto& [path, edits] : session.patch.edits) report.edited_files.push_back(path);
  report.was_interrupted = CleanupLock()->is_asked_to_finish;
  if (options.applies && report.was_interrupted)
    report.diagnostics.warn("--apply", "no file was patched, since the run was interrupted");
  if (options.applies && !report.was_interrupted) apply(session.patch, report);
  return std::move(report);
}

}  // namespace regpress
