#include "analysis/memory_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/variables.hpp"
#include "base/text.hpp"

namespace regpress {
namespace {

constexpr std::size_t most_arrays = 3;

// An expression that reads or writes memory.
struct SourceAccess {
  std::string array;
  const SyntaxNode* node = nullptr;
  AddressSpace space = AddressSpace::none;  // none if it is not known; shared also stands for constant
};

bool is_dereference(const SyntaxNode& node) {
  return node.kind == "subscript_expression" || (node.kind == "pointer_expression" && node["operator"].text == "*") ||
         (node.kind == "field_expression" && node["operator"].text == "->");
}

// Whether `part` is `whole`, or what is left of it without its subscripts and members.
bool is_stem_of(const SyntaxNode& part, const SyntaxNode& whole) {
  return whole && (&part == &whole || is_stem_of(part, without_casts(whole)["argument"]));
}

bool is_in_subscript(const SyntaxNode& node) {
  for (const SyntaxNode* part = &node; part->parent != nullptr; part = part->parent) {
    if (part->parent->kind == "subscript_expression" && part->field != "argument") return true;
  }
  return false;
}

// Finds the memory accesses in the statements at one frame of an inline stack.
class AccessFinder {
 public:
  AccessFinder(const KernelAnalysis& analysis, LocationId frame)
      : analysis_(&analysis), function_(function_at(analysis, frame)), frame_(frame) {}

  // An access inside a callee goes through a pointer that the statement passes to it.
  [[nodiscard]] std::vector<SourceAccess> accesses(bool is_in_callee) const {
    std::vector<SourceAccess> found;
    for (const Statement* const statement : statements_at(*analysis_, frame_)) {
      statement->for_each_part([&](const SyntaxNode& part) {
        const bool is_argument = is_in_callee && part.parent != nullptr && part.parent->kind == "argument_list";
        if (auto access = access_by(part, is_argument)) found.push_back(std::move(*access));
        if (part.kind == "call_expression" && !is_in_callee) add_hidden_accesses(part, found);
      });
    }
    return found;
  }

 private:
  [[nodiscard]] const Declaration* declaration_of(const SyntaxNode& name) const {
    return function_ == nullptr || !name ? nullptr : function_->find(name.text, name.first_line());
  }

  // The call may be of a macro. One from a header is not at hand, but it alone can use a pointer that the body does
  // not.
  void add_hidden_accesses(const SyntaxNode& call, std::vector<SourceAccess>& found) const {
    const SyntaxNode& callee = call["function"];
    if (function_ == nullptr || callee.kind != "identifier") return;
    const auto& macros = analysis_->source(frame_)->macros();
    const auto macro = macros.find(callee.text);
    for (const Declaration& it : function_->parameters) {
      const bool is_hidden = macro != macros.end() ? contains_word(macro->second, it.name)
                                                   : !contains_word(function_->body().text, it.name);
      if (it.is_pointer && !it.name.empty() && is_hidden) found.push_back({std::string(it.name), &call});
    }
  }

  // Follows local pointers back to a shared array or to a parameter of the kernel.
  [[nodiscard]] AddressSpace space_of(const Declaration* declaration) const {
    for (int steps = 0; declaration != nullptr && steps < 8; ++steps) {
      if (declaration->is_in_memory) return AddressSpace::shared;
      if (function_->parameter_index(declaration)) break;
      if (!declaration->is_pointer && !declaration->is_reference) break;
      declaration = declaration_of(base_variable((*declaration->node)["value"]));
    }
    return AddressSpace::none;
  }

