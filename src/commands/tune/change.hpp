#pragma once

#include <set>

#include "base/extent.hpp"
#include "model/coarsening.hpp"
#include "model/reshape.hpp"
#include "model/source_location.hpp"
#include "target/tuning.hpp"

namespace regpress {

inline constexpr int unroll_fully = INT32_MAX;
inline constexpr int swizzled = 0;

// A rewrite of how one variable is kept.
struct Rewrite {
  enum class Kind : std::uint8_t { recompute, park, sink, select };
  Kind kind = Kind::recompute;
  SourceLocation location;  // of the variable's declaration; for `recompute`, of a loop or statement that uses it
  std::string variable;

  auto operator<=>(const Rewrite&) const = default;
};

// How a variant differs from the original kernel. Each knob that edits the source has a member.
struct Change {
  std::optional<int> max_threads;
  std::optional<int> min_blocks;
  std::optional<Extent> exact_block;
  std::optional<int> register_cap;
  std::optional<int> waves_per_eu;
  bool shared_spills = false;
  std::map<SourceLocation, int> unroll;     // the factor, or unroll_fully
  std::map<SourceLocation, bool> inlining;  // of the function that is defined there
  bool restrict_pointers = false;
  std::map<std::string, std::string> values;  // the literal for each name, such as "p.width"
  std::optional<Reshape> reshape;
  std::optional<Coarsening> coarsening;
  std::set<std::string> grid_constants;  // the names of parameters
  std::map<std::string, int> layouts;    // by shared array: the elements that pad each row, or swizzled
  std::set<Rewrite> rewrites;
  std::map<std::string, int> keywords;  // of a Triton launch: num_warps, num_stages, block sizes and workers' registers
  std::map<std::string, std::string> macros;
  std::map<std::string_view, std::string> flags;  // the value of each knob that is a compiler flag, by the knob's name

  auto operator<=>(const Change&) const = default;
};

// As --try takes it: "threads=256,blocks=4,shared-spills".
std::string text_of(const Change& change);
// A line that a knob names is taken to be in `file`.
Change parse_change(std::string_view text, const std::string& file);

// "256" or "32x8"
std::string axes_text(const Extent& block);

// Launch bounds count as one knob.
int knob_count(const Change& change);
// Where both set a knob, the second wins.
Change combined(Change first, const Change& second);

// False if an edit of the PTX can make the change.
bool needs_source(const Change& change);

// What a change becomes for the compiler, apart from edits to the source.
struct CompilerInput {
  Words flags;        // to compile the source
  Words ptxas_flags;  // to assemble the PTX
  PtxDirectives directives;
};

CompilerInput compiler_input(const Change& change);
// A flag applies to the whole file, so a change that needs one cannot go into the patch.
inline bool needs_flags(const Change& change) { return !compiler_input(change).flags.empty(); }

}  // namespace regpress
