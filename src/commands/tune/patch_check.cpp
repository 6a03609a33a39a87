#include "commands/tune/hand_over.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "commands/tune/counterpart.hpp"
#include "commands/tune/legality.hpp"
#include "model/kernel_name.hpp"
#include "target/gpu_lookup.hpp"
#include "target/occupancy.hpp"

namespace regpress {
namespace {

// For each kernel, the offer that the patch holds, or null.
using Selection = std::vector<const Candidate*>;

std::string name_of(const Kernel& kernel) { return std::string(without_signature(kernel.name->demangled)); }

// The comment is ASCII, which every encoding of a source file can hold.
std::string comment_for(const TunableKernel& tunable, const Candidate& candidate) {
  constexpr std::size_t longest_name = 40;
  const Variant& variant = candidate.variant;
  const Row& original = tunable.row;
  const std::string instance = without_scopes(name_of(original.kernel));
  const std::string prefix = !instance.ends_with('>') || !closure_in(instance).empty() ? ""
                             : instance.size() <= longest_name                         ? instance + " "
                                                                                       : "one instance ";
  const std::string gpu = original.gpu->name();
  if (variant.speedup) return fmt::format("regpress: {}{:.2f}x as fast on {}", prefix, variant.speedup->value, gpu);
  if (tunable.bank_conflicts && candidate.bank_conflicts)
    return fmt::format("regpress: {}worst bank conflict from {} to {} on {}, predicted and not timed", prefix,
                       ways_text(tunable.bank_conflicts->ways), ways_text(candidate.bank_conflicts->ways), gpu);
  const auto state = [](const Row& row) {
    const std::int64_t stack = row.kernel.stack_bytes.value_or(0);
    return fmt::format("{} registers{}", row.kernel.registers.value_or(0),
                       stack > 0 ? fmt::format(" and {} bytes of stack", stack) : "");
  };
  return fmt::format("regpress: {}from {} to {} on {}, not timed", prefix, state(original), state(variant.row), gpu);
}

int max_block_of(const Kernel& kernel) {
  const Gpu* const gpu = choose_gpu(kernel.module->arch).gpu;
  return occupancy_of(kernel, *gpu, {}).value_or(Occupancy{}).max_block;
}

struct UnitBuild {
  const TranslationUnit* unit = nullptr;
  std::optional<Words> object_flags;  // set for a build that only has to succeed
  std::vector<Kernel> kernels;
  std::string failure;
};

void build(UnitBuild& it, const Patch& patch) try {
  if (!it.object_flags) {
    it.kernels = build_patched(*it.unit, patch);
    return;
  }
  try {
    check_builds(*it.unit, patch, *it.object_flags);
  } catch (const Error& error) {
    it.failure = error.what();
    // A configuration that fails without the patch too is not one that the user builds.
    check_builds(*it.unit, {}, *it.object_flags);
  }
} catch (const std::runtime_error& error) {
  it.failure = it.object_flags ? "" : error.what();
}

class PatchChecker {
 public:
  PatchChecker(std::span<KernelSearch* const> kernels, Selection selection)
      : kernels_(kernels), selection_(std::move(selection)) {}

