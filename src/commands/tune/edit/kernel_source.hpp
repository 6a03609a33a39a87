// Where a kernel is written, and which parts of it an edit may touch.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/kernel_parameters.hpp"
#include "analysis/source_loops.hpp"
#include "commands/tune/change.hpp"
#include "commands/tune/edit/patch.hpp"
#include "source/shared_array.hpp"

namespace regpress {

// A constant expression in a template's parameters that holds for one instance. Empty for a plain function.
struct InstanceCondition {
  std::string text;
  bool is_exact = true;  // false if it may hold for other instances too
};

struct KernelSource {
  Dialect dialect = Dialect::cuda;
  bool is_portable = false;        // the other vendor's compiler may build it too
  std::string name;                // demangled
  std::optional<int> max_threads;  // from its current launch bounds

  std::string main_file;
  std::map<std::string, std::shared_ptr<const SourceIndex>> files;  // the user's own, by absolute path
  std::optional<SourceLocation> definition;                         // empty if it may not be edited
  std::string obstacle;                                             // why it may not be edited
  std::optional<SourceLocation> lambda;                             // the lambda that it was instantiated with
  std::map<SourceLocation, InstanceCondition> instances;            // by function
  // The offsets of attributes in #if branches that this build does not take.
  std::set<std::size_t> inactive_attributes;

  std::vector<SourceLocation> hot_loops;
  std::map<SourceLocation, bool> callees;                   // true if the callee is currently inlined
  std::vector<SourceLoop> loops;                            // all that have code in the kernel, the largest first
  std::map<std::string, SourceLocation> inlined_functions;  // by name

  std::vector<Holder> holders;              // of the registers at the peak
  std::vector<SourceLocation> peak_frames;  // the peak's line in each function that it is inlined into

  std::vector<KernelParameter> parameters;
  std::string launch_obstacle = "its launches were not looked at";  // why they cannot be edited
  std::array<std::string, 3> shape_dependence;  // by axis; empty if any size of the block gives the same result
  std::map<std::string, std::shared_ptr<const SourceIndex>> launch_files;  // `files`, and the main file

  bool has_stack = false;
  bool has_grid_constants = false;
  std::vector<std::string> copied_parameters;  // to each thread's stack
  std::set<std::string> own_dependencies;      // also the user's files that have no code in the kernel

  std::map<std::string, SharedArray> shared_arrays;  // those whose elements may be moved, by name
  std::map<std::string, std::string> fixed_arrays;   // the other shared arrays, each with the reason

  // `launch_files`, and the own dependencies that have no code, which are parsed anew.
  [[nodiscard]] std::map<std::string, std::shared_ptr<const SourceIndex>> all_own_files() const;
  [[nodiscard]] bool may_have_mutable_members() const;
  // Whether the name is that of an integer parameter, or of an axis of gridDim.
  [[nodiscard]] bool has_value_named(std::string_view value_name) const;

  // Each throws if there is none.
  [[nodiscard]] const SourceIndex& file_of(const SourceLocation& location) const;
  [[nodiscard]] const SourceFunction& function_at(const SourceLocation& location) const;
  [[nodiscard]] const SyntaxNode& lambda_node() const;

  [[nodiscard]] InstanceCondition instance_at(const SourceLocation& location) const;
  // The definition's attribute of this name that is active in this build; null if there is none.
  [[nodiscard]] const Annotation* attribute(std::string_view attribute_name) const;
};

// "k.cu:12"
std::string text_of(const SourceLocation& location);

// The annotations before and inside the function's declarator.
std::span<const Annotation> annotations_of(const SourceIndex& index, const SourceFunction& function);

bool is_kernel(const SourceIndex& index, const SourceFunction& function);

// The outermost device lambda on the line, or else the outermost lambda; null if there is none.
const SyntaxNode* lambda_at(const SourceIndex& index, int line);

}  // namespace regpress
