// The state of the search for each kernel, and the search that needs no GPU.
#pragma once

#include "commands/tune/variant_set.hpp"
#include "load/inputs.hpp"
#include "load/source.hpp"
#include "toolchain/scratch.hpp"

namespace regpress {

// The variants that a search ends with. Null if there is none.
struct Choice {
  const Candidate* best = nullptr;       // the best legal one
  std::vector<const Candidate*> offers;  // for the patch, best first
  const Candidate* withheld = nullptr;   // better than `best`, but not legal
};

// `ranked` beat the original, best first. `is_confirmed` may be costly, so it is asked of as few as possible.
Choice choose(const std::vector<const Candidate*>& ranked, const std::function<bool(const Candidate&)>& is_confirmed);

struct KernelSearch {
  TunedKernel result;
  std::unique_ptr<VariantSet> variants;  // null if the result has an obstacle
  std::size_t manifest_index = 0;        // for a kernel of a capture
  Choice choice;
  Change patched_change;
  double priority = 0;  // where edits conflict, the kernel with the higher one keeps its edit
  // Verifies and times other code for the kernel, and returns any objection to it. Empty without a GPU.
  std::function<std::string(Candidate&)> measure;
};

// The kernels of one run of `tune`, with the sources that they are built from.
struct TuningSession {
  InputOptions input;
  std::unique_ptr<Scratch> scratch = std::make_unique<Scratch>();  // for sources that are no files
  std::vector<Source> sources;
  TranslationUnits units;
  std::vector<KernelSearch> searches;
  TuneReport report;
  Patch patch;

  [[nodiscard]] std::vector<VariantSet*> variant_sets() const;
};

struct SearchOptions {
  bool combines = true;  // false for --try, which tries only the given changes
  unsigned threads = 0;
  Progress progress;
  Deadline deadline;
};

// Compiles the requested variants, and then the combinations that `refine` picks for each set from the results.
void search_by_compiling(std::span<VariantSet* const> sets, const SearchOptions& options,
                         const std::function<Changes(const VariantSet&)>& refine);

// Chooses by the compiler's figures, or for the fastest by the predictions.
void choose_untimed(KernelSearch& search);

}  // namespace regpress
