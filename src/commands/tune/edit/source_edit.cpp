#include "commands/tune/edit/source_edit.hpp"

#include <fmt/format.h>

#include "commands/tune/edit/attribute_edit.hpp"
#include "commands/tune/edit/coarsen_edit.hpp"
#include "commands/tune/edit/guard_edit.hpp"
#include "commands/tune/edit/layout_edit.hpp"
#include "commands/tune/edit/reshape_edit.hpp"
#include "commands/tune/edit/rewrite_edit.hpp"

namespace regpress {
namespace {

using EditList = std::vector<const KernelEdit*>;

// The comment goes above the lambda's statement or the kernel, or else above the first function that is edited.
void add_comment(Editor& editor, const KernelEdit& edit) {
  const KernelSource& source = *edit.source;
  const Change& change = edit.change;
  const SourceLocation first_edit = !change.unroll.empty()     ? change.unroll.begin()->first
                                    : !change.inlining.empty() ? change.inlining.begin()->first
                                                               : SourceLocation{};
  const SourceLocation location = source.lambda.value_or(source.definition.value_or(first_edit));
  const SourceIndex& file = source.file_of(location);
  const SyntaxNode& node = source.lambda
                               ? source.lambda_node().ancestor("expression_statement declaration return_statement")
                               : source.function_at(location).whole();
  const std::size_t start = start_of(file, node ? node : source.lambda_node());
  starts_line(file, start) ? editor.insert_lines(file, start, {"// " + edit.comment})
                           : editor.insert(file, start, fmt::format("/* {} */ ", edit.comment));
}

std::map<SourceLocation, EditList> by_definition(const EditList& edits,
                                                 const std::function<bool(const KernelEdit&)>& is_wanted) {
  std::map<SourceLocation, EditList> groups;
  for (const KernelEdit* const edit : edits) {
    if (is_wanted(*edit)) groups[edit->source->definition.value_or(SourceLocation{})].push_back(edit);
  }
  return groups;
}

void edit_budgets(Editor& editor, const EditList& edits) {
  const auto goes_on_definition = [&](const KernelEdit& it) {
    return sets_budget(it.change) && !it.change.coarsening &&
           !(it.source->lambda && edit_policy(editor, *it.source, it.change));
  };
  for (const auto& [location, group] : by_definition(edits, goes_on_definition)) {
    std::vector<BudgetArguments> budgets;
    EditList lambdas;
    for (const KernelEdit* const edit : group) {
      const BudgetArguments budget = budget_of(*edit->source, edit->change);
      edit->source->lambda ? lambdas.push_back(edit) : budgets.push_back(budget);
    }
    if (!lambdas.empty()) budgets.push_back(wrap_lambdas(editor, lambdas));
    edit_attributes(editor, *group.front()->source, budgets);
  }
}

}  // namespace

SourceEdits edits_for(std::span<const KernelEdit> edits) {
  Editor editor;
  EditList all;
  for (const KernelEdit& edit : edits) {
    all.push_back(&edit);
    if (!edit.comment.empty()) add_comment(editor, edit);
  }
  edit_callees(editor, all);
  edit_budgets(editor, all);
  edit_parameters(editor, all);
  edit_spills(editor, all);
  const auto assumes = [](const KernelEdit& it) {
    return it.change.exact_block || it.change.restrict_pointers || !it.change.values.empty();
  };
  for (const auto& [location, group] : by_definition(all, assumes)) edit_assumptions(editor, group);
  edit_layouts(editor, all);
  edit_variables(editor, all);
  edit_loops(editor, all);
  edit_launches(editor, all);
  edit_coarsenings(editor, all);
  return editor.edits();
}

std::vector<EditNote> notes_without_source(const Change& change) {
  std::vector<EditNote> notes;
  for (const std::string& attribute : attributes_for(change, Dialect::cuda))
    notes.push_back(
        {attribute + " on the kernel", change.register_cap ? EditNote::Kind::plain : EditNote::Kind::bounds});
  if (const auto& block = change.exact_block) {
    notes.push_back({fmt::format("a second body for blocks of {}, behind a test of blockDim", fmt::join(*block, "x"))});
  }
  if (change.shared_spills)
    notes.push_back(
        {fmt::format("{} at the start of the kernel, with CUDA 13 and without -G or -rdc", shared_spills_statement),
         EditNote::Kind::shared_spills});
  return notes;
}

}  // namespace regpress
