#include "commands/tune/legality.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "commands/predict/model/launch_context.hpp"
#include "commands/tune/edit/guard_edit.hpp"
#include "commands/tune/edit/layout_edit.hpp"
#include "commands/tune/knob.hpp"
#include "commands/tune/steady_values.hpp"
#include "commands/tune/triton/source.hpp"
#include "containers/unpack.hpp"

namespace regpress {
namespace {

void reject(Legality& legality, std::string reason) {
  if (legality.objection.empty()) legality.objection = std::move(reason);
}

void promise(Legality& legality, const KnownLaunches& launches, EditClass edit_class, std::string text) {
  legality.edit_class = std::max(legality.edit_class, edit_class);
  legality.promises.push_back(std::move(text));
  if (edit_class == EditClass::loud && !launches.is_complete)
    reject(legality, "the program did not run to its end, so not every launch is known to keep its promise");
}

void check_narrower_block(Legality& legality, const KnownLaunches& launches, int max_block) {
  legality.narrows_block = true;
  promise(legality, launches, EditClass::loud, block_promise(max_block));
  if (!launches.largest_block) {
    reject(legality, fmt::format("blocks of over {} threads would no longer launch; --block says what the largest is",
                                 max_block));
  } else if (const int largest = std::max(*launches.largest_block, launches.largest_block_in_source);
             largest > max_block) {
    reject(legality, fmt::format("the program launches it with {} threads, which would no longer fit", largest));
  }
}

void check_assumptions(Legality& legality, const TunableKernel& tunable, const Change& change) {
  const KnownLaunches& launches = tunable.launches;
  const KernelEdit edit = tunable.edit_for(change);
  if (edit.assumes_restrict) {
    promise(legality, launches, EditClass::silent,
            "nothing that is written through one pointer parameter is reached through another");
    if (!tunable.assumed.restrict_pointers)
      reject(legality, "only --assume restrict allows it without a guard, and none can be written: " +
                           why_no_pointer_guard(*edit.source));
  }
  for (const std::string& name : edit.assumed_values) {
    const std::string& value = change.values.at(name);
    promise(legality, launches, EditClass::loud, fmt::format("every launch has {} = {}", name, value));
    const auto shows_it = [&](const SteadyValue& it) { return it.name == name && it.literal == value; };
    if (launches.is_captured && std::ranges::none_of(steady_values(*edit.source, launches), shows_it))
      reject(legality, fmt::format("the capture does not show {} = {} in every launch", name, value));
  }
  if (!change.exact_block || !edit.assumes_block) return;
  promise(legality, launches, EditClass::silent,
          fmt::format("every launch has a block of exactly {}", fmt::join(*change.exact_block, "x")));
  if (!tunable.assumed.exact_block)
    reject(legality, "only --assume exact allows it without a guard, and none can be written: " +
                         why_no_block_guard(*edit.source));
  if (launches.is_captured && launches.only_block != change.exact_block)
    reject(legality, "the program launches other blocks too");
}

// A proof of the rows covers one kernel, in blocks up to a size that a guard enforces.
void check_layouts(Legality& legality, const TunableKernel& tunable, const Candidate& candidate) {
  const KnownLaunches& launches = tunable.launches;
  if (!tunable.source || !tunable.bank_conflicts) return;
  const auto has_rows = [&](const auto& it) { return tunable.source->shared_arrays.at(it.first).rank > 1; };
  if (std::ranges::any_of(candidate.change.layouts, has_rows) && !candidate.side_effects.empty())
    reject(legality, "it also changes other kernels or instances, for which the rows were not proved");
  const std::string limits = layout_promise(*tunable.source, candidate.change);
  if (limits.empty()) return;
  promise(legality, launches, EditClass::loud, limits);
  const LaunchInSource& in_source = tunable.row.kernel.declared.in_source;
  const Extent& block = tunable.bank_conflicts->block;
  if (tunable.bank_conflicts->block_is_guessed || !launches.largest_block) {
    reject(legality, "the shape of its blocks is not known for sure; --block gives it, as in --block 32x8");
  } else if (launches.is_captured ? launches.only_block != block
                                  : in_source.has_others || (in_source.threads && shape_of(in_source) != block)) {
    reject(legality, fmt::format("the program launches other blocks than {} too", fmt::join(block, "x")));
  }
}

// Triton takes the block and the shared memory from the compiled kernel, so only its limits can stop a launch.
Legality triton_legality(const Candidate& candidate, const TunableKernel& tunable) {
  Legality legality;
  // An entry of Inductor's table holds for one generated source, which Inductor launches rightly with any of them.
  if (tunable.triton->inductor) return legality;
  const Row& row = candidate.variant.row;
  for (const auto& [name, value] : block_sizes_in(candidate.change))
    promise(legality, tunable.launches, EditClass::silent,
            fmt::format("the kernel is right with {}={} for every input, and its grid follows", name, value));
  if (!candidate.change.keywords.empty())
    promise(legality, tunable.launches, EditClass::loud, "the kernel still fits the GPU with its other arguments");
  if (tunable.launches.is_cooperative &&
      row.occupancy.value_or(Occupancy{}).blocks < tunable.row.occupancy.value_or(Occupancy{}).blocks)
    reject(legality, "fewer of its blocks would be resident, and a cooperative launch needs them all");
  return legality;
}

bool reallocates_registers(const Kernel& kernel) {
  const auto& image = kernel.module->image;
  return image && kernel.target().reallocates_registers(unpack(image->payload), kernel.name->symbol);
}

}  // namespace

Legality legality_of(const Candidate& candidate, const TunableKernel& tunable) {
  if (tunable.triton) return triton_legality(candidate, tunable);
  const KnownLaunches& launches = tunable.launches;
  const Variant& variant = candidate.variant;
  const Occupancy before = tunable.row.occupancy.value_or(Occupancy{});
  const Occupancy after = variant.row.occupancy.value_or(Occupancy{});
  Legality legality;
  if (tunable.source && !variant.is_from_source) reject(legality, tunable.obstacle_to(candidate.change));
  // A coarse kernel gets only the block that it was made for.
  if (after.max_block < before.max_block && !candidate.change.coarsening)
    check_narrower_block(legality, launches, after.max_block);
  if (variant.row.kernel.shared_bytes > tunable.row.kernel.shared_bytes) {
    promise(legality, launches, EditClass::loud, "no launch asks for dynamic shared memory");
    if (launches.has_dynamic_shared) reject(legality, "it takes shared memory that a launch asks for");
  }
  if (candidate.change.reshape && !is_consistent(candidate.change, tunable))
    reject(legality, "the kernel's bounds do not allow the new block");
  if (candidate.change.coarsening && !is_consistent(candidate.change, tunable))
    reject(legality, "a coarse kernel does not go with its other knobs");
  if (!candidate.change.layouts.empty()) check_layouts(legality, tunable, candidate);
  if (launches.is_cooperative && after.blocks < before.blocks)
    reject(legality, "fewer of its blocks would be resident, and a cooperative launch needs them all");
  const std::string& name = tunable.row.kernel.name->demangled;
  const bool is_kokkos_reduction =
      contains(name, "Kokkos::Impl::ParallelReduce") || contains(name, "Kokkos::Impl::ParallelScan");
  if (is_kokkos_reduction && (after.max_block != before.max_block || after.percent != before.percent))
    reject(legality, "Kokkos may then choose another block, and so add up in another order");
  if (!candidate.change.macros.empty())
    promise(legality, launches, EditClass::silent, "the host's code works with the new parameters");
  if (tunable.source && variant.is_from_source) check_assumptions(legality, tunable, candidate.change);
  return legality;
}

std::string block_promise(int threads) { return fmt::format("no launch has more than {} threads in a block", threads); }

bool breaks_register_reallocation(const Row& original, const Row& variant) {
  const bool did_reallocate = reallocates_registers(original.kernel);
  return did_reallocate != reallocates_registers(variant.kernel) ||
         (did_reallocate && original.kernel.registers != variant.kernel.registers);
}

bool is_patchable(const Candidate& candidate) {
  // A Triton kernel is patched at its launch, and has no source that the patch could be checked in.
  return candidate.variant.is_from_source && !candidate.is_from_triton && !candidate.notes.empty() &&
         !needs_flags(candidate.change) && candidate.is_legal() &&
         candidate.variant.verification <= Verification::within_tolerance;
}

}  // namespace regpress