  [[nodiscard]] std::optional<SourceAccess> access_by(const SyntaxNode& node, bool is_argument) const {
    const SyntaxNode& base = base_variable(node);
    const Declaration* const declaration = declaration_of(base);
    if (!base || (node.kind == "identifier" && node.field == "declarator")) return std::nullopt;
    if (node.kind == "identifier" && declaration != nullptr && declaration->is_reference) {
      const SyntaxNode& referent = without_casts((*declaration->node)["value"]);
      auto access = is_dereference(referent) ? access_by(referent, false) : std::nullopt;
      if (access) access->node = &node;
      if (access || referent) return access;
    }
    const bool is_memory = declaration != nullptr && (declaration->is_pointer || declaration->is_in_memory);
    if (node.kind == "identifier" && declaration != nullptr && declaration->is_in_memory && !declaration->is_array)
      return SourceAccess{std::string(base.text), &node, AddressSpace::shared};
    if (!is_dereference(node) && !(is_argument && is_memory)) return std::nullopt;
    const auto variable = variable_named(*analysis_, base.text, true, frame_);
    if (variable && variable->declaration != nullptr && variable->declaration->is_array)
      return SourceAccess{std::string(variable->names.back()), &node, AddressSpace::local};
    // A pointer in a struct is known by its member's name too.
    const SyntaxNode* array = &node;
    while (array->kind == "subscript_expression") array = &(*array)["argument"];
    const bool is_member = array != &node && array->kind == "field_expression" && &(*array)["argument"] == &base;
    const std::string name = is_member
                                 ? fmt::format("{}{}{}", base.text, (*array)["operator"].text, (*array)["field"].text)
                                 : std::string(base.text);
    return SourceAccess{name, &node, space_of(declaration)};
  }

