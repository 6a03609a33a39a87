#include "commands/tune/edit/reshape_edit.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/tune/edit/launch_sites.hpp"

namespace regpress {
namespace {

// The test and the statement that Reshape::grid_for describes.
Words reshaping(const Reshape& reshape, const LaunchStatement& launch) {
  Words tests = {launch.block_test(reshape.from)};
  Words axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string blocks = fmt::format("{}.{}", launch.grid, std::string_view("xyz").at(axis));
    const std::int64_t from = reshape.from.at(axis);
    const std::int64_t to = reshape.to.at(axis);
    axes.push_back(from == to ? blocks : fmt::format("{} * {} / {}", blocks, from, to));
    if (from != to) tests.push_back(fmt::format("{} <= {}", blocks, reshape.most_blocks(axis)));
    if (from % to != 0) tests.push_back(fmt::format("{} * {} % {} == 0", blocks, from, to));
  }
  return {fmt::format("if ({}) {{  // the same threads, in other blocks", fmt::join(tests, " && ")),
          fmt::format("\t{0} = dim3({1});", launch.grid, fmt::join(axes, ", ")),
          fmt::format("\t{} = dim3({});", launch.block, fmt::join(reshape.to, ", ")), "}", launch.text()};
}

}  // namespace

LaunchStatement::LaunchStatement(const SourceIndex& file, const SyntaxNode& launch)
    : grid(unused_name(file, "launch_grid")),
      block(unused_name(file, "launch_block")),
      file_(&file),
      statement_(launch.parent),
      configuration_(&launch.child_of_kind("kernel_call_syntax")) {
  const SyntaxNode& statement = *statement_;
  if (statement.kind != "expression_statement" || statement.has_error || file.has_conditional_in(statement) ||
      !file.annotations_on(statement.begin, statement.begin).empty() || !configuration_->child(1) ||
      statement.ancestor("call_expression"))
    throw Error("the launch on line {} is no statement of its own", launch.first_line());
}

std::string LaunchStatement::block_test(const Extent& wanted) const {
  return fmt::format("{0}.x == {1} && {0}.y == {2} && {0}.z == {3}", block, wanted[0], wanted[1], wanted[2]);
}

std::string LaunchStatement::text() const {
  const std::string_view text = file_->text_of(*statement_);
  return fmt::format("{}{}, {}{}", text.substr(0, configuration_->child(0).begin - statement_->begin), grid, block,
                     text.substr(configuration_->child(1).end() - statement_->begin));
}

void LaunchStatement::replace(Editor& editor, const Words& lines) const {
  Words scope = {"{", fmt::format("\tdim3 {} = {};", grid, file_->text_of(configuration_->child(0))),
                 fmt::format("\tdim3 {} = {};", block, file_->text_of(configuration_->child(1)))};
  for (const std::string& line : lines) scope.push_back("\t" + line);
  scope.emplace_back("}");
  editor.replace_with_lines(*file_, file_->text_of(*statement_), scope);
}

void for_each_launch(const KernelSource& source,
                     const std::function<void(const SourceIndex&, const SyntaxNode& launch)>& visit) {
  int launches = 0;
  for (const auto& [path, file] : source.launch_files) {
    for (const SyntaxNode* const launch : file->launches()) {
      if (!may_launch(source, *file, *launch)) continue;
      visit(*file, *launch);
      ++launches;
    }
  }
  if (launches == 0) throw Error("no <<< >>> launches it in its own file");
}

void edit_launches(Editor& editor, KernelEdits edits) {
  for (const KernelEdit* const edit : edits) {
    if (!edit->change.reshape) continue;
    const Reshape& reshape = *edit->change.reshape;
    const KernelSource& source = *edit->source;
    if (!source.launch_obstacle.empty()) throw Error("{}", source.launch_obstacle);
    for (std::size_t axis = 0; axis < reshape.from.size(); ++axis) {
      const std::string& dependence = source.shape_dependence.at(axis);
      if (reshape.from.at(axis) != reshape.to.at(axis) && !dependence.empty()) throw Error("{}", dependence);
    }
    for_each_launch(source, [&](const SourceIndex& file, const SyntaxNode& launch) {
      const LaunchStatement statement(file, launch);
      statement.replace(editor, reshaping(reshape, statement));
      editor.note(fmt::format("blocks of {} in place of {}, with the same threads, in the launch at {}",
                              axes_text(reshape.to), axes_text(reshape.from),
                              text_of(SourceLocation{file.path(), launch.first_line()})));
    });
  }
}

}  // namespace regpress
