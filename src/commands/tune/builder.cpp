#include "commands/tune/builder.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "commands/tune/bank_layouts.hpp"
#include "commands/tune/counterpart.hpp"
#include "commands/tune/edit/coarsen_edit.hpp"
#include "commands/tune/edit/guard_edit.hpp"
#include "commands/tune/edit/isolation.hpp"
#include "commands/tune/edit/patch.hpp"
#include "commands/tune/edit/source_finder.hpp"
#include "commands/tune/triton/source.hpp"
#include "containers/unpack.hpp"
#include "model/kernel_name.hpp"
#include "target/cuda.hpp"
#include "target/occupancy.hpp"

#include "toolchain/cache.hpp"

namespace regpress {
namespace {

std::optional<double> traffic_of(const Kernel& kernel) try {
  if (kernel.spills.to_memory != true) return kernel.spills.to_memory ? std::optional(0.0) : std::nullopt;
  return spill_traffic_of(code_of({&kernel, 1}).front());
} catch (const Error&) {
  // Without a disassembler the traffic is unknown, but the other figures still hold.
  return std::nullopt;
}

std::string compiled_with(const TranslationUnit& unit, CompileJob job, const Patch& patch, const Words& flags) {
  append(job.flags, flags);
  const std::map<std::string, std::string> contents = patch.contents();
  std::string all_edits;
  for (const auto& [path, content] : contents) all_edits.append(path).append(1, '\0').append(content).append(1, '\0');
  return cached({job.with_host_code ? "object"
                 : job.with_lines   ? "source with lines"
                                    : "source",
                 unit.identity, job.arch, shell_line(job.flags), all_edits},
                [&] {
                  const Scratch scratch;
                  return std::string(target_for(job.arch).compile(in_overlay(job, contents, scratch)).code->bytes());
                });
}

void prove_coarsening(const TunableKernel& tunable, const KernelSource& source, const Coarsening& coarsening) {
  Patch patch = coarsening_probe(source);
  if (tunable.compiles_alone) empty_other_kernels(source, patch);
  const std::vector<Kernel> kernels = build_patched(*tunable.unit, patch, {"-lineinfo"});
  const Kernel* const probe = counterpart_of(*tunable.row.kernel.name, kernels);
  if (probe == nullptr) throw Error("the variant has no kernel of this name");
  const std::string& symbol = probe->name->symbol;
  const std::string ptx = ptx_inside(image_bytes(*probe), symbol).value_or("");
  require_independent_blocks(ptx, symbol, coarsening);
  require_no_block_index(ptx, symbol, coarsening);
}

}  // namespace

const Kernel* launched_kernel(const TunableKernel& tunable, const Change& change, std::span<const Kernel> kernels) {
  if (!change.coarsening || !tunable.source) return counterpart_of(*tunable.row.kernel.name, kernels);
  const std::string name = coarse_name(*tunable.source);
  const auto found = std::ranges::find_if(
      kernels, [&](const Kernel& it) { return without_scopes(family_name(it.name->demangled)) == name; });
  return found == kernels.end() ? nullptr : &*found;
}

bool TranslationUnit::is_touched_by(const Patch& patch) const {
  return std::ranges::any_of(patch.edits, [&](const auto& file) { return dependencies.contains(file.first); });
}

bool TunableKernel::is_triton() const { return triton || (ptx && is_from_triton(*ptx)); }

KernelEdit TunableKernel::edit_for(const Change& change) const {
  if (!source) throw Error("its source was not found");
  std::set<std::string> assumed_values;
  for (const auto& [name, value] : change.values) {
    if (assumed.values.contains(name) && std::to_string(assumed.values.at(name)) == value) assumed_values.insert(name);
  }
  return {.source = &*source,
          .change = change,
          .assumes_restrict =
              change.restrict_pointers && (assumed.restrict_pointers || !why_no_pointer_guard(*source).empty()),
          .assumes_block = change.exact_block && (assumed.exact_block || !why_no_block_guard(*source).empty()),
          .assumed_values = assumed_values};
}

std::string TunableKernel::obstacle_to(const Change& change) const {
  return failure_of([&] { edits_for(std::array{edit_for(change)}); });
}

Candidate candidate_from(const TunableKernel& tunable, Kernel kernel, const Change& change) {
  const Kernel& original = tunable.row.kernel;
  // One that needs other files keeps its provisional figures, and cannot be replayed.
  if (original.provisional != true)
    failure_of([&] { kernel = linked_alone(kernel, tunable.unit ? tunable.unit->job.compiler : tunable.compiler); });
  kernel.declared.framework_threads = original.declared.framework_threads;
  kernel.declared.dynamic_shared_bytes = original.declared.dynamic_shared_bytes;
  kernel.declared.in_source = original.declared.in_source;
  kernel.uses_dynamic_shared = original.uses_dynamic_shared;
  kernel.declared.captured = original.declared.captured;
  if (!kernel.declared.required_threads) kernel.declared.required_threads = original.declared.required_threads;
  Launch launch = tunable.launch;
  if (change.reshape || change.coarsening) {
    const Extent block = change.reshape ? change.reshape->to : change.coarsening.value_or(Coarsening{}).new_block();
    launch = {.block = static_cast<int>(volume(block)), .block_shape = block};
  }
  const auto occupancy = occupancy_of(kernel, *tunable.row.gpu, launch);
  Candidate candidate =
      candidate_of({.kernel = std::move(kernel), .gpu = tunable.row.gpu, .occupancy = occupancy}, change);
  if (change.reshape) candidate.fingerprint += text_of(Change{.reshape = change.reshape});
  return candidate;
}

Candidate candidate_of(const Row& row, const Change& change) {
  const Kernel& kernel = row.kernel;
  const Image image = kernel.module->image.value_or(Image{});
  const std::string code = kernel.target().machine_code(unpack(image.payload), kernel.name->symbol);
  return {.change = change,
          .variant = {.change = text_of(change),
                      .row = row,
                      .code_bytes = std::ssize(code),
                      .spill_traffic = traffic_of(kernel)},
          .fingerprint = fmt::format("{:x} {} {} {} {} {}", std::hash<std::string>{}(code), code.size(),
                                     kernel.registers.value_or(-1), kernel.shared_bytes.value_or(-1),
                                     kernel.stack_bytes.value_or(-1), row.fails())};
}

Candidate build_variant(const TunableKernel& tunable, const Change& change, bool from_source) {
  if (tunable.triton) return build_with_triton(tunable, change);
  if (!change.keywords.empty()) throw Error("{} needs a Triton kernel with its IR", text_of(change));
  return from_source ? build_from_source(tunable, change) : build_from_ptx(tunable, change);
}

Candidate build_from_ptx(const TunableKernel& tunable, const Change& change) {
  if (needs_source(change) || !tunable.ptx) throw Error("{} needs the source", text_of(change));
  const CompilerInput input = compiler_input(change);
  CompileJob job{.text = *tunable.ptx,
                 .with_lines = tunable.has_counted_ptx,
                 .flags = tunable.ptx_flags,
                 .compiler = tunable.compiler};
  append(job.flags, input.ptxas_flags);
  return candidate_from(tunable, assemble_entry(tunable.row.kernel, input.directives, std::move(job)), change);
}

std::vector<Kernel> build_patched(const TranslationUnit& unit, const Patch& patch, const Words& flags) {
  return kernels_in(compiled_with(unit, unit.job, patch, flags), unit.job.name, target_for(unit.job.arch));
}

void check_builds(const TranslationUnit& unit, const Patch& patch, const Words& flags) {
  CompileJob job = unit.job;
  job.with_host_code = flags.empty();
  compiled_with(unit, job, patch, flags);
}

Candidate build_from_source(const TunableKernel& tunable, const Change& change) {
  if (!tunable.unit) throw Error("its source was not found");
  const TranslationUnit& unit = *tunable.unit;
  KernelEdit edit = tunable.source ? tunable.edit_for(change) : KernelEdit{};
  edit.checks_guesses = true;
  SourceEdits edits = tunable.source ? edits_for(std::array{edit}) : SourceEdits{};
  if (!tunable.source && (needs_source(change) || !compiler_input(change).directives.empty() || change.waves_per_eu))
    throw Error("its definition was not found");
  if (change.coarsening && tunable.source) prove_coarsening(tunable, *tunable.source, *change.coarsening);
  const bool is_alone = tunable.compiles_alone && tunable.source && is_confined(*tunable.source, change);
  if (is_alone) empty_other_kernels(*tunable.source, edits.patch);
  const std::vector<Kernel> kernels = build_patched(unit, edits.patch, compiler_input(change).flags);
  const Kernel* const own = launched_kernel(tunable, change, kernels);
  const Kernel* const plain = counterpart_of(*tunable.row.kernel.name, kernels);
  if (own == nullptr || plain == nullptr) throw Error("the variant has no kernel of this name");
  const auto max_block = [&](const Kernel& it) {
    return occupancy_of(it, *tunable.row.gpu, {}).value_or(Occupancy{}).max_block;
  };
  if (plain != own && max_block(*plain) < max_block(tunable.row.kernel))
    throw Error("the kernel for its other launches would lose its largest block");
  const std::vector<std::string> code_hashes = structural_hashes(kernels);
  Candidate candidate = candidate_from(tunable, *own, change);
  candidate.variant.is_from_source = true;
  candidate.notes = std::move(edits.notes);
  if (!change.layouts.empty()) candidate.bank_conflicts = bank_conflicts_of(candidate.variant.row, tunable);
  candidate.code_hash = code_hashes[static_cast<std::size_t>(own - kernels.data())];
  for (std::size_t at = 0; !is_alone && at < unit.kernels.size(); ++at) {
    const Kernel* const now = counterpart_of(*unit.kernels[at].name, kernels);
    if (now != plain &&
        (now == nullptr || code_hashes[static_cast<std::size_t>(now - kernels.data())] != unit.code_hashes[at]))
      candidate.side_effects.push_back(unit.kernels[at].name->demangled);
  }
  return candidate;
}

}  // namespace regpress
