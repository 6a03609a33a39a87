#include "commands/tune/triton/source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <ranges>

#include "analysis/partitions.hpp"
#include "base/embedded.hpp"
#include "base/environment.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "commands/tune/triton/gluon.hpp"
#include "load/triton.hpp"
#include "target/occupancy.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/tools.hpp"

namespace regpress {
namespace {

namespace fs = std::filesystem;

fs::path beside(fs::path binary, std::string_view extension) { return binary.replace_extension(extension); }

std::string content_of(const fs::path& file) { return std::string(Buffer::open(file)->bytes()); }

// Importing Triton is slow, so each interpreter is asked once.
std::string triton_version(const std::string& python) {
  static std::mutex mutex;
  static std::map<std::string, std::string> versions;
  const std::scoped_lock lock(mutex);
  if (!versions.contains(python)) versions[python] = std::string(trim(run_triton_worker(python, {"version"})));
  return versions.at(python);
}

std::vector<fs::path> cache_folders() {
  const std::string home = environment("TRITON_HOME").value_or(environment("HOME").value_or(""));
  return {environment("TRITON_CACHE_DIR").value_or(home + "/.triton/cache"), inductor_cache_folder() / "triton"};
}

std::string python_for(const std::optional<fs::path>& compiler, const Words& program) {
  for (const fs::path& it : {compiler.value_or(fs::path()), fs::path(program.empty() ? "" : program.front())}) {
    if (it.filename().string().starts_with("python")) return it;
  }
  return "python3";
}

// The Python module leaves the IR for each halved block size beside the kernel's own, as NAME.SIZE=VALUE.ttir.
Resizing halved_sizes_beside(const fs::path& ir) {
  Resizing halved;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(ir).parent_path())) {
    const std::string stem = entry.path().stem();
    const std::string_view setting = after(stem, ir.stem().string() + ".").value_or("");
    const auto value = parse_integer(after(setting, "=").value_or(""));
    if (value && entry.path().extension() == ir.extension())
      halved.other_irs[{{std::string(before(setting, "=")), *value}}] = content_of(entry.path());
  }
  return halved;
}

std::string ir_with(const TritonSource& source, const BlockSizes& sizes) {
  if (sizes.empty()) return content_of(source.first_ir());
  if (source.resizing.other_irs.contains(sizes)) return source.resizing.other_irs.at(sizes);
  if (!source.resizing.knows_grid())
    throw Error("another {} needs a capture and --assume sizes, or regpress.explain() in Python", sizes.begin()->first);
  throw Error("only {} can change, within a factor of 4 and as far as the kernel and its grid allow",
              fmt::join(std::views::keys(source.resizing.sizes), " and "));
}

void check_language(const TritonSource& source, const std::map<std::string, int>& keywords) {
  for (const auto& [name, value] : keywords) {
    if (source.ir.is_gluon && is_among(name, "num_warps num_stages"))
      throw Error("a Gluon kernel's IR is made for its own {}", name);
    if (!source.ir.is_gluon && name.starts_with(worker_registers_prefix))
      throw Error("only a Gluon kernel has worker_num_regs");
  }
}

// The metadata, a NUL and the binary.
std::string compiled(const TritonSource& source, const std::map<std::string, int>& keywords) {
  std::string ir = ir_with(source, block_sizes_in({.keywords = keywords}));
  if (source.ir.is_gluon) ir = with_register_settings(std::move(ir), source.ir.partitions, keywords);
  // With specialised warps, the metadata has the total and not what the launch asked for.
  Words options = {fmt::format("num_warps={}", source.ir.warps)};
  for (const auto& [name, value] : keywords) {
    if (is_launch_option(name)) options.push_back(fmt::format("{}={}", name, value));
  }
  const fs::path metadata = source.file_with(".json");
  return cached({"triton", identity_of(source.python), content_of(metadata), ir, shell_line(options)}, [&] {
    const Scratch scratch;
    const std::string file = scratch.write(source.first_ir().filename().string(), ir);
    return run_triton_worker(source.python, concatenated({"compile", file, metadata, scratch.folder()}, options));
  });
}