  const KernelAnalysis* analysis_;
  const SourceFunction* function_;
  LocationId frame_;
};

bool is_written(const SourceAccess& access, bool is_only_written) {
  const SyntaxNode& assignment = access.node->ancestor("assignment_expression");
  return is_stem_of(*access.node, assignment["left"]) && (!is_only_written || assignment["operator"].text == "=");
}

// Drops the accesses that do not fit, unless that would leave none.
template <typename Fits>
void prefer(std::vector<SourceAccess>& accesses, Fits fits) {
  if (std::ranges::any_of(accesses, fits)) std::erase_if(accesses, std::not_fn(fits));
}

// The memory instructions whose addresses are computed from the range, as far as a short search finds them.
std::vector<Index> accesses_through(const LiveRanges& ranges, Index start) {
  constexpr std::size_t most_ranges = 64;
  std::vector<Index> accesses;
  std::vector<Index> reached = {start};
  for (std::size_t next = 0; next < std::min(reached.size(), most_ranges); ++next) {
    const LiveRange& range = ranges[reached[next]];
    for (const Index at : range.uses) {
      const Instruction& use = ranges.instruction(at);
      for_each_register(use.sources, [&](Register reg, const Operand& operand) {
        if (reg == range.reg && operand.is_address) accesses.push_back(at);
      });
      if (!is_integer_operation(use.operation)) continue;
      for_each_register(use.results, [&](Register reg, const Operand&) {
        const Index result = is_per_thread(reg) ? ranges.defined_by(at, reg) : no_index;
        if (result != no_index && ranges.feeds_address(result) && std::ranges::find(reached, result) == reached.end())
          reached.push_back(result);
      });
    }
  }
  return accesses;
}

std::string arrays_text(const ArrayNames& arrays, std::string_view prefix) {
  std::vector<std::string> names;
  for (const std::string& array : arrays) names.push_back(fmt::format("{}{}[]", prefix, array));
  return names.size() > most_arrays ? fmt::format("{} or {} more", names.front(), names.size() - 1)
                                    : fmt::format("{}", fmt::join(names, " or "));
}

// The arrays of each instruction, with unrolled copies counted once.
std::vector<ArrayNames> arrays_of_each(const KernelAnalysis& analysis, const std::vector<Index>& instructions) {
  std::vector<ArrayNames> all;
  std::set<std::pair<LocationId, Operation>> seen;
  for (const Index at : instructions) {
    if (seen.emplace(analysis.instructions()[at].location, analysis.instructions()[at].operation).second)
      all.push_back(arrays_accessed(analysis, at));
  }
  return all;
}

ArrayNames union_of(const std::vector<ArrayNames>& sets) {
  ArrayNames all;
  for (const ArrayNames& it : sets) all.insert(it.begin(), it.end());
  return all;
}

// A whole pointer to global memory leads into one array, which all of its accesses must therefore share.
ArrayNames arrays_behind_pointer(const KernelAnalysis& analysis, Index range) {
  const LiveRange& pointer = analysis.live_ranges[range];
  std::vector<Index> accesses;
  for (const Index at : pointer.uses) {
    const Instruction& use = analysis.instructions()[at];
    const auto is_pointer = [&](const Operand& it) {
      return it.is_address && it.width == 2 && pointer.reg >= it.first && pointer.reg < it.first + it.width;
    };
    if (use.space == AddressSpace::global && std::ranges::any_of(use.sources, is_pointer)) accesses.push_back(at);
  }
  const std::vector<ArrayNames> each = arrays_of_each(analysis, accesses);
  ArrayNames common = union_of(each);
  std::erase_if(common, [&](const std::string& array) {
    return std::ranges::any_of(each, [&](const ArrayNames& it) { return !it.empty() && !it.contains(array); });
  });
  return common;
}

}  // namespace

ArrayNames arrays_accessed(const KernelAnalysis& analysis, Index at) {
  const Instruction& instruction = analysis.instructions()[at];
  const std::vector<LocationId> frames = analysis.user_frames(instruction);
  const bool is_array_access = instruction.space >= AddressSpace::global && instruction.space <= AddressSpace::local;
  if (frames.empty() || !is_array_access || instruction.spill != SpillStorage::none) return {};
  const bool is_in_callee = frames.front() != instruction.location;
  std::vector<SourceAccess> accesses = AccessFinder(analysis, frames.front()).accesses(is_in_callee);
  const bool is_load = instruction.operation == Operation::load;
  std::erase_if(accesses, [&](const SourceAccess& it) {
    if ((it.space != AddressSpace::none || instruction.space == AddressSpace::local) && it.space != instruction.space)
      return true;
    return is_load ? is_written(it, true) : !is_in_callee && !is_written(it, false);
  });
  prefer(accesses, [&](const SourceAccess& it) { return it.space == instruction.space; });
  const DebugLocation& location = analysis.location(frames.front());
  prefer(accesses, [&](const SourceAccess& it) {
    return it.node->first_line() <= location.line && location.line <= it.node->last_line();
  });
  prefer(accesses, [&](const SourceAccess& it) { return it.node->tokens.front().column == location.column; });
  // In a[index[i]], only the inner load gives an address.
  const Index result =
      instruction.results.empty() ? no_index : analysis.live_ranges.defined_by(at, instruction.results.front().first);
  const bool gives_address = result != no_index && analysis.live_ranges.feeds_address(result);
  if (!gives_address) prefer(accesses, [](const SourceAccess& it) { return !is_in_subscript(*it.node); });
  ArrayNames names;
  for (const SourceAccess& access : accesses) names.insert(access.array);
  return names;
}

std::string memory_name(const KernelAnalysis& analysis, Index range) {
  const LiveRanges& ranges = analysis.live_ranges;
  const std::vector<Index> producers = ranges.producers(range);
  const auto is_load = [&](Index at) { return ranges.instruction(at).operation == Operation::load; };
  if (!producers.empty() && std::ranges::all_of(producers, is_load)) {
    const std::vector<ArrayNames> each = arrays_of_each(analysis, producers);
    const ArrayNames arrays = union_of(each);
    if (std::ranges::none_of(each, &ArrayNames::empty) && arrays.size() <= most_arrays) return arrays_text(arrays, "");
  }
  if (!ranges.feeds_address(range)) return "";
  const ArrayNames arrays = arrays_behind_pointer(analysis, range);
  return arrays_text(arrays.empty() ? union_of(arrays_of_each(analysis, accesses_through(ranges, range))) : arrays,
                     "&");
}

}  // namespace regpress
