#include "commands/tune/tune.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>

#include "base/text.hpp"
#include "commands/capture/command.hpp"
#include "commands/page/html.hpp"
#include "commands/predict/command.hpp"
#include "commands/tune/views.hpp"

namespace regpress {
namespace {

void add_parameter(TuneOptions& options, Text text) {
  const std::string name(before(text, "="));
  if (name.empty() || leading_word(name) != name || after(text, "=").value_or("").empty())
    throw Error("'{}' is not of the form NAME=VALUE,VALUE", text);
  for (const std::string_view value : split(after(text, "=").value_or(""), ','))
    options.parameters[name].emplace_back(value);
}

void add_assumption(TuneOptions& options, Text text) {
  Assumptions& assumed = options.assumed;
  if (is_among(text, "restrict exact sizes")) {
    (text == "restrict" ? assumed.restrict_pointers
     : text == "exact"  ? assumed.exact_block
                        : assumed.free_sizes) = true;
    return;
  }
  const auto value = parse_integer<std::int64_t>(after(text, "=").value_or(""));
  if (!value) throw Error("'{}' is not restrict, exact, sizes or a parameter with an integer, such as n=1024", text);
  assumed.values[std::string(before(text, "="))] = *value;
  options.workload.arguments[std::string(before(text, "="))] = std::to_string(*value);
}

Flags tune_flags(TuneOptions& options) {
  return {
      choice_flag("--goal", "GOAL", "fastest, next-step, no-spills or launch", goal_names,
                  [&](std::size_t goal) { options.goal = static_cast<Goal>(goal); }),
      {"--param", "NAME=A,B", "Also try these values of a macro", [&](Text text) { add_parameter(options, text); }},
      {"--try", "CHANGE", "Try only this, such as threads=256,blocks=4; may be repeated",
       [&](Text change) { options.changes.push_back(change); }},
      {"--patch", "FILE", "Save the edits as a patch", [&](Text file) { options.patch_file = file; }},
      {"--apply", "", "Make the edits in the source", [&](Text) { options.applies = true; }},
      {.names = "--assume",
       .value_name = "WHAT",
       .help = "Write restrict, exact, Triton's sizes or NAME=VALUE with no guard; may be repeated",
       .take = [&](Text text) { add_assumption(options, text); },
       .choices = {"restrict", "exact", "sizes"}},
      {"--budget", "SECONDS", "Cut the search short, so that the run takes about this long at most",
       [&](Text seconds) {
         options.deadline.time =
             Deadline::Clock::now() + std::chrono::milliseconds(std::llround(1000 * number_from(seconds, 0, 1e7)));
       }},
      {"--build", "COMMAND", "With --run: build a patched copy of the tree with this, and run it",
       [&](Text command) { options.build_command = command; }},
      source_root_flag(options.source_roots),
      {"--keep", "FOLDER", "With --run: keep the capture here", [&](Text folder) { options.capture.folder = folder; }},
      {"--no-gpu", "", "Rank a capture's variants by prediction, even with a GPU",
       [&](Text) { options.predicts = true; }},
      {"--min-share", "PERCENT", "Skip kernels with less of the GPU time (default: 1)",
       [&](Text share) { options.least_share = number_from(share, 0, 100) / 100; }},
  };
}

int write_result(const TuneReport& report, const TuneOptions& options, Sink& sink) {
  if (sink.format() == Format::html) {
    const HtmlPage page = tune_page(report, {{options.query}, options.source_roots, options.workload});
    write_html(sink.output(), page);
    return sink.finish(page.report.diagnostics, !report.kernels.empty());
  }
  sink.write(report, tune_document, write_tuning);
  return sink.finish(report.diagnostics, !report.kernels.empty());
}

void save_patch(Output& output, const std::string& file, TuneReport& report) {
  std::error_code missing;
  if (report.patch.empty() && !file.starts_with("/dev/") && std::filesystem::file_size(file, missing) > 0 && !missing) {
    report.diagnostics.warn(file, "there is no patch, so it is left as it was");
    return;
  }
  report.diagnostics.attempt("--patch", [&] {
    refuse_to_replace(file, report.edited_files);
    output.write(report.patch);
    output.finish();
  });
}

int run_tune(TuneOptions& options, Sink& sink) {
  if (options.query.inputs.empty() && options.capture.command.empty())
    throw Error("name a source, PTX or a capture, or give --run PROGRAM");
  sink.protect(options.query.inputs);
  // The variants need line tables for a trip count to find its loop in them.
  options.query.with_lines =
      std::ranges::any_of(options.workload.trips, [](const TripCount& it) { return it.line.has_value(); });
  if (options.patch_file) refuse_to_replace(*options.patch_file, options.query.inputs);
  if (options.patch_file && sink.writes_to(*options.patch_file)) throw Error("--patch and -o name the same file");
  // Opened first, so that a bad path does not cost a whole search.
  const auto patch =
      options.patch_file ? std::make_unique<Output>(std::filesystem::path(*options.patch_file)) : nullptr;
  sink.host().log_progress();
  options.progress = options.capture.progress = options.query.progress = sink.progress();
  TuneReport report = tune(options);
  if (patch) save_patch(*patch, options.patch_file.value_or(""), report);
  sink.protect(report.edited_files);
  const int status = write_result(report, options, sink);
  if (report.was_interrupted) return 128 + SIGINT;
  const bool has_missed =
      options.goal && std::ranges::any_of(report.kernels, [](const TunedKernel& it) { return it.is_reached == false; });
  const bool has_failed = has_missed || report.holds_back || (report.program_check && !report.program_check->passes());
  return status == exit_done && has_failed ? exit_regressed : status;
}

}  // namespace

CommandSpec tune_command() {
  const auto options = std::make_shared<TuneOptions>();
  return {.name = "tune",
          .summary = "Find the fastest register budget, or one that meets a goal, and give the edit",
          .examples =
              "  regpress tune --apply --run ./app 1024\n"
              "  regpress tune --build make --run ./app\n"
              "  regpress tune filter.cl --gpu hd7770 --goal next-step\n"
              "  regpress tune gemm.cu --block 256 --param TILE=8,16,32",
          .formats = {Format::text, Format::json, Format::markdown, Format::html},
          .flags = query_flags(options->query) + workload_flags(options->workload) + tune_flags(*options) +
                   recording_flags(options->capture) + replay_flags(options->replay),
          .take_rest = rest_as_compiler_flags(options->query),
          .take_program = [options](const Words& words) { options->capture.command = words; },
          .run = [options](Sink& sink) { return run_tune(*options, sink); }};
}

}  // namespace regpress