// Nothing shows that a user's kernel is right for other block sizes, so only the user's word lets them be tried.
void read_own_sizes(TritonSource& source, const TunableKernel& tunable, Diagnostics& diagnostics) {
  if (source.is_generated || !source.python_file || !tunable.launches.is_captured) return;
  const std::string file = *source.python_file;
  const std::string failure = failure_of([&] {
    if (source.ir.is_gluon) throw Error("it is a Gluon kernel");
    if (tunable.assumed.free_sizes) {
      source.resizing = resizing_in(parse_json(run_triton_worker(
          source.python, {"resize", file, source.function(), source.file_with(".ttir"), source.file_with(".json")})));
      return;
    }
    const rapidjson::Document names =
        parse_json(run_triton_worker(source.python, {"free-sizes", file, source.function()}));
    for (const JsonValue& it : names.GetArray()) source.untried_sizes.emplace_back(it.GetString());
  });
  if (tunable.assumed.free_sizes && !failure.empty())
    diagnostics.warn(tunable.row.kernel.name->demangled, "other block sizes cannot be tried: " + failure);
}

// Only the machine code shows which partitions spill, and which have registers to spare.
void read_register_use(TritonSource& source, const Row& row, Diagnostics& diagnostics) {
  if (!source.ir.is_gluon || source.ir.partitions.empty() || !row.spills()) return;
  const std::string failure = failure_of([&] {
    const KernelCode code = std::move(code_of({&row.kernel, 1}).front());
    source.ir.partitions = with_register_use(source.ir.partitions, KernelAnalysis(row, code, {}));
  });
  if (!failure.empty())
    diagnostics.warn(row.kernel.name->demangled, "no other split of its registers is tried: " + failure);
}

}  // namespace

fs::path TritonSource::file_with(std::string_view extension) const { return beside(binary, extension); }

bool is_launch_option(std::string_view keyword) {
  return is_among(keyword, "num_warps num_stages maxnreg waves_per_eu");
}

bool is_block_size(std::string_view keyword) {
  return !is_launch_option(keyword) && !keyword.starts_with(worker_registers_prefix);
}

std::optional<std::map<std::string, int>> triton_keywords(const TunableKernel& tunable, const Change& change) {
  Change known{.waves_per_eu = change.waves_per_eu, .keywords = change.keywords};
  if (tunable.tuning().traits.back_end == BackEnd::ptxas)
    known = {.register_cap = change.register_cap, .keywords = change.keywords};
  if (tunable.triton && tunable.triton->inductor) known = {.keywords = change.keywords};
  const bool resizes = tunable.triton && tunable.triton->resizing.knows_grid();
  if (known != change || (block_sizes_in(change).size() > 1 && !resizes)) return std::nullopt;
  if (known.register_cap) known.keywords["maxnreg"] = *known.register_cap;
  if (known.waves_per_eu) known.keywords["waves_per_eu"] = *known.waves_per_eu;
  return known.keywords;
}

bool overfills_registers(const TunableKernel& tunable, const Change& change) {
  const TritonSource& source = *tunable.triton;
  const BlockSizes sizes = block_sizes_in(change);
  const auto resized = source.resizing.other_irs.find(sizes);
  if (!tunable.row.occupancy || (!sizes.empty() && resized == source.resizing.other_irs.end())) return false;
  const auto registers = [&](std::int64_t bytes, std::int64_t warps) { return bytes / (4 * warps * source.ir.lanes); };
  const auto warps = change.keywords.find("num_warps");
  const std::int64_t needed = registers(sizes.empty() ? source.largest_tile_bytes : largest_tile_bytes(resized->second),
                                        warps == change.keywords.end() ? source.ir.warps : warps->second);
  return needed >= tunable.row.occupancy->register_ceiling &&
         needed > registers(source.largest_tile_bytes, source.ir.warps);
}

fs::path find_in_triton_caches(const Kernel& kernel) {
  constexpr std::size_t longest_stem = 150;  // at which Triton cuts a name
  const std::string& symbol = kernel.name->symbol;
  const std::string code = kernel.target().machine_code(image_bytes(kernel), symbol);
  for (const fs::path& folder : cache_folders()) {
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, missing)) {
      bool is_same = false;
      if (entry.path().stem() == symbol.substr(0, longest_stem) && entry.path().extension() == ".cubin")
        failure_of([&] { is_same = kernel.target().machine_code(content_of(entry.path()), symbol) == code; });
      if (is_same) return entry.path();
    }
  }
  return {};
}

