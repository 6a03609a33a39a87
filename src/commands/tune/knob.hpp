// A knob is one setting that `tune` can vary. Each file in knobs/ defines one, under the file's own name.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "base/text.hpp"
#include "commands/tune/builder.hpp"

namespace regpress {

using Changes = std::vector<Change>;

// One term of a change as --try takes it, such as "unroll@80=8".
struct KnobTerm {
  std::string_view text;
  std::string file;  // that holds the line which the term names

  [[nodiscard]] std::string_view name() const { return before(text, "="); }
  [[nodiscard]] std::string_view value() const { return after(text, "=").value_or(""); }
  // Each throws with a message for the user.
  [[nodiscard]] int number(std::string_view digits, int min, int max) const;
  [[nodiscard]] SourceLocation location() const;
  [[nodiscard]] Extent block(std::string_view written, int most_threads) const;
};

enum class KnobKind : std::uint8_t { budget, flag, source };

// Only `parse` and `print` are required.
struct Knob {
  KnobKind kind = KnobKind::flag;
  int print_rank = 1000;   // orders the terms of a change
  int search_rank = 1000;  // orders compiler flags and the variants, of which the earlier wins a tie
  std::function<bool(const KnobTerm&, Change&)> parse;  // returns false for another knob's term
  std::function<void(const Change&, Words&)> print;
  std::function<void(const Change&, CompilerInput&)> lower;

  // The values worth trying. A budget knob is asked before, at and after the occupancy steps.
  std::function<void(const TunableKernel&, Changes&)> propose;
  std::function<void(const TunableKernel&, const BudgetStep&, Changes&)> propose_at_step;
  std::function<void(const TunableKernel&, Changes&)> propose_after_steps;
  // The values most likely to free registers, for a kernel that spills under a tight budget.
  std::function<void(const TunableKernel&, Changes&)> propose_relief;
  // False for a change in which this knob conflicts with another, or with the kernel.
  std::function<bool(const TunableKernel&, const Change&)> allows;
};

// Each completes a knob that is written "name=N", or only "name", with its `parse` and `print`.
Knob number_knob(std::string_view name, std::optional<int> Change::* member, int min, int max, Knob knob);
Knob switch_knob(std::string_view name, bool Change::* member, Knob knob);

// An option of one back end.
struct FlagKnob {
  std::string_view name;
  BackEnd back_end = BackEnd::none;          // only the targets with this back end try it
  Words options;                             // "{}" stands for the value; a knob without one is a switch
  std::optional<std::pair<int, int>> range;  // for a value that is a number
  Words values = {""};                       // that are worth trying
  std::optional<std::string> relief;         // the value that saves the most registers
  bool needs_capture = false;                // only timing can show its effect
  bool is_driver_option = false;             // the compiler driver takes it without -Xptxas or -mllvm
};

Knob flag_knob(const FlagKnob& flag, Knob knob = {});

std::vector<const Knob*> knobs_by(int Knob::* rank);

// The occupancy steps above and below the kernel's own, at this block size.
std::vector<BudgetStep> budget_steps(const TunableKernel& tunable, int block);
// The changes worth compiling, kind by kind.
Changes proposed_changes(const TunableKernel& tunable, std::initializer_list<KnobKind> kinds);
Changes relief_changes(const TunableKernel& tunable);

bool uses_knob(const Change& change, KnobKind kind);
bool is_consistent(const Change& change, const TunableKernel& tunable);

}  // namespace regpress
