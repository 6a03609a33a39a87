#include "commands/tune/translation_units.hpp"

#include <algorithm>

#include "analysis/library_files.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "commands/common/analyse_kernels.hpp"
#include "commands/tune/bank_layouts.hpp"
#include "commands/tune/counterpart.hpp"
#include "commands/tune/edit/source_finder.hpp"
#include "load/compile_commands.hpp"
#include "model/kernel_name.hpp"

#include "toolchain/cache.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

// The prerequisites of a make rule that exist.
std::set<std::string> dependencies_in(std::string_view rule, const fs::path& directory) {
  std::set<std::string> files;
  for (const std::string& word : shell_words(after(rule, ":").value_or(""))) {
    std::error_code missing;
    if (fs::is_regular_file(directory / word, missing)) files.insert(fs::canonical(directory / word));
  }
  return files;
}

std::shared_ptr<const TranslationUnit> open_unit(const PlannedBuild& build, NameTable& names) {
  const Scratch scratch;
  const CompileJob& job = build.job;
  PlannedBuild with_lines = build;
  with_lines.job.with_lines = true;
  append(with_lines.job.flags, {"-MD", "-MF", scratch.write("rule", "")});
  TranslationUnit unit{.job = job, .kernels = read_build(with_lines, names).kernels};
  unit.dependencies = dependencies_in(Buffer::open(scratch.path("rule"))->bytes(), job.directory);
  const Build record = unit.kernels.empty() ? Build{} : *unit.kernels.front().module->build;
  unit.identity = fmt::format("{}\n{}\n{}\n{}\n{}\n", record.compiler, record.library, job.virtual_arch,
                              job.directory.string(), job.text);
  for (const std::string& file : unit.dependencies) unit.identity += identity_of(file) + "\n";
  if (!unit.kernels.empty()) unit.job.arch = unit.kernels.front().module->target_id();
  if (target_for(job.arch).traits.takes_register_budget) unit.code_hashes = structural_hashes(unit.kernels);
  unit.dialect = target_for(job.arch).tuning().dialect(job.language != Language::opencl && !record.library.empty());
  return std::make_shared<const TranslationUnit>(std::move(unit));
}

TranslationUnits open_all(const std::vector<PlannedBuild>& builds, unsigned threads, NameTable& names,
                          Diagnostics& diagnostics) {
  TranslationUnits units(builds.size());
  std::vector<Diagnostics> messages(builds.size());
  parallel_for(builds.size(), threads, [&](std::size_t at) {
    messages[at].attempt(builds[at].job.name, [&] { units[at] = open_unit(builds[at], names); });
  });
  for (const Diagnostics& it : messages) diagnostics.add(it);
  std::erase(units, nullptr);
  return units;
}

Source with_command(Source source, const InputOptions& options) {
  if (!source.file_is_usable || source.file.empty()) throw Error("only a source in a UTF-8 file can be edited");
  if (!source.command) source.command = command_for(source.file, options.compile_commands);
  return source;
}

// Listing a source's dependencies costs far less than compiling it.
bool reads_any(const CompileCommand& command, const std::set<std::string>& files, bool has_header) {
  if (files.contains(fs::weakly_canonical(command.file))) return true;
  if (!has_header) return false;
  Words words = {command.compiler, "-M", command.file};
  if (is_named(command.compiler, "nvcc")) append(words, {"-x", "cu"});
  append(words, sort_flags(command.flags, command.directory).others);
  const Outcome outcome = run({.words = words, .directory = command.directory, .variables = command.variables});
  return std::ranges::any_of(dependencies_in(outcome.output, command.directory),
                             [&](const std::string& it) { return files.contains(it); });
}

std::vector<Source> entries_reading(const fs::path& database, const std::set<std::string>& files, unsigned threads) {
  std::vector<CompileCommand> commands = parse_compile_commands(decode_text(Buffer::open(database)->bytes()), database);
  std::erase_if(commands, [](const CompileCommand& it) { return !it.is_for_gpu(); });
  const bool has_header = std::ranges::any_of(files, [&](const std::string& file) {
    return std::ranges::none_of(commands,
                                [&](const CompileCommand& it) { return fs::weakly_canonical(it.file) == file; });
  });
  std::vector<Source> sources(commands.size());
  parallel_for(commands.size(), threads, [&](std::size_t at) {
    const CompileCommand& it = commands[at];
    Diagnostics().attempt("", [&] {
      if (!reads_any(it, files, has_header)) return;
      sources[at] = {.name = it.file,
                     .file = it.file,
                     .text = std::string(Buffer::open(it.file)->bytes()),
                     .language = it.language().value_or(Language::cuda),
                     .command = it};
    });
  });
  std::erase_if(sources, [](const Source& it) { return !it.command; });
  return sources;
}

