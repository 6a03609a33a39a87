#include <algorithm>
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "capture/chunks.hpp"
#include "commands/capture/replayer.hpp"
#include "commands/report/views.hpp"
#include "commands/tune/cupy.hpp"
#include "commands/tune/edit/isolation.hpp"
#include "commands/tune/edit/launch_sites.hpp"
#include "commands/tune/translation_units.hpp"
#include "commands/tune/triton/source.hpp"
#include "commands/tune/tune.hpp"
#include "load/capture.hpp"
#include "load/file.hpp"
#include "model/kernel_name.hpp"
#include "model/name_patterns.hpp"
#include "target/cuda.hpp"
#include "target/occupancy.hpp"

namespace regpress {
namespace {

using capture::CapturedKernel;

// The sources named beside the capture, or else all those in the compilation database.
std::vector<Source> sources_for(const std::string& folder, const capture::Manifest& manifest,
                                std::vector<std::string> files, const InputOptions& input, Diagnostics& diagnostics) {
  std::erase(files, folder);
  if (files.empty()) {
    auto database =
        input.compile_commands ? std::optional(database_in(*input.compile_commands)) : nearest_database("program");
    if (!database && !manifest.command.empty()) database = nearest_database(manifest.command.front());
    if (database) files.push_back(*database);
  }
  NameTable names;
  std::vector<Source> sources;
  for (const std::string& name : files) {
    OpenedFile file = open_file(name, true, input, names);
    diagnostics.add(file.loaded.diagnostics);
    std::ranges::move(file.sources, std::back_inserter(sources));
  }
  return sources;
}

// True if no two pointer parameters lead into one allocation.
bool has_separate_buffers(const capture::Shape& shape) {
  return std::ranges::all_of(shape.regions, [&](const capture::Region& region) {
    int pointers = 0;
    for (std::size_t at = 0; at + 8 <= shape.parameters.size(); at += 8)
      pointers +=
          static_cast<int>(load<std::uint64_t>(shape.parameters, at, "a parameter") - region.address < region.bytes);
    return pointers <= 1;
  });
}

void keep_equal_bytes(std::vector<std::optional<char>>& steady, Bytes bytes) {
  for (std::size_t at = 0; at < steady.size(); ++at) {
    if (at >= bytes.size() || steady[at] != bytes[at]) steady[at].reset();
  }
}

// Only the recorded shapes count, since a gain is claimed for no other.
void keep_steady_bytes(std::vector<std::optional<char>>& steady, const capture::Shape& shape, bool is_first) {
  if (is_first) steady.assign(shape.parameters.begin(), shape.parameters.end());
  keep_equal_bytes(steady, shape.parameters);
  for (std::size_t at = 0; at < steady.size(); ++at) {
    const bool varies = at < shape.varying_parameters.size() ? shape.varying_parameters[at] != 0 : shape.launches > 1;
    if (varies) steady[at].reset();
  }
}

void keep_steady_variables(KnownLaunches& launches, const std::string& folder, const capture::Shape& shape) {
  constexpr std::uint64_t most_bytes = 4096;
  for (const capture::Region& region : shape.regions) {
    if (region.name.empty() || region.bytes > most_bytes || region.chunks.size() != 1) continue;
    std::string bytes(region.bytes, '\0');
    // A variable that cannot be read is only not specialised.
    if (!failure_of([&] { capture::read_chunk(folder, region.chunks.front(), bytes); }).empty()) continue;
    auto& steady =
        launches.variables.try_emplace(without_scopes(demangle(region.name)), bytes.begin(), bytes.end()).first->second;
    keep_equal_bytes(steady, bytes);
  }
}

// One definition may be several kernels of a capture: one for each file that has a copy.
KnownLaunches launches_of(const KernelName& name, const std::string& folder, const capture::Manifest& manifest) {
  KnownLaunches launches{.is_captured = true, .is_complete = manifest.is_complete != false && manifest.errors.empty()};
  std::set<Extent> blocks;
  std::set<Extent> grids;
  std::optional<double> most_us;
  for (const CapturedKernel& kernel : manifest.kernels) {
    if (stable_name(demangle(kernel.symbol)) != stable_name(name.demangled)) continue;
    for (const capture::Shape& shape : kernel.shapes) {
      blocks.insert(extent_of(shape.block));
      grids.insert(extent_of(shape.grid));
      if (shape.recorded_launch > 0) {
        keep_steady_bytes(launches.steady_bytes, shape, !most_us);
        keep_steady_variables(launches, folder, shape);
        if (shape.total_us.value_or(0) > most_us) launches.main_grid = extent_of(shape.grid);
        most_us = std::max(most_us.value_or(0), shape.total_us.value_or(0));
      }
      launches.largest_block =
          std::max(launches.largest_block.value_or(0), static_cast<int>(capture::volume(shape.block)));
      launches.has_dynamic_shared |= shape.dynamic_shared_bytes > 0;
      launches.is_cooperative |= shape.is_cooperative;
      launches.has_separate_buffers |= shape.recorded_launch > 0 && has_separate_buffers(shape);
    }
  }
  if (blocks.size() == 1) launches.only_block = *blocks.begin();
  if (grids.size() == 1) launches.only_grid = *grids.begin();
  return launches;
}

void select_kernels(TuningSession& session, const std::string& folder, const capture::Manifest& manifest,
                    const TuneOptions& options) {
  const auto& patterns = options.query.kernel_patterns;
  NameTable names;
  std::vector<LibraryShare> libraries;
  for (std::size_t at = 0; at < manifest.kernels.size(); ++at) {
    const CapturedKernel& captured = manifest.kernels[at];
    const auto name = names.name_of(captured.symbol);
    const auto share = manifest.share_of(captured);
    if (patterns.empty() && is_left_to_library(captured)) {
      add_library_kernel(libraries, captured.library, share);
      continue;
    }
    const bool is_wanted = patterns.empty()
                               ? share.value_or(1) >= options.least_share
                               : std::ranges::any_of(patterns, [&](const auto& it) { return name_matches(*name, it); });
    if (!is_wanted) continue;
    const Kernel bare{
        .name = name,
        .module = std::make_shared<const Module>(Module{.file = folder, .target = &target_for(Language::cuda)})};
    Row row{.kernel = read_captured(folder, manifest, captured, names).value_or(bare),
            .gpu = session.input.gpu.value_or(GpuChoice{}).gpu};
    row.occupancy = occupancy_of(row.kernel, *row.gpu, {});
    session.searches.push_back({.result = {.original = {.change = "none", .row = row},
                                           .goal = options.goal.value_or(Goal::fastest),
                                           .obstacle = obstacle_of(captured),
                                           .share = share,
                                           .shapes = shapes_of(captured)},
                                .manifest_index = at});
  }
  if (!libraries.empty()) session.report.diagnostics.warn(folder, libraries_text(libraries) + " They are not tuned");
  if (session.searches.empty())
    session.report.diagnostics.fail(
        folder, patterns.empty()
                    ? "none of the program's own kernels has enough of the GPU time; --min-share lowers the bar"
                    : "--kernel matches none of its kernels");
}

// By the index of the kernel's search. Their sources join the session's.
std::vector<std::shared_ptr<const CupySource>> open_cupy_sources(TuningSession& session, const std::string& folder,
                                                                 const capture::Manifest& manifest,
                                                                 Diagnostics& diagnostics) {
  std::vector<std::shared_ptr<const CupySource>> all;
  for (const KernelSearch& search : session.searches) {
    const CapturedKernel& captured = manifest.kernels[search.manifest_index];
    std::shared_ptr<const CupySource>& cupy = all.emplace_back();
    if (captured.cupy_source.empty()) continue;
    diagnostics.attempt(demangle(captured.symbol), [&] {
      cupy = std::make_shared<const CupySource>(
          read_cupy_source(std::filesystem::path(folder) / "code" / captured.cupy_source, *session.scratch));
      if (std::ranges::count(session.sources, cupy->source.file, &Source::file) == 0)
        session.sources.push_back(cupy->source);
    });
  }
  return all;
}

void attach_captured_source(TunableKernel& tunable, TranslationUnits units, SourceFiles& files,
                            Diagnostics& diagnostics) {
  if (tunable.cupy) std::erase_if(units, [&](const auto& it) { return it->job.file != tunable.cupy->source.file; });
  const std::string& name = tunable.row.kernel.name->demangled;
  diagnostics.attempt(name, [&] {
    const bool is_found =
        std::ranges::any_of(units, [&](const auto& unit) { return attach_source(tunable, unit, files, diagnostics); });
    if (is_found && build_from_source(tunable, {}).fingerprint != candidate_of(tunable.row, {}).fingerprint)
      diagnostics.warn(
          tunable.unit->job.name,
          fmt::format("it does not give the code of {} that was captured; are the flags the build's?", name));
  });
  if (tunable.cupy && tunable.cupy->is_generated && tunable.source) {
    tunable.source->definition.reset();
    tunable.source->obstacle = "CuPy generates its source";
  }
}

void try_compiling_alone(TunableKernel& tunable) {
  if (!tunable.source || tunable.unit->kernels.size() < 2 || !is_confined(*tunable.source, {})) return;
  bool is_same = false;
  failure_of([&] {
    const std::string in_whole_file = build_from_source(tunable, {}).fingerprint;
    tunable.compiles_alone = true;
    is_same = build_from_source(tunable, {}).fingerprint == in_whole_file;
  });
  tunable.compiles_alone = is_same;
}

}  // namespace

TuningSession open_capture(const std::string& folder, const capture::Manifest& manifest, const TuneOptions& options) {
  TuningSession session{.input = input_options(options.query)};
  TuneReport& report = session.report;
  if (!session.input.gpu) session.input.gpu = gpu_of(manifest);
  report.is_measured = !options.predicts && Replayer::has_gpu();
  if (!report.is_measured && !options.predicts)
    report.diagnostics.warn(folder, "there is no NVIDIA GPU to replay it on, so its variants are only predicted");
  select_kernels(session, folder, manifest, options);

  // A source that does not compile costs only the knobs that need it, so its errors become warnings.
  Diagnostics about_sources;
  NameTable names;
  session.sources = sources_for(folder, manifest, options.query.inputs, session.input, report.diagnostics);
  const auto cupy_sources = open_cupy_sources(session, folder, manifest, about_sources);
  session.units = open_units(session.sources, session.input, names, about_sources);
  SourceFiles files = source_files_for(session.units, options.query, options.source_roots);
  std::vector<Diagnostics> messages(session.searches.size());
  parallel_for(session.searches.size(), session.input.threads, [&](std::size_t at) {
    KernelSearch& search = session.searches[at];
    if (!search.result.obstacle.empty()) return;
    const CapturedKernel& captured = manifest.kernels[search.manifest_index];
    const Row& row = search.result.original.row;
    TunableKernel tunable{.row = row,
                          .launches = launches_of(*row.kernel.name, folder, manifest),
                          .cupy = cupy_sources[at],
                          .compiler = session.input.compiler,
                          .assumed = options.assumed,
                          .macro_values = options.parameters};
    if (!captured.ptx.empty()) {
      const std::string ptx = ptx_of(folder, captured);
      tunable.has_counted_ptx = !report.is_measured && !row.kernel.declared.captured->counts.empty();
      tunable.ptx =
          std::make_shared<const std::string>(tunable.has_counted_ptx ? with_own_lines(ptx, captured.symbol) : ptx);
    }
    attach_captured_source(tunable, session.units, files, messages[at]);
    add_launches_in_source(tunable);
    // The patch is checked on the whole file, and code that differs there is measured again.
    if (report.is_measured) try_compiling_alone(tunable);
    if (tunable.is_triton())
      attach_triton(tunable, find_in_triton_caches(row.kernel), options.capture.command, files, messages[at]);
    if (tunable.ptx || tunable.unit) {
      search.variants = std::make_unique<VariantSet>(std::move(tunable));
    } else {
      search.result.obstacle =
          "the program has no PTX for it, and its source was not found; name the source, or build with PTX";
      if (!manifest.command.empty() && contains(manifest.command.front(), "python"))
        search.result.obstacle += ". CuPy keeps the PTX of its own kernels if CUPY_COMPILE_WITH_PTX=1 is set";
    }
  });
  for (const Diagnostics& it : messages) about_sources.add(it);
  append(report.diagnostics.warnings, about_sources.warnings);
  append(report.diagnostics.warnings, about_sources.errors);
  return session;
}

}  // namespace regpress