void attach_triton(TunableKernel& tunable, const fs::path& binary, const Words& program, const SourceFiles& files,
                   Diagnostics& diagnostics) try {
  std::error_code missing;
  auto ir = triton_ir_beside(binary);
  if (ir && !ir->is_gluon && !fs::is_regular_file(beside(binary, ".ttir"), missing)) ir.reset();
  if (!ir && tunable.is_triton()) throw Error("its IR was not found in Triton's cache");
  if (!ir) return;
  const rapidjson::Document metadata = parse_json(content_of(beside(binary, ".json")));
  const std::string python = python_for(tunable.compiler, program);
  const auto interpreter = find_program(python);
  if (!interpreter) throw Error("{} was not found; --compiler names the interpreter", python);
  const std::string_view version = json_string(metadata, "triton_version").value_or("of another version");
  if (const std::string found = triton_version(*interpreter); found != version)
    throw Error("it is from Triton {}, and {} has {}; --compiler names another interpreter", version, python, found);
  TritonSource source{.binary = binary,
                      .python = *interpreter,
                      .ir = *ir,
                      .python_file = files.locate(ir->definition.file),
                      .stages = static_cast<int>(json_integer(metadata, "num_stages").value_or(0)),
                      .scratch_bytes = json_integer(metadata, "global_scratch_size").value_or(0)};
  source.largest_tile_bytes = largest_tile_bytes(ir_with(source, {}));
  source.resizing = halved_sizes_beside(source.first_ir());
  const std::string failure = failure_of([&] { read_inductor_kernel(source, program); });
  if (!failure.empty())
    diagnostics.warn(tunable.row.kernel.name->demangled, "its change cannot be handed to Inductor: " + failure);
  source.is_generated = source.inductor || !failure.empty();
  read_own_sizes(source, tunable, diagnostics);
  read_register_use(source, tunable.row, diagnostics);
  tunable.triton = std::make_shared<const TritonSource>(std::move(source));
} catch (const std::runtime_error& error) {
  diagnostics.warn(tunable.row.kernel.name->demangled,
                   fmt::format("num_warps and num_stages cannot be tried: {}", error.what()));
}

std::string run_triton_worker(const std::string& python, const Words& arguments) {
  const Scratch scratch;
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.path.starts_with("triton/"))
      static_cast<void>(scratch.write(after(file.path, "/").value_or(""), file.content));
  }
  Outcome outcome = run({.words = concatenated({python, scratch.folder()}, arguments)});
  if (outcome.succeeded()) return std::move(outcome.output);
  const std::vector<std::string_view> lines = split_lines(trim(outcome.messages));
  throw Error("{}", lines.empty() ? "Triton's compiler crashed" : lines.back());
}

Candidate build_with_triton(const TunableKernel& tunable, const Change& change) {
  const TritonSource& source = *tunable.triton;
  const auto keywords = triton_keywords(tunable, change);
  if (!keywords) throw Error("a Triton launch has no keyword for {}", text_of(change));
  check_language(source, *keywords);
  const std::string output = compiled(source, *keywords);
  const std::string_view metadata = up_to_nul(output);
  if (tunable.launches.is_captured &&
      json_integer(parse_json(metadata), "global_scratch_size").value_or(0) != source.scratch_bytes)
    throw Error("it needs other scratch memory than the recorded launch has");
  const Kernel& original = tunable.row.kernel;
  std::vector<Kernel> kernels =
      kernels_in(output.substr(std::min(metadata.size() + 1, output.size())), original.module->file, original.target());
  if (kernels.size() != 1) throw Error("Triton did not give one kernel");
  Row row{.kernel = std::move(kernels.front()), .gpu = tunable.row.gpu};
  const DeclaredLaunch launch = triton_launch_in(metadata, source.ir.lanes);
  row.kernel.declared.framework_threads = launch.framework_threads;
  row.kernel.declared.dynamic_shared_bytes = launch.dynamic_shared_bytes;
  row.occupancy = occupancy_of(row.kernel, *row.gpu, {.carveout_percent = tunable.launch.carveout_percent});

  Candidate candidate = candidate_of(row, change);
  candidate.fingerprint +=
      fmt::format(" {} {}", launch.framework_threads.value_or(0), launch.dynamic_shared_bytes.value_or(0));
  candidate.is_from_triton = candidate.variant.is_from_source = true;
  Words settings;
  for (const auto& [name, value] : *keywords) {
    if (!name.starts_with(worker_registers_prefix)) settings.push_back(fmt::format("{}={}", name, value));
    candidate.reorders_sums |= source.ir.has_float_reduction && (name == "num_warps" || is_block_size(name));
  }
  if (const std::string split = split_text(source.ir.partitions, *keywords); !split.empty())
    candidate.notes = {{split + " in the call of warp_specialize"}};
  if (!settings.empty())
    candidate.notes.push_back({fmt::format("{} among the arguments of the launch", fmt::join(settings, ", "))});
  candidate.tiles = tiles_for(source.resizing, change);
  if (source.inductor)
    candidate.notes = {{lookup_table_entry(source, *source.inductor, change) + " before the model is compiled"}};
  return candidate;
}

}  // namespace regpress
