#include "commands/tune/change.hpp"
#include <algorithm>

#include "commands/tune/knob.hpp"

namespace regpress {
namespace {

Words terms_of(const Change& change) {
  Words terms;
  for (const Knob* const knob : knobs_by(&Knob::print_rank)) knob->print(change, terms);
  return terms;
}

}  // namespace

std::string text_of(const Change& change) {
  return change == Change{} ? "none" : fmt::to_string(fmt::join(terms_of(change), ","));
}

Change parse_change(std::string_view text, const std::string& file) {
  Change change;
  for (const std::string_view part : split(text, ',')) {
    const KnobTerm term{trim(part), file};
    const auto takes_term = [&](const Knob* knob) { return knob->parse(term, change); };
    if (term.text != "none" && std::ranges::none_of(knobs_by(&Knob::print_rank), takes_term))
      throw Error("'{}' is no knob; docs/tune.md lists them", term.text);
  }
  if (change.min_blocks && !change.max_threads && !change.exact_block)
    throw Error("'{}': blocks needs threads or exact", text);
  return change;
}

std::string axes_text(const Extent& block) {
  if (block[2] > 1) return fmt::to_string(fmt::join(block, "x"));
  return block[1] == 1 ? std::to_string(block[0]) : fmt::format("{}x{}", block[0], block[1]);
}

int knob_count(const Change& change) {
  return static_cast<int>(terms_of(change).size()) - static_cast<int>(change.min_blocks && change.max_threads);
}

Change combined(Change first, const Change& second) {
  // Bounds and a cap exclude each other.
  if (second.register_cap || second.min_blocks) first.register_cap = first.min_blocks = std::nullopt;
  if (second.register_cap) first.max_threads.reset();
  for (const auto member : {&Change::max_threads, &Change::min_blocks, &Change::register_cap, &Change::waves_per_eu}) {
    if (second.*member) first.*member = second.*member;
  }
  if (second.exact_block) first.exact_block = second.exact_block;
  // With a number of blocks, the exact block is also the bound.
  if (first.exact_block && first.min_blocks) first.max_threads.reset();
  first.shared_spills |= second.shared_spills;
  first.restrict_pointers |= second.restrict_pointers;
  first.grid_constants.insert(second.grid_constants.begin(), second.grid_constants.end());
  first.rewrites.insert(second.rewrites.begin(), second.rewrites.end());
  for (const auto& [loop, factor] : second.unroll) first.unroll[loop] = factor;
  for (const auto& [callee, is_inlined] : second.inlining) first.inlining[callee] = is_inlined;
  for (const auto& [array, layout] : second.layouts) first.layouts[array] = layout;
  if (second.reshape || second.coarsening)
    std::tie(first.reshape, first.coarsening) = std::tie(second.reshape, second.coarsening);
  for (const auto& [name, value] : second.values) first.values[name] = value;
  for (const auto& [name, value] : second.keywords) first.keywords[name] = value;
  for (const auto& [name, value] : second.macros) first.macros[name] = value;
  for (const auto& [name, value] : second.flags) first.flags[name] = value;
  return first;
}

bool needs_source(const Change& change) {
  return !change.unroll.empty() || !change.inlining.empty() || !change.macros.empty() || change.restrict_pointers ||
         !change.grid_constants.empty() || !change.layouts.empty() || !change.rewrites.empty() ||
         !change.values.empty() || change.reshape || change.coarsening;
}

CompilerInput compiler_input(const Change& change) {
  CompilerInput input;
  for (const Knob* const knob : knobs_by(&Knob::search_rank)) {
    if (knob->lower) knob->lower(change, input);
  }
  return input;
}

}  // namespace regpress
