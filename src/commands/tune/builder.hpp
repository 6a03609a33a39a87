// Compiles the variants of one kernel, from its source or from its PTX.
#pragma once

#include <set>

#include "commands/capture/measurer.hpp"
#include "commands/predict/model/bank_conflicts.hpp"
#include "commands/tune/edit/source_edit.hpp"
#include "commands/tune/result.hpp"
#include "target/compute_unit.hpp"

namespace regpress {

// A source file as the user builds it, for one architecture.
struct TranslationUnit {
  CompileJob job;
  std::set<std::string> dependencies;
  std::string identity;  // a cache key, which changes with the compiler and with any dependency
  Dialect dialect = Dialect::cuda;
  std::vector<Kernel> kernels;           // with line tables
  std::vector<std::string> code_hashes;  // the structural hash of each kernel

  [[nodiscard]] bool is_touched_by(const Patch& patch) const;
};

using TranslationUnits = std::vector<std::shared_ptr<const TranslationUnit>>;

// What the user vouches for with --assume, so that no guard is written.
struct Assumptions {
  bool restrict_pointers = false;
  bool exact_block = false;
  bool free_sizes = false;  // a Triton kernel is right with any block size that its grid or its loops follow from
  std::map<std::string, std::int64_t> values;
};

// The launches that an edit must keep legal: those of the capture, of the source and of --block.
struct KnownLaunches {
  std::optional<int> largest_block;  // empty if the block size is only assumed
  int largest_block_in_source = 0;   // among the launches whose block size is a constant
  std::optional<Extent> only_block;  // set if all captured launches have one block shape
  bool is_captured = false;
  bool is_complete = true;  // false if the captured program did not run to its end
  bool has_dynamic_shared = false;
  bool is_cooperative = false;
  bool has_separate_buffers = false;  // in some recorded launch, no two pointers lead into one allocation
  std::optional<Extent> only_grid;
  Extent main_grid{};  // of the shape with the most time
  // The parameters of a recorded launch, with each byte that another launch has otherwise left empty.
  std::vector<std::optional<char>> steady_bytes;
  // The small variables of its module, by name, as the recorded launches found them.
  std::map<std::string, std::vector<std::optional<char>>> variables;
};

struct CupySource;
struct TritonSource;

// A kernel, with all that its variants are compiled from and checked against.
struct TunableKernel {
  Row row;
  Launch launch;  // at which the variants' occupancy is compared
  KnownLaunches launches;
  std::shared_ptr<const TranslationUnit> unit;
  std::optional<KernelSource> source;
  std::shared_ptr<const std::string> ptx;
  std::shared_ptr<const TritonSource> triton;  // if it is set, Triton compiles all the variants
  std::shared_ptr<const CupySource> cupy;
  Words ptx_flags;
  bool compiles_alone = false;   // it has the same code when the file's other kernels are emptied
  bool has_counted_ptx = false;  // the PTX is marked with its own line numbers, which carry counts over to variants
  std::optional<std::filesystem::path> compiler;
  Assumptions assumed;
  std::map<std::string, Words> macro_values;
  std::optional<BankConflicts> bank_conflicts;  // only with its source, and if it uses shared memory

  [[nodiscard]] const TargetTuning& tuning() const { return row.target().tuning(); }
  [[nodiscard]] ComputeUnit compute_unit() const { return {*row.gpu, row.kernel, launch.carveout_percent}; }
  [[nodiscard]] int block() const { return launches.largest_block.value_or(row.occupancy.value_or(Occupancy{}).block); }
  [[nodiscard]] bool is_triton() const;
  // Asks for a guard wherever one can be written and the user has not vouched. Throws without a source.
  [[nodiscard]] KernelEdit edit_for(const Change& change) const;
  // Why the change cannot be written in the source; empty if it can.
  [[nodiscard]] std::string obstacle_to(const Change& change) const;
};

// What a variant requires of the program's launches.
struct Legality {
  EditClass edit_class = EditClass::safe;
  bool narrows_block = false;
  std::vector<std::string> promises;
  std::string objection;  // why the variant is not offered
};

// A compiled variant during the search.
struct Candidate {
  Change change;
  Variant variant;
  std::string fingerprint;  // equal for equal code
  bool is_original = false;
  std::vector<EditNote> notes;
  std::string code_hash;
  std::vector<std::string> side_effects;  // the other kernels of the file whose code changes too
  Legality legality;
  std::optional<BankConflicts> bank_conflicts;  // only if the change moves shared elements
  bool is_from_triton = false;
  bool reorders_sums = false;
  std::optional<Reshape> tiles;

  [[nodiscard]] ReplayCode code() const {
    return {is_original ? nullptr : &variant.row.kernel,
            fingerprint,
            is_from_triton,
            reorders_sums,
            change.reshape,
            change.coarsening,
            tiles};
  }
  [[nodiscard]] bool is_legal() const { return legality.objection.empty(); }
};

Candidate candidate_of(const Row& row, const Change& change);
// `kernel` is from another build, and is given the original's launch.
Candidate candidate_from(const TunableKernel& tunable, Kernel kernel, const Change& change);

// The kernel that the change launches, among those of a build with its edits; null if there is none.
const Kernel* launched_kernel(const TunableKernel& tunable, const Change& change, std::span<const Kernel> kernels);

// Each throws with the compiler's message.
Candidate build_variant(const TunableKernel& tunable, const Change& change, bool from_source);
Candidate build_from_ptx(const TunableKernel& tunable, const Change& change);
Candidate build_from_source(const TunableKernel& tunable, const Change& change);
std::vector<Kernel> build_patched(const TranslationUnit& unit, const Patch& patch, const Words& flags = {});
// Builds one of the target's other configurations, and discards the code.
void check_builds(const TranslationUnit& unit, const Patch& patch, const Words& flags);

}  // namespace regpress
