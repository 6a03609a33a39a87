// Edits of a kernel's launches.
#pragma once

#include "commands/tune/edit/editor.hpp"

namespace regpress {

// A launch with <<< >>> that is a statement of its own, whose grid and block an edit keeps in two new variables.
class LaunchStatement {
 public:
  // Throws for any other launch.
  LaunchStatement(const SourceIndex& file, const SyntaxNode& launch);

  [[nodiscard]] std::string block_test(const Extent& wanted) const;
  // The statement, with the variables in place of its own grid and block.
  [[nodiscard]] std::string text() const;
  // Puts a scope in its place that has the variables and these lines.
  void replace(Editor& editor, const Words& lines) const;

  std::string grid;
  std::string block;

 private:
  const SourceIndex* file_;
  const SyntaxNode* statement_;
  const SyntaxNode* configuration_;
};

// Throws if the kernel's own files have no launch of it.
void for_each_launch(const KernelSource& source,
                     const std::function<void(const SourceIndex&, const SyntaxNode& launch)>& visit);

// Puts a test in front of each launch of the kernel, which gives a launch with the old block the new one.
void edit_launches(Editor& editor, KernelEdits edits);

}  // namespace regpress