bool is_same_build(const CompileJob& one, const CompileJob& other) {
  return base_architecture(one.arch) == base_architecture(other.arch) && one.flags == other.flags &&
         one.real_file() == other.real_file();
}

}  // namespace

TranslationUnits open_units(const std::vector<Source>& sources, const InputOptions& options, NameTable& names,
                            Diagnostics& diagnostics) {
  std::vector<PlannedBuild> builds;
  for (const Source& source : sources) {
    diagnostics.attempt(source.name, [&] {
      std::ranges::move(plan_builds(with_command(source, options), options), std::back_inserter(builds));
    });
  }
  return open_all(builds, options.threads, names, diagnostics);
}

TranslationUnits other_affected_units(const std::vector<Source>& sources, const TranslationUnits& open,
                                      const std::set<std::string>& files, InputOptions options) {
  if (files.empty()) return {};
  options.source_gpu = std::exchange(options.gpu, std::nullopt);
  // What does not build without the patch cannot be broken by it.
  Diagnostics ignored;
  std::vector<Source> all;
  std::set<fs::path> databases;
  for (const Source& source : sources) {
    const auto is_touched = [&](const auto& unit) {
      return unit->job.name == source.name &&
             std::ranges::any_of(files, [&](const std::string& it) { return unit->dependencies.contains(it); });
    };
    if (std::ranges::none_of(open, is_touched)) continue;
    all.push_back(with_command(source, options));
    if (const auto command = all.back().command;
        command && !command->database.empty() && databases.insert(command->database).second)
      std::ranges::move(entries_reading(command->database, files, options.threads), std::back_inserter(all));
  }
  std::vector<PlannedBuild> builds;
  const auto plan = [&](const Source& source, const InputOptions& with) {
    for (PlannedBuild& build : plan_builds(source, with)) {
      const CompileJob& job = build.job;
      if (std::ranges::none_of(open, [&](const auto& it) { return is_same_build(it->job, job); }) &&
          std::ranges::none_of(builds, [&](const PlannedBuild& it) { return is_same_build(it.job, job); }))
        builds.push_back(std::move(build));
    }
  };
  for (const Source& source : all) {
    ignored.attempt(source.name, [&] { plan(source, options); });
    if (source.language != Language::hip) continue;
    for (const Target* const target : targets()) {
      if (target == &target_for(open.front()->job.arch) || !target->traits.takes_register_budget) continue;
      InputOptions other_vendor = options;
      other_vendor.gpu = choose_gpu(std::string(target->traits.default_arch));
      other_vendor.compiler.reset();
      ignored.attempt(source.name, [&] { plan(source, other_vendor); });
    }
  }
  NameTable names;
  return open_all(builds, options.threads, names, ignored);
}

SourceFiles source_files_for(const TranslationUnits& units, const Query& query, const std::vector<std::string>& roots) {
  std::vector<Row> rows;
  for (const auto& unit : units) {
    if (!unit->kernels.empty()) rows.push_back({.kernel = unit->kernels.front()});
  }
  return SourceFiles(source_roots_of(rows, query, roots));
}

bool attach_source(TunableKernel& tunable, const std::shared_ptr<const TranslationUnit>& unit, SourceFiles& files,
                   Diagnostics& diagnostics) {
  const std::string name = stable_name(tunable.row.kernel.name->demangled);
  const auto kernel =
      std::ranges::find_if(unit->kernels, [&](const Kernel& it) { return stable_name(it.name->demangled) == name; });
  if (kernel == unit->kernels.end()) return false;
  tunable.unit = unit;
  const Row row{.kernel = *kernel, .gpu = tunable.row.gpu};
  const KernelCode code = std::move(code_of({&*kernel, 1}).front());
  const auto compiles = [&](const Patch& patch) { return failure_of([&] { build_patched(*unit, patch); }).empty(); };
  const KernelAnalysis analysis(row, code, files.for_table(*code.lines, *kernel->module, diagnostics));
  tunable.source = find_source(analysis, unit->job, unit->dialect, compiles);
  tunable.source->has_stack = kernel->stack_bytes > 0;
  std::set<std::string>& own = tunable.source->own_dependencies;
  std::ranges::copy_if(unit->dependencies, std::inserter(own, own.end()),
                       [&](const std::string& it) { return !is_library_header(it) && is_own_file(it, unit->job); });
  attach_shared_arrays(tunable, analysis);
  return true;
}

void attach_embedded_ptx(TunableKernel& tunable) {
  const Row& row = tunable.row;
  if (tunable.ptx || row.gpu == nullptr) return;
  if (auto ptx = tunable.tuning().embedded_ptx(row.kernel, *row.gpu))
    tunable.ptx = std::make_shared<const std::string>(std::move(*ptx));
}

}  // namespace regpress
