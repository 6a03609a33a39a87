#include <algorithm>
#include "commands/common/phrases.hpp"
#include "commands/tune/edit/launch_sites.hpp"
#include "commands/tune/goals.hpp"
#include "commands/tune/translation_units.hpp"
#include "commands/tune/triton/source.hpp"
#include "commands/tune/tune.hpp"
#include "load/compile_commands.hpp"
#include "load/file.hpp"
#include "load/inputs.hpp"
#include "target/occupancy.hpp"

namespace regpress {
namespace {

// No knob but a macro's value changes these. Empty if there is no such cause.
std::string why_no_variant_launches(const TunableKernel& tunable) {
  const Row& row = tunable.row;
  if (!tunable.macro_values.empty() || !row.occupancy) return {};
  if (row.kernel.static_shared_limit) return static_shared_text(row) + ", and no knob shrinks an array";
  const BlockFault fault = row.occupancy->block_fault;
  if (fault == BlockFault::over_axis_limit || fault == BlockFault::over_cluster_limit) return failure_text(row);
  if (!tunable.unit) return {};
  const auto refused =
      std::ranges::find_if(tunable.unit->kernels, [](const Kernel& it) { return it.static_shared_limit.has_value(); });
  return refused == tunable.unit->kernels.end()
             ? ""
             : fmt::format("its file does not build, because of {}", refused->name->demangled);
}

KernelSearch search_for(TunableKernel tunable, std::optional<Goal> goal) {
  const Row& row = tunable.row;
  const auto is_its_own = [&](const auto& it) { return tunable.source && tunable.source->has_value_named(it.first); };
  if (!goal) goal = default_goal(row);
  // Only a prediction can say whether the constants pay in a kernel that has no other goal.
  if (!goal && std::ranges::any_of(tunable.assumed.values, is_its_own)) goal = Goal::fastest;
  KernelSearch search{.result = {.original = {.change = "none", .row = row}, .goal = goal}};
  if (!row.occupancy || !row.target().traits.takes_register_budget) {
    search.result.obstacle = row.occupancy ? "TeraScale's compiler has no knobs" : "its occupancy is not known";
  } else if (!tunable.unit && !tunable.ptx && !tunable.triton) {
    search.result.obstacle = "variants need its source or its PTX";
  } else if (const std::string cause = why_no_variant_launches(tunable); !cause.empty()) {
    search.result.obstacle = cause;
    search.result.is_reached = false;
  } else {
    // Bounds must not change the block that variants are compared at.
    tunable.launch.block = row.occupancy->block;
    // Other files may launch the kernel too, so the block in its source is not known to be the largest.
    if (row.occupancy->block_origin == BlockOrigin::source) {
      tunable.launches.largest_block = own_block(row.kernel.declared);
    } else if (row.occupancy->block_origin != BlockOrigin::assumed) {
      tunable.launches.largest_block = row.occupancy->block;
    }
    tunable.launches.has_dynamic_shared = row.occupancy->dynamic_shared_bytes > 0;
    add_launches_in_source(tunable);
    search.variants = std::make_unique<VariantSet>(std::move(tunable));
  }
  return search;
}

}  // namespace

TuningSession open_files(const TuneOptions& options) {
  const Query& query = options.query;
  TuningSession session{.input = input_options(query)};
  Diagnostics& diagnostics = session.report.diagnostics;
  NameTable names;
  std::map<std::string, std::shared_ptr<const std::string>> ptx;  // by file
  std::vector<std::string> others;                                // the inputs that cannot be edited
  for (const std::string& input : query.inputs) {
    OpenedFile file = input == "-" ? OpenedFile{} : open_file(input, true, session.input, names);
    if (file.kind == FileKind::ptx) ptx[file.name] = std::make_shared<const std::string>(file.sources.front().text);
    if (file.kind == FileKind::source && std::ranges::all_of(file.sources, is_high_level, &Source::language)) {
      std::ranges::move(file.sources, std::back_inserter(session.sources));
    } else {
      others.push_back(input);
    }
  }
  const TranslationUnits& units = session.units = open_units(session.sources, session.input, names, diagnostics);
  SourceFiles files = source_files_for(units, query, options.source_roots);
  LoadResult loaded = others.empty() ? LoadResult{} : read_inputs(others, session.input);
  for (const auto& unit : units)
    loaded.kernels.insert(loaded.kernels.end(), unit->kernels.begin(), unit->kernels.end());
  if (loaded.kernels.empty() && diagnostics.errors.empty() && loaded.diagnostics.errors.empty())
    diagnostics.fail(query.inputs.front(), "it defines no kernel");

  for (Row& row : rows_of(std::move(loaded), query, diagnostics)) {
    if (options.is_wanted && !options.is_wanted(row)) continue;
    TunableKernel tunable{.row = std::move(row),
                          .launch = query.launch,
                          .compiler = session.input.compiler,
                          .assumed = options.assumed,
                          .macro_values = options.parameters};
    const Module& module = *tunable.row.kernel.module;
    diagnostics.attempt(module.file, [&] {
      const auto unit = std::ranges::find_if(
          units, [&](const auto& it) { return !it->kernels.empty() && it->kernels.front().module.get() == &module; });
      if (unit != units.end()) {
        attach_source(tunable, *unit, files, diagnostics);
      } else {
        tunable.ptx = ptx[module.file];
        tunable.ptx_flags = sort_flags(query.compiler_flags).others;
      }
      attach_embedded_ptx(tunable);
      attach_triton(tunable, module.file, {}, files, diagnostics);
      session.searches.push_back(search_for(tunable, options.goal));
    });
  }
  return session;
}

}  // namespace regpress
