// What `tune` needs to know of a target's compiler.
#pragma once

#include "target/target.hpp"

namespace regpress {

// How attributes are spelled in a source file.
enum class Dialect : std::uint8_t { cuda, hip, clang_attributes };

// The program that allocates registers, and so decides which flags exist.
enum class BackEnd : std::uint8_t { none, ptxas, llvm };

// An occupancy step: its register budget, and each argument of an attribute that asks the compiler for it.
struct BudgetStep {
  int registers = 0;
  std::optional<int> register_cap;
  std::optional<int> min_blocks;
  std::optional<int> waves_per_simd;
};

struct TuningTraits {
  BackEnd back_end = BackEnd::none;
  bool cap_excludes_bounds = false;  // the compiler refuses a register cap beside launch bounds
};

// The defaults describe a compiler that has no knobs.
class TargetTuning : NonCopyable {
 public:
  explicit TargetTuning(TuningTraits tuning_traits) : traits(tuning_traits) {}
  virtual ~TargetTuning() = default;

  const TuningTraits traits;

  // Every step of a kernel that now has `demand.registers`, in the order in which to try them.
  [[nodiscard]] virtual std::vector<BudgetStep> steps(const ComputeUnit& /*unit*/,
                                                      const BlockDemand& /*demand*/) const {
    return {};
  }
  // How to ask for this budget, and for this many resident blocks unless `blocks` is 0.
  [[nodiscard]] virtual BudgetStep step_for(const ComputeUnit& /*unit*/, int /*registers*/, int /*blocks*/) const {
    return {};
  }

  [[nodiscard]] virtual Dialect dialect(bool /*has_runtime_headers*/) const { return Dialect::clang_attributes; }
  // Whether a parameter can be declared __grid_constant__, so that its address needs no copy.
  [[nodiscard]] virtual bool has_grid_constants(std::string_view /*arch*/) const { return false; }
  // The flags of each further configuration that an edit could break. With no flags, it includes the host code.
  [[nodiscard]] virtual std::vector<Words> other_configurations(Language /*language*/) const { return {}; }
  // The PTX that a kernel was assembled from, if its binary holds it.
  [[nodiscard]] virtual std::optional<std::string> embedded_ptx(const Kernel& /*kernel*/, const Gpu& /*gpu*/) const {
    return std::nullopt;
  }
};

// The kernels of an image that was compiled for `file`.
std::vector<Kernel> kernels_in(std::string image, const std::string& file, const Target& target);
// The kernel of such an image that has the symbol of `original`. Throws if there is none.
Kernel kernel_in(std::string image, const Kernel& original);
// Links a kernel that was compiled with -rdc, without any other file. Throws with the linker's message. Any other
// kernel is returned as it is.
Kernel linked_alone(const Kernel& kernel, const std::optional<std::filesystem::path>& compiler);

// The performance-tuning directives of a PTX entry, in the order in which they are written.
enum class PtxDirective : std::uint8_t { reqntid, maxntid, minnctapersm, maxnreg, pragma };
using PtxDirectives = std::map<PtxDirective, std::string>;  // with their operands

std::string text_of(const PtxDirectives::value_type& directive);
// Puts the directives on one entry, in place of those that they contradict.
std::string with_directives(std::string_view ptx, const std::string& symbol, const PtxDirectives& directives);
// Assembles the kernel again from the PTX in `job`, with these directives. Throws with the assembler's message.
Kernel assemble_entry(const Kernel& kernel, const PtxDirectives& directives, CompileJob job);

}  // namespace regpress