  // Throws the first objection to the patch.
  ChosenPatch run(const TranslationUnits& units, unsigned threads) && {
    result_.results.resize(kernels_.size());
    std::vector<KernelEdit> edits;
    std::set<std::pair<std::string, Change>> made;
    for (std::size_t at = 0; at < kernels_.size(); ++at) {
      const Candidate* const offer = selection_[at];
      if (offer == nullptr) continue;
      const TunableKernel& tunable = kernels_[at]->variants->tunable;
      // A kernel that is tuned for several targets is edited once.
      const std::string name = stable_name(tunable.row.kernel.name->demangled);
      if (!made.emplace(name, offer->change).second) continue;
      edits.push_back(tunable.edit_for(offer->change));
      if (may_change_.emplace(name, kernels_[at]->variants.get()).second)
        edits.back().comment = comment_for(tunable, *offer);
    }
    result_.patch = edits_for(edits).patch;
    const std::vector<UnitBuild> builds = build_all(units, threads);
    // The units that were tuned come first, since a kernel that is measured there may change in the others.
    for (const bool is_tuned : {true, false}) {
      for (const UnitBuild& it : builds) {
        const auto is_own = [&](const KernelSearch* kernel) { return kernel->variants->tunable.unit.get() == it.unit; };
        if (!it.object_flags && std::ranges::any_of(kernels_, is_own) == is_tuned) compare(*it.unit, it.kernels);
      }
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::vector<UnitBuild> build_all(const TranslationUnits& units, unsigned threads) const {
    std::vector<UnitBuild> builds;
    std::set<std::filesystem::path> files;
    for (const auto& unit : units) {
      if (!unit->is_touched_by(result_.patch)) continue;
      builds.push_back({unit.get()});
      const auto configurations = target_for(unit->job.arch).tuning().other_configurations(unit->job.language);
      if (configurations.empty() || !files.insert(unit->job.file).second) continue;
      for (const Words& flags : configurations) builds.push_back({unit.get(), flags});
    }
    parallel_for(builds.size(), threads, [&](std::size_t at) { build(builds[at], result_.patch); });
    for (const UnitBuild& it : builds) {
      if (it.failure.empty()) continue;
      const Words flags = it.object_flags.value_or(Words{});
      throw Error("{} would no longer build for {}{}{}: {}", it.unit->job.file.filename().string(), it.unit->job.arch,
                  flags.empty() ? "" : " with ", shell_line(flags), first_error(it.failure));
    }
    return builds;
  }

  void compare(const TranslationUnit& unit, const std::vector<Kernel>& patched) {
    const std::vector<std::string> code_hashes = structural_hashes(patched);
    for (std::size_t at = 0; at < unit.kernels.size(); ++at) {
      const Kernel& old = unit.kernels[at];
      const auto tuned = std::ranges::find_if(kernels_, [&](const KernelSearch* it) {
        const TunableKernel& tunable = it->variants->tunable;
        return tunable.unit.get() == &unit && tunable.source && tunable.source->name == old.name->demangled;
      });
      const auto place = static_cast<std::size_t>(tuned - kernels_.begin());
      const Candidate* const offer = tuned == kernels_.end() ? nullptr : selection_[place];
      const Kernel* const now = offer == nullptr ? counterpart_of(*old.name, patched)
                                                 : launched_kernel((*tuned)->variants->tunable, offer->change, patched);
      if (now == nullptr) throw Error("{} would be gone", name_of(old));
      const std::string& code_hash = code_hashes[static_cast<std::size_t>(now - patched.data())];
      if (offer != nullptr && code_hash == offer->code_hash) {
        result_.results[place] = *offer;
      } else if (code_hash == unit.code_hashes[at] && offer == nullptr) {
        continue;
      } else if (tuned != kernels_.end() && (*tuned)->measure) {
        measure(place, *now);
      } else if (offer != nullptr) {
        throw Error("another edit would change the code that {} was tuned to", name_of(old));
      } else {
        check_untuned(unit, old, *now);
      }
    }
  }

  void measure(std::size_t place, const Kernel& now) {
    constexpr double noise = 0.98;
    const VariantSet& variants = *kernels_[place]->variants;
    const Candidate* const offer = selection_[place];
    Candidate edited = candidate_from(variants.tunable, now, offer != nullptr ? offer->change : Change{});
    edited.variant.is_from_source = true;
    edited.legality = legality_of(edited, variants.tunable);
    std::string objection = breaks_register_reallocation(variants.tunable.row, edited.variant.row)
                                ? "its warps' pool of registers would change"
                                : edited.legality.objection;
    if (objection.empty()) objection = kernels_[place]->measure(edited);
    if (objection.empty() && offer != nullptr &&
        edited.variant.speedup_or_zero() < noise * offer->variant.speedup_or_zero())
      objection = "it would lose some of its own gain";
    if (!objection.empty()) throw Error("the edit also reaches {}, and {}", name_of(now), objection);
    may_change_.emplace(stable_name(variants.tunable.row.kernel.name->demangled), &variants);
    if (offer == nullptr) return;
    edited.notes = offer->notes;
    result_.results[place] = std::move(edited);
  }

  // A tuned kernel changes on the file's other targets too. It must launch there as it did.
  void check_untuned(const TranslationUnit& unit, const Kernel& old, const Kernel& now) {
    const auto tuned = may_change_.find(stable_name(old.name->demangled));
    if (tuned == may_change_.end()) throw Error("the edit also reaches {}, which was not measured", name_of(old));
    const int before = max_block_of(old);
    const int needed = std::min(before, tuned->second->tunable.launches.largest_block.value_or(before));
    if (max_block_of(now) < needed || breaks_register_reallocation({.kernel = old}, {.kernel = now}))
      throw Error("on {}, {} would no longer run with {} threads", unit.job.arch, name_of(old), needed);
    if (now.stack_bytes > old.stack_bytes)
      result_.warnings.push_back(fmt::format("{}: on {}, the patch takes its stack from {} to {} bytes", name_of(old),
                                             unit.job.arch, old.stack_bytes.value_or(0), now.stack_bytes.value_or(0)));
  }

  std::span<KernelSearch* const> kernels_;
  Selection selection_;
  ChosenPatch result_;
  std::map<std::string, const VariantSet*> may_change_;  // by name
};

}  // namespace

std::string first_error(std::string_view message) {
  for (const std::string_view line : split_lines(message)) {
    if (contains(line, "error") || contains(line, "fatal"))
      return std::string(trim(line.substr(line.rfind('/', line.find(' ')) + 1)));
  }
  return std::string(before(message, "\n"));
}

ChosenPatch choose_patch(std::span<KernelSearch* const> kernels, const TranslationUnits& units, unsigned threads) {
  ChosenPatch chosen{.results = std::vector<std::optional<Candidate>>(kernels.size())};
  std::vector<std::string> objections(kernels.size());
  Selection selection(kernels.size());
  const auto accepts = [&](const Selection& larger, std::string& objection) {
    const std::string failure = failure_of([&] { chosen = PatchChecker(kernels, larger).run(units, threads); });
    if (objection.empty()) objection = failure;
    if (failure.empty()) selection = larger;
    return failure.empty();
  };
  // Most often all offers fit together, or at least those without side effects. That saves a build for each.
  for (const bool allows_side_effects : {true, false}) {
    Selection all(kernels.size());
    for (std::size_t at = 0; at < kernels.size(); ++at) {
      const auto& offers = kernels[at]->choice.offers;
      if (!offers.empty() && (allows_side_effects || offers.front()->side_effects.empty())) all[at] = offers.front();
    }
    if (std::string ignored; all == selection || accepts(all, ignored)) break;
  }
  std::vector<std::size_t> order(kernels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) { return kernels[at]->priority; });
  for (const std::size_t at : order) {
    for (const Candidate* const offer : kernels[at]->choice.offers) {
      Selection larger = selection;
      if (std::exchange(larger[at], offer) != nullptr || accepts(larger, objections[at])) break;
    }
  }
  chosen.objections = std::move(objections);
  return chosen;
}

}  // namespace regpress
