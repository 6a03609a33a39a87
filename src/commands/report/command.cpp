#include "commands/report/command.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/capture/command.hpp"
#include "commands/page/command.hpp"
#include "commands/report/views.hpp"
#include "toolchain/scratch.hpp"

namespace regpress {
namespace {

// `earlier` has the messages from running a program.
int run(ReportOptions& options, const std::vector<std::string>& source_roots, const Diagnostics& earlier, Sink& sink) {
  constexpr std::size_t screenful = 30;
  settle_selection(options, sink, screenful);
  options.query.folds_libraries = true;
  options.folds_library_kernels = sink.format() == Format::text || sink.format() == Format::markdown;
  if (sink.format() == Format::html) {
    sink.host().show_messages(earlier);
    return run_page({options, source_roots}, "report", sink);
  }
  const bool is_baseline = sink.format() == Format::baseline;
  if (is_baseline && options.group) throw Error("a baseline has each kernel's own figures, so it cannot take --group");
  options.query.with_code_hashes = is_baseline || sink.format() == Format::json;
  Report result = report(options);
  result.diagnostics.add(earlier);
  if (is_baseline) {
    // A baseline that lacks some kernels would let their regressions pass.
    if (!result.diagnostics.errors.empty()) {
      sink.host().show_messages(result.diagnostics);
      return exit_error;
    }
    if (const auto lost = result.summary.filtered_out + result.summary.rows - std::ssize(result.rows); lost > 0)
      throw Error("a baseline must have every kernel, and --top or a filter leaves out {}", with_separators(lost));
    if (!options.query.kernel_patterns.empty())
      result.diagnostics.warn("--kernel",
                              "the baseline has only the kernels that match, so no other is checked against it");
    write_baseline(sink.output(), result.rows);
  } else if (sink.format() == Format::csv) {
    write_csv(sink.output(), result.rows, options.query.threads);
  } else {
    sink.write(result, report_document, write_report);
  }
  return sink.finish(result.diagnostics, !result.rows.empty() || result.diagnostics.errors.empty());
}

int run_program(CaptureOptions& program, ReportOptions& options, const std::vector<std::string>& source_roots,
                Sink& sink) {
  if (!options.query.inputs.empty()) throw Error("give inputs or --run PROGRAM, not both");
  const Scratch scratch;
  program.folder = scratch.path("run");
  program.settings.max_bytes = 0;
  program.outlives_program = true;
  program.progress = sink.progress();
  options.query.inputs = {program.folder};
  return run(options, source_roots, capture_program(program).diagnostics, sink);
}

}  // namespace

Flags selection_flags(ReportOptions& options) {
  Filters& filters = options.filters;
  return {
      choice_flag("--sort", "KEY", fmt::format("{}", fmt::join(sort_key_names, ", ")), sort_key_names,
                  [&](std::size_t key) { options.sort = static_cast<SortKey>(key); }),
      {"--top", "N", "Only the first N rows; 0 for all (a terminal gets a few by default)",
       [&](Text count) { options.top = count_from(count, 0); }},
      {"--spilling", "", "Only kernels that spill to memory", [&](Text) { filters.spilling = true; }},
      {"--failing", "", "Only kernels that cannot launch", [&](Text) { filters.failing = true; }},
      {"--min-registers", "N", "Only kernels with N registers or more",
       [&](Text count) { filters.min_registers = count_from(count, 0); }},
      {"--max-occupancy", "PERCENT", "Only kernels at or below this occupancy",
       [&](Text percent) { filters.max_percent = number_from(percent, 0, 100); }},
      choice_flag("--limited-by", "RESOURCE", fmt::format("{}", fmt::join(resource_ids, ", ")), resource_ids,
                  [&](std::size_t resource) { filters.limited_by = static_cast<Resource>(resource); }),
  };
}

void settle_selection(ReportOptions& options, const Sink& sink, std::size_t on_terminal) {
  settle_inputs(options.query, sink);
  if (!options.top && sink.is_terminal() && sink.format() == Format::text) options.top = on_terminal;
  if (options.top == 0) options.top.reset();
}

CommandSpec report_command() {
  const auto options = std::make_shared<ReportOptions>();
  const auto roots = std::make_shared<std::vector<std::string>>();
  const auto program = std::make_shared<CaptureOptions>();
  const Flag group = {"--group", "", "One row for a template's instances or a Triton kernel's variants",
                      [options](Text) { options->group = true; }};
  return {.name = "report",
          .summary = "Registers, spills and occupancy of each kernel, and what limits it",
          .examples =
              "  regpress report --run ./app\n"
              "  regpress report stencil.cu --gpu h100 --block 16x16 -- --use_fast_math\n"
              "  regpress report build/ --group --spilling\n"
              "  make 2>&1 | regpress report",
          .formats = {Format::text, Format::json, Format::csv, Format::markdown, Format::html, Format::baseline},
          .flags = query_flags(options->query) + selection_flags(*options) + Flags{group, source_root_flag(*roots)} +
                   phase_flags(*program),
          .take_rest = rest_as_compiler_flags(options->query),
          .take_program = [program](const Words& words) { program->command = words; },
          .run =
              [options, roots, program](Sink& sink) {
                if (!program->command.empty()) return run_program(*program, *options, *roots, sink);
                if (program->settings.skipped_launches > 0 || !program->settings.range.empty())
                  throw Error("--skip and --nvtx need --run PROGRAM");
                if (program->settings.times_all) throw Error("--time-all needs --run PROGRAM");
                return run(*options, *roots, {}, sink);
              }};
}

}  // namespace regpress
