#include <algorithm>
#include "commands/tune/cupy.hpp"
#include "commands/tune/knobs/all.hpp"
#include "commands/tune/numba.hpp"
#include "commands/tune/triton/source.hpp"

namespace regpress {
namespace {

bool is_switch(const FlagKnob& flag) { return !contains(flag.options.front(), "{}"); }

bool parse_flag(const FlagKnob& flag, const KnobTerm& term, Change& change) {
  if ((is_switch(flag) ? term.text : term.name()) != flag.name) return false;
  std::string value(term.value());
  if (flag.range) value = std::to_string(term.number(value, flag.range->first, flag.range->second));
  if (is_switch(flag) || !value.empty()) change.flags[flag.name] = value;
  return true;
}

void print_flag(const FlagKnob& flag, const Change& change, Words& terms) {
  if (change.flags.contains(flag.name))
    terms.push_back(fmt::format("{}{}{}", flag.name, is_switch(flag) ? "" : "=", change.flags.at(flag.name)));
}

void lower_flag(const FlagKnob& flag, const Change& change, CompilerInput& input) {
  if (!change.flags.contains(flag.name)) return;
  for (const std::string& option : flag.options) {
    if (!flag.is_driver_option) input.flags.emplace_back(flag.back_end == BackEnd::ptxas ? "-Xptxas" : "-mllvm");
    input.flags.push_back(fmt::format(fmt::runtime(option), change.flags.at(flag.name)));
    if (flag.back_end == BackEnd::ptxas) input.ptxas_flags.push_back(input.flags.back());
  }
}

void propose_flag(const FlagKnob& flag, const Words& values, const TunableKernel& tunable, Changes& changes) {
  if (tunable.tuning().traits.back_end != flag.back_end || (flag.needs_capture && !tunable.launches.is_captured))
    return;
  for (const std::string& value : values) changes.push_back({.flags = {{flag.name, value}}});
}

}  // namespace

int KnobTerm::number(std::string_view digits, int min, int max) const {
  const auto value = parse_integer(digits);
  if (!value || *value < min || *value > max) throw Error("'{}' needs a number from {} to {}", text, min, max);
  return *value;
}

SourceLocation KnobTerm::location() const { return {file, number(after(name(), "@").value_or(""), 1, INT32_MAX)}; }

Extent KnobTerm::block(std::string_view written, int most_threads) const {
  const auto axes = split(written, 'x');
  if (axes.size() > 3) throw Error("'{}' takes blocks of up to three axes", text);
  Extent extent = {1, 1, 1};
  std::ranges::transform(axes, extent.begin(), [&](std::string_view it) { return number(it, 1, most_threads); });
  if (volume(extent) > most_threads)
    throw Error("'{}': a block of {} has over {} threads", text, written, most_threads);
  return extent;
}

Knob number_knob(std::string_view name, std::optional<int> Change::* member, int min, int max, Knob knob) {
  knob.parse = [=](const KnobTerm& term, Change& change) {
    if (term.name() == name) change.*member = term.number(term.value(), min, max);
    return term.name() == name;
  };
  knob.print = [=](const Change& change, Words& terms) {
    if (const auto value = change.*member) terms.push_back(fmt::format("{}={}", name, *value));
  };
  return knob;
}

Knob switch_knob(std::string_view name, bool Change::* member, Knob knob) {
  knob.parse = [=](const KnobTerm& term, Change& change) {
    change.*member |= term.text == name;
    return term.text == name;
  };
  knob.print = [=](const Change& change, Words& terms) {
    if (change.*member) terms.emplace_back(name);
  };
  return knob;
}

Knob flag_knob(const FlagKnob& flag, Knob knob) {
  knob.parse = std::bind_front(parse_flag, flag);
  knob.print = std::bind_front(print_flag, flag);
  knob.lower = std::bind_front(lower_flag, flag);
  knob.propose = std::bind_front(propose_flag, flag, flag.values);
  if (flag.relief) knob.propose_relief = std::bind_front(propose_flag, flag, Words{*flag.relief});
  return knob;
}

std::vector<const Knob*> knobs_by(int Knob::* rank) {
  std::vector sorted(knobs::all.begin(), knobs::all.end());
  std::ranges::stable_sort(sorted, {}, rank);
  return sorted;
}

std::vector<BudgetStep> budget_steps(const TunableKernel& tunable, int block) {
  const Row& row = tunable.row;
  const int registers = row.kernel.registers.value_or(0);
  std::vector<BudgetStep> steps = tunable.tuning().steps(
      tunable.compute_unit(),
      {.threads = block, .registers = registers, .shared_bytes = row.total_shared_bytes().value_or(0)});
  // With under 40% of its registers, a kernel does nothing but spill. One block must fit, whatever that costs.
  std::erase_if(steps, [&](const BudgetStep& it) { return 5 * it.registers < 2 * registers && it.min_blocks != 1; });
  return steps;
}

Changes proposed_changes(const TunableKernel& tunable, std::initializer_list<KnobKind> kinds) {
  Changes changes;
  const auto ask = [&](KnobKind kind, auto hook, const auto&... step) {
    for (const Knob* const knob : knobs_by(&Knob::search_rank)) {
      if (knob->kind == kind && knob->*hook) (knob->*hook)(tunable, step..., changes);
    }
  };
  for (const KnobKind kind : kinds) {
    ask(kind, &Knob::propose);
    for (const BudgetStep& step : budget_steps(tunable, tunable.block())) ask(kind, &Knob::propose_at_step, step);
    ask(kind, &Knob::propose_after_steps);
  }
  return changes;
}

Changes relief_changes(const TunableKernel& tunable) {
  Changes changes;
  for (const Knob* const knob : knobs_by(&Knob::search_rank)) {
    if (knob->propose_relief) knob->propose_relief(tunable, changes);
  }
  return changes;
}

bool uses_knob(const Change& change, KnobKind kind) {
  Words terms;
  for (const Knob* const knob : knobs::all) {
    if (knob->kind == kind) knob->print(change, terms);
  }
  return !terms.empty();
}

bool is_consistent(const Change& change, const TunableKernel& tunable) {
  if (tunable.triton)
    return change != Change{} && triton_keywords(tunable, change) && !overfills_registers(tunable, change);
  // Without Triton at hand, only its cap can be tried, on the PTX.
  if (tunable.is_triton()) return change.register_cap && change == Change{.register_cap = change.register_cap};
  if (tunable.cupy && !suits_cupy(*tunable.cupy, change)) return false;
  if (is_numba(tunable) && !has_numba_keywords(change)) return false;
  return std::ranges::all_of(knobs::all, [&](const Knob* it) { return !it->allows || it->allows(tunable, change); });
}

}  // namespace regpress
